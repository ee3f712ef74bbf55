// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/workload/fio.h"

#include "collectors/collector.h"
#include "collectors/fio_result.h"
#include "lib/process.h"

#include <signal.h>

#define LEAST_RUNTIME_SHARE 0.95
/* A job that reaps greedily is seldom at its full depth, so half of it, this often, is enough. */
#define LEAST_PERCENT_NEAR_DEPTH 10.0

static void check_exit(struct measurement *measurement)
{
	int status = evidence_exit_status(measurement);
	g_autofree char *notes = first_match("(?s)\\A(.*?)(?:^\\{|\\z)",
					     evidence_text(measurement, "fio", "json"));
	g_autofree char *said = g_strjoin("\n", notes ?: "",
					  evidence_text(measurement, "fio", "errors"), NULL);
	g_autofree char *complaint = complaint_in(said);

	if (status == STATUS_OF_SIGNAL + SIGILL)
		measurement_invalidate(measurement,
				       "fio used an instruction that the machine's CPU lacks; "
				       "build fio with \"./configure --disable-native\"");
	else if (status)
		measurement_invalidate(measurement, "fio exited with status %d: %s", status,
				       complaint);
}

/* fio counts towards its deadline before it begins to time its I/O. A stall between the two
 * shortens the latter. */
static bool was_held_up(const json_t *result, double asked_ms)
{
	return json_get_figure(result, "job_runtime") >= LEAST_RUNTIME_SHARE * asked_ms &&
	       fio_job_runtime_ms(result) >= asked_ms / 2;
}

static void check_job(struct measurement *measurement, const json_t *result, const struct job *job)
{
	double asked_ms = (double)job->runtime / 1000, ran_ms = fio_job_runtime_ms(result);

	fio_check_own_files(measurement, result, job);
	if (measurement->invalid)
		return;
	if (json_get_int(result, "error"))
		measurement_invalidate(measurement, "fio's job failed: %s",
				       g_strerror(json_get_int(result, "error")));
	else if (evidence_is_disturbed(measurement))
		return;
	else if (!(fio_job_total(result, "total_ios") > 0))
		measurement_invalidate(measurement, "fio's job completed no I/O");
	else if (!(ran_ms >= LEAST_RUNTIME_SHARE * asked_ms) && !was_held_up(result, asked_ms))
		measurement_invalidate(measurement, "fio ran for %.0f ms of %.0f", ran_ms,
				       asked_ms);
	else if (job->depth > 1 &&
		 !(fio_percent_at_depth(result, job->depth) > 0 &&
		   fio_percent_at_depth(result, job->depth / 2) >= LEAST_PERCENT_NEAR_DEPTH))
		measurement_invalidate(measurement,
				       "fio did not reach the depth of %d; lower qd, or raise "
				       "queue_size or the runtime",
				       job->depth);
}

/* The job or companion that the command gave this name. */
static const struct job *job_named(const struct job *job, const char *name)
{
	g_autofree char *number = first_match("\\.(\\d+)\\z", name);
	guint64 index = number ? g_ascii_strtoull(number, NULL, 10) : 0;

	if (job->companions && index >= 2 && index - 2 < job->companions->len)
		return job->companions->pdata[index - 2];
	return job;
}

/* Before 3.36, fio holds a job with a rate to its runtime from the start of the ramp on. */
static void check_ramp(struct measurement *measurement, const struct fio_result *result,
		       const struct job *job)
{
	if (job->ramp < job->runtime || !matches("fio-(2\\..*|3\\.([12]?\\d|3[0-5])\\b.*)",
						 json_get_text(result->document, "fio version")))
		return;
	INI_FOR_EACH(option, job->options, "fio")
		if (matches("rate(_iops)?", option->key) && !measurement->invalid)
			measurement_invalidate(measurement,
					       "with %s, this fio ends within a ramp that is as "
					       "long as the runtime; shorten ramp_time",
					       option->key);
}

void fio_check_result(struct measurement *measurement, const struct job *job)
{
	g_autoptr(FioResult) result = fio_result_parse(evidence_text(measurement, "fio", "json"),
						       NULL);

	check_exit(measurement);
	if (!result && !measurement->invalid)
		measurement_invalidate(measurement, "fio gave no result");
	if (!result)
		return;
	check_ramp(measurement, result, job);
	JSON_FOR_EACH(reported, result->jobs)
		if (!measurement->invalid)
			check_job(measurement, reported,
				  job_named(job, json_get_text(reported, "jobname")));
}
