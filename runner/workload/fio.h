/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The hooks of fio.c that have files of their own. */
#include "runner/plan/job.h"

/*
 * fio_options.c. Sets an option under fio's main name for it, so that a later setting replaces it
 * however it is spelt. Options that place fio go to [placement], and are checked there.
 */
void fio_set_option(Ini *ini, const char *key, const char *raw, const char *origin);
void fio_remove_rivals(Ini *ini, const char *key);
bool fio_read_job(struct job *job, const Ini *ini, const struct device_spec *device,
		  const struct machine_spec *machine, GError **error);
bool fio_read_precondition(struct job *job, const Ini *keys, GError **error);
char *fio_duration(gint64 microseconds);

/* fio_values.c. Works out $ncpus and its kin, and restates units that fio would misread. */
bool fio_settle_values(struct job *job, const struct machine_spec *machine, GError **error);
/* Refuses a ${VARIABLE}, which by now is one that is not set. */
bool fio_check_no_variable(const char *text, const char *origin, GError **error);
/* Refuses a job, or @clones of it, that would lie beyond the end of the device. */
bool fio_check_fit(struct job *job, int clones, const struct device_spec *device, GError **error);

/* fio_files.c. These keys are ours, and the options that follow mean nothing without them. */
#define FIO_FILES_KEY "files"
#define FIO_TOTAL_SIZE_KEY "total_size"
#define FIO_OPTIONS_OF_OWN_FILES \
	"nrfiles|openfiles|filesize|file_service_type|create_(on_open|serialize|fsync)|" \
	"fallocate|file_append"
/* They work on files and folders, and move no data. */
#define FIO_FILE_ENGINES \
	"falloc ftruncate filecreate filestat filedelete dircreate dirstat dirdelete"
bool fio_engine_moves_data(const char *engine);
/* Whether an option came from a job file, and nothing has replaced it. */
bool fio_is_from_job_file(const Ini *ini, const char *key);
/* Decides whether the job makes files of its own, and fits those to the filesystem. */
bool fio_settle_files(struct job *job, const Ini *ini, const struct device_spec *device,
		      const struct machine_spec *machine, GError **error);
/* @result is that of one clone. */
void fio_check_own_files(struct measurement *measurement, const json_t *result,
			 const struct job *job);

/* fio_job_groups.c. Takes @jobs apart into those that run together, and gives each group one
 * timing. */
JobGroups *fio_group_jobs(const Strings *names, const Inis *jobs, GError **error);

/* fio_job_file.c. fio never sees the file: its options are checked like an experiment's own. */
JobGroups *fio_read_jobs(const char *text, const char *path, bool is_file, GError **error);

/* fio_parse_check.c. Asks the installed fio about every option, without running the jobs. */
bool fio_check_options(const Jobs *jobs, GError **error);

/* fio_result_check.c. Each job ran its full time, without error, and at its depth. */
void fio_check_result(struct measurement *measurement, const struct job *job);

/* fio_data_check.c. */
Strings *fio_data_check_command(const Jobs *jobs, const struct placement *placement,
				const char *const *paths);
char *fio_data_check_fault(int status, const char *output, const char *errors);

/* fio.c. */
void fio_add_placement(Strings *argv, const struct placement *placement);
void fio_add_file(Strings *argv, const struct job *job, const char *path);
