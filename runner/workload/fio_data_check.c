// SPDX-License-Identifier: GPL-2.0-or-later
/* A short write, read-back and compare, by fio's own verify. */
#include "runner/workload/fio.h"

#include "collectors/fio_result.h"
#include "lib/process.h"

/* The options that choose the way to the disk, and the part of it that a job may touch. */
#define OPTIONS_OF_PATH \
	"ioengine|direct|buffered|hipri|bs|bsrange|bssplit|fixedbufs|registerfiles|sqthread_poll|" \
	"nonvectored|force_async|sync|(io)?mem|offset|size|iodepth_batch_submit|zonemode"
#define MOST_DEPTH 16
/* More than the buffers in flight, so that a read which copies nothing leaves a wrong block. */
#define BLOCKS_PER_BUFFER 2
#define LEAST_BLOCKS 8
#define MOST_BYTES_IN_FLIGHT (256 * 1024LL)
/* With the offset's 8 bytes this is a prime, so data that has slipped by some sectors shows. */
#define RANDOM_BYTES 53

/* The check is on that file, whatever others the job makes. */
static bool suits_file_of_stack(const struct job *job, const struct ini_entry *option)
{
	if (streq(option->key, "ioengine"))
		return fio_engine_moves_data(option->value);
	return !job->own_files.count || !matches("size|offset", option->key);
}

static Strings *path_options(const struct job *job)
{
	const char *pattern = ini_value(job->options, "fio", "rw");
	Strings *options = strings_new();

	/* Requests that follow each other on the disk are merged. */
	strings_add(options, "--rw=%s", g_str_has_prefix(pattern, "rand") ? "randwrite" : "write");
	INI_FOR_EACH(option, job->options, "fio")
		if (matches(OPTIONS_OF_PATH, option->key) && suits_file_of_stack(job, option))
			strings_add(options, "--%s=%s", option->key, option->value);
	return options;
}

static bool take_same_path(const struct job *a, const struct job *b)
{
	g_autoptr(Strings) first = path_options(a);
	g_autoptr(Strings) second = path_options(b);

	return g_strv_equal(strings_vector(first), strings_vector(second));
}

/* Of the jobs that take one path, the deepest. */
static Jobs *one_for_each_path(const Jobs *jobs)
{
	Jobs *chosen = g_ptr_array_new();

	FOR_EACH(struct job, job, jobs) {
		guint index = 0;

		while (index < chosen->len && !take_same_path(job, chosen->pdata[index]))
			index++;
		if (index == chosen->len)
			g_ptr_array_add(chosen, job);
		else if (job->depth > ((const struct job *)chosen->pdata[index])->depth)
			chosen->pdata[index] = job;
	}
	return chosen;
}

/* It is new each time, or what an earlier check left on a drive would hide a write that is lost. */
static char *new_pattern(void)
{
	GString *pattern = g_string_new("--verify_pattern=0x");

	for (int i = 0; i < RANDOM_BYTES; i++)
		g_string_append_printf(pattern, "%02x", g_random_int_range(1, 256));
	return g_string_free(g_string_append(pattern, "%o"), FALSE);
}

static void add_job(Strings *argv, const struct job *job, const struct placement *placement,
		    const char *path)
{
	g_autoptr(Strings) options = path_options(job);
	gint64 block = MAX(job->largest_block, 1);
	gint64 depth = CLAMP(MOST_BYTES_IN_FLIGHT / block, 1, MIN(job->depth, MOST_DEPTH));

	strings_add_all(argv, ARGV("--name=data-check", "--stonewall"));
	strings_add_all(argv, strings_vector(options));
	strings_add(argv, "--iodepth=%" G_GINT64_FORMAT, depth);
	strings_add(argv, "--io_size=%" G_GINT64_FORMAT,
		    block * MAX(BLOCKS_PER_BUFFER * depth, LEAST_BLOCKS));
	strings_add_all(argv, ARGV("--verify=pattern", "--verify_fatal=1", "--verify_state_save=0",
				   "--gtod_reduce=1"));
	strings_take(argv, new_pattern());
	fio_add_placement(argv, placement);
	fio_add_file(argv, job, path);
}

Strings *fio_data_check_command(const Jobs *jobs, const struct placement *placement,
				const char *const *paths)
{
	g_autoptr(Jobs) chosen = one_for_each_path(jobs);
	Strings *argv = strings_of(ARGV("fio", "--output-format=json", "--allow_file_create=0"));

	FOR_EACH(struct job, job, chosen)
		for (const char *const *path = paths; *path; path++)
			add_job(argv, job, placement, *path);
	return argv;
}

char *fio_data_check_fault(int status, const char *output, const char *errors)
{
	g_autoptr(FioResult) result = fio_result_parse(output, NULL);
	g_autofree char *both = g_strconcat(errors ?: "", "\n", output ?: "", NULL);
	g_autofree char *mismatch = first_match("^(?:fio: )?(got pattern .*|verify.* failed.*)$",
						both);
	g_autofree char *complaint = first_match("^(fio: .*)$", both);

	if (mismatch)
		return g_strdup_printf("what was read back is not what was written (fio: %s)",
				       mismatch);
	if (status)
		return g_strdup_printf("fio exited with status %d: %s", status,
				       complaint ?: "it gave no reason");
	if (!result)
		return g_strdup("fio gave no result");
	JSON_FOR_EACH(job, result->jobs) {
		double written = json_get_figure(json_object_get(job, "write"), "io_bytes");

		if (!(written > 0 && json_get_figure(json_object_get(job, "read"), "io_bytes") > 0))
			return g_strdup("fio did not both write and read back");
	}
	return NULL;
}
