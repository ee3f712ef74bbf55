/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/placement.h"

/* The fio job of one cell. */
struct job {
	GPtrArray *options; /* section "fio": what goes on fio's command line */
	const char *engine;
	gint64 runtime, ramp, delay; /* microseconds */
	gint64 largest_block;
	int depth;
	bool hipri, direct, writes; /* the last two: of its companions too */
	GPtrArray *
		companions; /* the other jobs of a job file's group, which run beside it; or NULL */
};

/*
 * Sets an option under fio's main name for it, so that a later setting replaces it however it is
 * spelt. Options that place fio go to [placement], where they are checked against the machine.
 */
void job_set_option(GPtrArray *ini, const char *key, const char *raw, const char *origin);

bool job_read(struct job *job, const GPtrArray *ini, const struct device_spec *device,
	      GError **error);
/* Adds a job that runs beside it. */
bool job_add_companion(struct job *job, const GPtrArray *ini, const struct device_spec *device,
		       GError **error);
/* The job or companion that job_command() gave this name. */
const struct job *job_named(const struct job *job, const char *name);
/* Checks the options of a job that is run but not measured. */
bool job_check_side_job(GPtrArray *options, GError **error);
void job_set_times(struct job *job, gint64 runtime, gint64 ramp, gint64 delay);
void job_clear(struct job *job);

/* One fio job for each of @paths. Both sides of a round get the same random offsets. */
GPtrArray *job_command(const struct job *job, const struct placement *placement,
		       const char *const *paths, int round);

/* Asks the installed fio about every option of these jobs, without running them. */
bool jobs_check_with_fio(const GPtrArray *jobs, GError **error);
