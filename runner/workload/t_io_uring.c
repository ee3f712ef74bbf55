// SPDX-License-Identifier: GPL-2.0-or-later
/* fio's t/io_uring, which only reads. It takes those keys of [fio] that it has a flag for. */
#include "runner/workload/fio.h"

#include "collectors/collector.h"
#include "collectors/t_io_uring.h"
#include "lib/process.h"
#include "lib/units.h"

#define MOST_FILES_OF_THREAD 16

/* Its own defaults differ from fio's, so every flag is given. */
static const struct flag {
	const char *flag, *key, *fallback;
} flags[] = {
	{ "-d", "iodepth", "1" },
	{ "-s", "iodepth_batch_submit", "1" },
	{ "-c", "iodepth_batch_complete_min", "1" },

	{ "-p", "hipri", "0" },
	{ "-B", "fixedbufs", "0" },
	{ "-F", "registerfiles", "0" },
};

static bool has_meaning(const struct ini_entry *option)
{
	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
		if (streq(option->key, flags[i].key))
			return matches("\\d{1,5}", option->value);
	if (streq(option->key, "numjobs"))
		return true;
	if (streq(option->key, "ioengine"))
		return streq(option->value, "io_uring");
	if (streq(option->key, "rw"))
		return matches("(rand)?read", option->value);
	if (streq(option->key, "bs"))
		return parse_size(option->value, &(gint64){ 0 });
	return matches("direct|buffered|runtime|ramp_time|time_based", option->key);
}

static int number_of(const struct job *job, const char *key)
{
	return (int)g_ascii_strtoll(ini_value(job->options, "fio", key) ?: "1", NULL, 10);
}

/* A thread goes on to its next disk only when the present one has its share of the depth. */
static bool check_limits(const struct job *job, const struct device_spec *device, GError **error)
{
	int threads = job->clones * (job->spans_paths ? 1 : device->top.paths);
	int disks = (device->top.paths + threads - 1) / threads;

	if (disks > MOST_FILES_OF_THREAD || disks > job->depth)
		return fail_job_key(job, "iodepth", error,
				    "each of t/io_uring's threads has %d disks, and would read "
				    "only %d; raise %s",
				    disks, MIN(job->depth, MOST_FILES_OF_THREAD),
				    disks > MOST_FILES_OF_THREAD ? "jobs" : "qd");
	if (threads > 1 && job->depth & (job->depth - 1))
		return fail_job_key(job, "iodepth", error,
				    "t/io_uring's threads overwrite each other's memory unless the "
				    "depth is a power of two");
	for (const char *const *key = ARGV("iodepth_batch_submit", "iodepth_batch_complete_min");
	     *key; key++)
		if (!number_of(job, *key))
			return fail_job_key(job, *key, error,
					    "t/io_uring takes a batch of 0 for 1; give the number "
					    "that you mean");
	return true;
}

static bool read_job(struct job *job, const Ini *ini, const struct device_spec *device,
		     const struct machine_spec *machine, GError **error)
{
	const struct ini_entry *memory = ini_find(ini, "placement", "mem");

	if (!fio_read_job(job, ini, device, machine, error))
		return false;
	if (job->makes_files || !streq(ini_value(ini, JOB_FILE_SECTION, JOBS_TOGETHER) ?: "1", "1"))
		return fail_job_key(job, "ioengine", error,
				    "t/io_uring runs one job, and makes no files; use fio");
	INI_FOR_EACH(option, job->options, "fio")
		if (!has_meaning(option))
			return fail_input(error,
					  "%s: t/io_uring has nothing for %s = %s; take that out, "
					  "or use fio",
					  option->origin, option->key, option->value);
	if (!check_limits(job, device, error))
		return false;
	return !memory || fail_input(error, "%s: t/io_uring cannot place its memory; remove mem",
				     memory->origin);
}

/* It prints a line after each second but its last. */
static Strings *command(const struct job *job, const struct placement *placement,
			const char *const *paths, int round)
{
	gint64 lines = (job->ramp + job->runtime + G_TIME_SPAN_SECOND - 1) / G_TIME_SPAN_SECOND;
	Strings *argv = strings_of(ARGV(T_IO_URING));

	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
		strings_add(argv, "%s%s", flags[i].flag,
			    ini_value(job->options, "fio", flags[i].key) ?: flags[i].fallback);
	/* It takes the total, where fio runs its jobs for each subsystem. */
	strings_add(argv, "-n%u",
		    job->clones * (job->spans_paths ? 1 : g_strv_length((char **)paths)));
	strings_add(argv, "-b%" G_GINT64_FORMAT, job->largest_block);
	strings_add(argv, "-O%d", job->direct);
	strings_add(argv, "-R%d", streq(ini_value(job->options, "fio", "rw"), "randread"));
	strings_add(argv, "-r%" G_GINT64_FORMAT, lines + 1);
	strings_add_all(argv, paths);
	return argv;
}

/* It exits with 0 even if every I/O has failed. */
static void check(struct measurement *measurement, const struct job *job)
{
	g_autoptr(FioResult) result = result_of_workload(measurement);
	g_autofree char *complaint = complaint_in(evidence_text(measurement, T_IO_URING, "errors"));
	int status = evidence_exit_status(measurement);

	if (status || !result)
		measurement_invalidate(measurement,
				       "t/io_uring gave no result, and exited with status %d: %s",
				       status, complaint);
	else if (json_get_text(result->document, "trouble"))
		measurement_invalidate(measurement, "t/io_uring failed: %s",
				       json_get_text(result->document, "trouble"));
	else if (!(result->all.ios > 0))
		measurement_invalidate(measurement, "t/io_uring completed no I/O");
}

static char *version(const struct measurement *measurement)
{
	return g_strdup("t/io_uring");
}

const struct workload_kind t_io_uring_workload = {
	.name = T_IO_URING,
	.section = "fio",
	.needs = { .programs = T_IO_URING " fio",
		   .remedy = "\"make t-io_uring\" installs fio and builds t-io_uring, and a box "
			     "needs both in its PATH" },
	.output_type = "txt",
	.collector = "fio",
	.is_pinned_by_agent = true,
	.read = read_job,
	.command = command,
	.check = check,
	.set_key = fio_set_option,
	.remove_rivals = fio_remove_rivals,
	.read_jobs = fio_read_jobs,
	.data_check_command = fio_data_check_command,
	.data_check_fault = fio_data_check_fault,
	.version = version,
};
