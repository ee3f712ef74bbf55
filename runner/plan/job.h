/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/placement.h"

/* The files that a job makes on the stack's filesystem. */
struct own_files {
	char *shared_name; /* of the one for all its clones; NULL if each has its own */
	int count; /* for each clone; 0 if it uses the stack's file */
	gint64 bytes; /* in all */
};

/* What the workload does in one cell. Its kind's read() fills it in. */
struct job {
	const struct workload_kind *kind;
	Ini *options; /* in the kind's section */
	gint64 runtime, ramp, delay; /* microseconds */
	gint64 deadline; /* for one that runs to its end, and so has no runtime */
	gint64 largest_block;
	bool mixes_blocks; /* some may be smaller */
	int depth;
	int clones; /* how many run it at once */
	bool takes_no_latency; /* or one of its companions takes none */
	bool hipri; /* it polls for completions */
	bool passes_through; /* it sends NVMe commands, which no disk counts */
	bool spans_paths; /* it goes over all the paths, and is not repeated for each */
	bool direct, writes; /* of its companions too */
	bool makes_files; /* beside the one at the top of the stack's filesystem */
	struct own_files own_files;
	bool changes_machine; /* beyond its own disks and files, so it takes a guest */
	bool sets_up; /* it makes disks or mounts, and so runs what sets limits for later I/O */
	bool runs_in_parallel; /* it could run on several CPUs at once */
	const Strings *disks; /* while it runs: the folders in sysfs that count its I/O; or NULL */
	Strings *programs; /* those that it runs, beyond its kind's */
	json_t *figures; /* the pattern of each metric that is picked out of its output; or NULL */
	Strings *notes; /* on what was changed or left out, each with its file and line */
	Strings *warnings; /* what a reader of its figures has to know */
	Jobs *companions; /* the other jobs of a job file's group, which run beside it; or NULL */
};

/* A job that came from a job file has each of its options in this section too, with its origin. */
#define JOB_FILE_SECTION "job file"
/* And these keys: how many jobs run together, and the name that it gave its file. */
#define JOBS_TOGETHER "jobs together"
#define NAME_OF_FILE "name of file"

/* Jobs of a job file that run together. */
struct job_group {
	Strings *names;
	Inis *jobs; /* for each name, its keys */
	Strings *notes;
};

/* An empty list, and a group at its end. */
JobGroups *job_groups_new(void);
struct job_group *job_groups_add(JobGroups *groups);

/* Sets a key of the workload's, under its main spelling. */
void job_set_key(const struct workload_kind *kind, Ini *ini, const char *key, const char *raw,
		 const char *origin);
/* Lays @over on @settings, so that a key of the workload's also beats those that do its job. */
void job_overlay(const struct workload_kind *kind, Ini *settings, const Ini *over);
/* Fills a job whose kind is set. */
bool job_read(struct job *job, const Ini *ini, const struct device_spec *device,
	      const struct machine_spec *machine, GError **error);
/* Adds a job that runs beside it. */
bool job_add_companion(struct job *job, const Ini *ini, const struct device_spec *device,
		       const struct machine_spec *machine, GError **error);
/* Refuses a job that polls, on a device that would not. */
bool job_check_poll_queues(const struct job *job, const struct device_spec *device, GError **error);
void job_clear(struct job *job);
void job_free(void *job);
/* Nobody counts its operations. */
bool job_is_only_timed(const struct job *job);

#define fail_job_key(job, key, error, format, ...) \
	fail_input(error, "%s: " format, \
		   setting_origin((job)->options, (job)->kind->section, key), ##__VA_ARGS__)

/* What it and its companions may have to write before they begin. */
gint64 job_bytes_to_lay_out(const struct job *job);
