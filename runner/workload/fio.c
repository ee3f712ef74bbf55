// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/workload/fio.h"

#include "collectors/collector.h"
#include "lib/process.h"

/* The times are the job's and not its options', so that a caller can run a shorter copy of it. */
static void add_option(Strings *argv, const struct ini_entry *option, const struct job *timed)
{
	g_autofree char *duration = NULL;

	if (timed->runtime && streq(option->key, "runtime"))
		duration = fio_duration(timed->runtime);
	else if (timed->runtime && streq(option->key, "ramp_time"))
		duration = fio_duration(timed->ramp);
	else if (timed->runtime && streq(option->key, "startdelay"))
		duration = fio_duration(timed->delay);
	strings_add(argv, "--%s=%s", option->key, duration ?: option->value);
}

void fio_add_placement(Strings *argv, const struct placement *placement)
{
	g_autofree char *cpus = placement->fio ? cpuset_to_list(placement->fio) : NULL;

	if (cpus)
		strings_add(argv, "--cpus_allowed=%s", cpus);
	if (placement->memory_policy)
		strings_add(argv, "--numa_mem_policy=%s", placement->memory_policy);
}

static void add_options(Strings *argv, const Ini *options, const struct job *timed,
			const struct placement *placement, int round)
{
	INI_FOR_EACH(option, options, "fio")
		add_option(argv, option, timed);
	if (timed->ramp && !ini_find(options, "fio", "ramp_time")) {
		g_autofree char *ramp = fio_duration(timed->ramp);

		strings_add(argv, "--ramp_time=%s", ramp);
	}
	/* By default a job that verifies leaves a file in the current folder. */
	if (ini_find(options, "fio", "verify") || ini_find(options, "fio", "verify_pattern"))
		strings_add(argv, "--verify_state_save=0");
	if (!ini_find(options, "fio", "randseed"))
		strings_add(argv, "--randseed=%d", round);
	fio_add_placement(argv, placement);
}

/* For fio a colon separates files. */
static char *file_option(const struct job *job, const char *const *paths)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (; *paths; paths++) {
		g_autoptr(GString) escaped = g_string_new(*paths);

		if (job->passes_through)
			g_string_replace(escaped, "/dev/nvme", "/dev/ng", 1);
		g_string_replace(escaped, ":", "\\:", 0);
		list_append(list, ":", escaped->str);
	}
	return g_strconcat("--filename=", list->str, NULL);
}

void fio_add_file(Strings *argv, const struct job *job, const char *path)
{
	strings_take(argv, file_option(job, ARGV(path)));
}

static void add_files(Strings *argv, const struct job *job, const char *const *paths)
{
	g_autoptr(GString) folders = g_string_new(NULL);

	if (!job->own_files.count) {
		strings_take(argv, file_option(job, paths));
		return;
	}
	for (; *paths; paths++) {
		g_autofree char *folder = g_path_get_dirname(*paths);

		list_append(folders, ":", folder);
	}
	strings_add(argv, "--directory=%s", folders->str);
	strings_add_all(argv, ARGV("--allow_file_create=1", "--unlink=1"));
	if (job->own_files.shared_name)
		strings_add(argv, "--filename=%s", job->own_files.shared_name);
}

/* With companions, the job is NAME.1, and they count on from 2. */
static void add_group(Strings *argv, const struct job *job, const char *name,
		      const char *const *paths, const struct placement *placement, int round)
{
	if (!job->companions) {
		strings_add(argv, "--name=%s", name);
		add_files(argv, job, paths);
		return;
	}
	for (guint i = 0; i <= job->companions->len; i++) {
		const struct job *member = i ? job->companions->pdata[i - 1] : job;

		strings_add(argv, "--name=%s.%u", name, i + 1);
		add_options(argv, member->options, job, placement, round);
		add_files(argv, member, paths);
	}
}

static Strings *command(const struct job *job, const struct placement *placement,
			const char *const *paths, int round)
{
	Strings *argv = strings_of(ARGV("fio", "--output-format=json+", "--allow_file_create=0"));

	if (!job->writes && !job->makes_files)
		strings_add(argv, "--readonly");
	if (!job->companions)
		add_options(argv, job->options, job, placement, round);
	if (job->spans_paths || !paths[1]) {
		add_group(argv, job, "job", paths, placement, round);
		return argv;
	}
	for (int i = 0; paths[i]; i++) {
		g_autofree char *name = g_strdup_printf("subsystem%d", i + 1);

		add_group(argv, job, name, ARGV(paths[i]), placement, round);
	}
	return argv;
}

static int count_workers(const struct job *job, const char *const *paths)
{
	int workers = job->clones;

	if (job->companions)
		FOR_EACH(struct job, companion, job->companions)
			workers += companion->clones;
	return job->spans_paths ? workers : workers * (int)g_strv_length((char **)paths);
}

static char *version(const struct measurement *measurement)
{
	return first_match("\"fio version\" *: *\"([^\"]*)\"",
			   evidence_text(measurement, "fio", "json"));
}

const struct workload_kind fio_workload = {
	.name = "fio",
	.section = "fio",
	.needs = { .programs = "fio", .packages = "fio" },
	.output_type = "json",
	.collector = "fio",
	.read = fio_read_job,
	.command = command,
	.check = fio_check_result,
	.count_workers = count_workers,
	.set_key = fio_set_option,
	.remove_rivals = fio_remove_rivals,
	.read_jobs = fio_read_jobs,
	.check_jobs = fio_check_options,
	.read_precondition = fio_read_precondition,
	.data_check_command = fio_data_check_command,
	.data_check_fault = fio_data_check_fault,
	.version = version,
};
