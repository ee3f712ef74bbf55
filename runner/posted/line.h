/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A command line of fio or of t/io_uring, as the jobs that it would run. */
#include "lib/ini.h"

#define PASTED_FLAG "--fio"

struct posted_job {
	char *name;
	Ini *options; /* in [fio], under the names that the line has, and with the global ones */
};
DEFINE_LIST(PostedJobs, struct posted_job)

struct posted_line {
	bool is_of_t_io_uring;
	PostedJobs *jobs;
};
DEFINE_LIST(PostedLines, struct posted_line)

/* @notes gets what was left out. */
PostedLines *posted_lines_read(const Strings *texts, Strings *notes, GError **error);

static inline const char *posted_option(const struct posted_job *job, const char *key)
{
	return ini_value(job->options, "fio", key);
}

/* Whether a job of the line has @key, with a value that matches. */
bool posted_line_has(const struct posted_line *line, const char *key, const char *pattern);

/* fio_line.c and io_uring_line.c. @words follow the program's name. */
bool fio_line_read(struct posted_line *line, const char *const *words, Ini *global, Strings *notes,
		   GError **error);
bool io_uring_line_read(struct posted_line *line, const char *const *words, Ini *global,
			Strings *notes, GError **error);
/* It starts with a copy of @global. */
struct posted_job *posted_line_add_job(struct posted_line *line, const char *name,
				       const Ini *global);
