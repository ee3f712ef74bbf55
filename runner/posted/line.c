// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/posted/line.h"

#include "runner/posted/words.h"

#include <string.h>

#define MOST_LINES 32

/* What taskset and numactl do, fio can do itself. */
static const struct {
	const char *program, *flags, *key, *prefix;
} placings[] = {
	{ "taskset", "-c|--cpu-list", "cpus_allowed", "" },
	{ "numactl", "-C|--physcpubind", "cpus_allowed", "" },
	{ "numactl", "-N|--cpunodebind|--cpubind", "numa_cpu_nodes", "" },
	{ "numactl", "-m|--membind", "numa_mem_policy", "bind:" },
	{ "numactl", "-p|--preferred", "numa_mem_policy", "prefer:" },
	{ "numactl", "-i|--interleave", "numa_mem_policy", "interleave:" },
};

static void read_placing(Ini *global, const Strings *words, int end, Strings *notes)
{
	const char *const *word = strings_vector(words);
	g_autofree char *program = NULL;

	for (int i = 0; i < end; i++) {
		g_autofree char *flag = first_match("\\A(--[\\w-]+|-\\w)", word[i]);
		g_autofree char *name = g_path_get_basename(word[i]);
		const char *rest = word[i] + strlen(flag ?: "");
		const char *value = *rest ? rest + (*rest == '=') : word[i + 1];

		if (matches("taskset|numactl|ionice|nice|chrt|cgexec", name))
			text_set(&program, name);
		if (matches("ionice|nice|chrt|cgexec", name))
			strings_add(notes, PASTED_FLAG ": %s is left out", name);
		if (streq(name, "taskset") && matches("(0x)?[[:xdigit:]]+", word[i + 1])) {
			g_autofree char *mask = g_strconcat(
				g_str_has_prefix(word[i + 1], "0x") ? "" : "0x", word[i + 1], NULL);

			ini_set(global, "fio", "cpumask", mask, PASTED_FLAG);
		}
		for (size_t j = 0; flag && j < G_N_ELEMENTS(placings); j++) {
			g_autofree char *text = g_strconcat(placings[j].prefix, value, NULL);

			if (streq(program, placings[j].program) && matches(placings[j].flags, flag))
				ini_set(global, "fio", placings[j].key, text, PASTED_FLAG);
		}
	}
}

static void job_free(void *pointer)
{
	struct posted_job *job = pointer;

	g_free(job->name);
	g_ptr_array_unref(job->options);
	g_free(job);
}

struct posted_job *posted_line_add_job(struct posted_line *line, const char *name,
				       const Ini *global)
{
	struct posted_job *job = g_new(struct posted_job, 1);

	*job = (struct posted_job){ g_strdup(name), ini_new() };
	ini_overlay(job->options, global, NULL);
	g_ptr_array_add(line->jobs, job);
	return job;
}

static void line_free(void *pointer)
{
	struct posted_line *line = pointer;

	g_ptr_array_unref(line->jobs);
	g_free(line);
}

static bool read_line(struct posted_line *line, const char *text, Strings *notes, GError **error)
{
	g_autoptr(Strings) words = posted_words(text, PASTED_FLAG, error);
	g_autoptr(Ini) global = ini_new();
	int fio, other, program;

	if (!words)
		return false;
	fio = posted_find_program(words, "fio(-[\\d.]+)?");
	other = posted_find_program(words, "(t[-_])?io_uring");
	line->is_of_t_io_uring = other >= 0 &&
				 (fio < 0 ? *(char *)words->pdata[0] != '-' : other < fio);
	program = line->is_of_t_io_uring ? other : fio;
	if (program < 0 && *(char *)words->pdata[0] != '-')
		return fail_input(error,
				  PASTED_FLAG ": it names neither fio nor t/io_uring; for a job "
					      "file, use --set fio.job=FILE");
	read_placing(global, words, program, notes);
	return (line->is_of_t_io_uring ? io_uring_line_read : fio_line_read)(
		line, strings_vector(words) + program + 1, global, notes, error);
}

/* A cell gives all its jobs the same disks. */
static bool check_files(const struct posted_line *line, Strings *notes, GError **error)
{
	const char *first = posted_option(line->jobs->pdata[0], "filename");

	FOR_EACH(struct posted_job, job, line->jobs) {
		const char *name = posted_option(job, "filename");

		if (!streq(name, first) && (matches("/dev/.*", name) || matches("/dev/.*", first)))
			return fail_input(
				error, PASTED_FLAG
				": its jobs name different disks, and the jobs of a cell share "
				"theirs; name the same, or give each job its own flag");
		if (matches("(?!/dev/).*:.*", name))
			strings_add(notes,
				    PASTED_FLAG
				    ": the files of the job %s become one; nrfiles makes several",
				    job->name);
	}
	return true;
}

PostedLines *posted_lines_read(const Strings *texts, Strings *notes, GError **error)
{
	g_autoptr(PostedLines) lines = g_ptr_array_new_with_free_func(line_free);

	if (texts->len > MOST_LINES) {
		fail_input(error, PASTED_FLAG " is given more than the limit of %d times",
			   MOST_LINES);
		return NULL;
	}
	FOR_EACH(char, text, texts) {
		struct posted_line *line = g_new0(struct posted_line, 1);

		line->jobs = g_ptr_array_new_with_free_func(job_free);
		g_ptr_array_add(lines, line);
		if (!read_line(line, text, notes, error) || !check_files(line, notes, error))
			return NULL;
		if (line->is_of_t_io_uring !=
		    ((struct posted_line *)lines->pdata[0])->is_of_t_io_uring) {
			fail_input(error, PASTED_FLAG
				   ": the lines of one run are all fio's, or all t/io_uring's");
			return NULL;
		}
	}
	return g_steal_pointer(&lines);
}

bool posted_line_has(const struct posted_line *line, const char *key, const char *pattern)
{
	FOR_EACH(struct posted_job, job, line->jobs)
		if (matches(pattern, posted_option(job, key)))
			return true;
	return false;
}
