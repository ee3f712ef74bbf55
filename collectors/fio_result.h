/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* fio's JSON, with the jobs that ran together added up. */
#include "lib/json.h"
#include "lib/text.h"

#define FIO_DIRECTIONS 3
extern const char *const fio_direction_names[FIO_DIRECTIONS];

struct fio_bin {
	double nanoseconds, count;
};

struct fio_flow {
	double ios, bytes, iops, bytes_per_s;
	double timed_ios, latency_sum_ns;
	GArray *bins; /* of completion latency, pooled */
	bool lacks_bins; /* some I/Os are in none */
};

struct fio_result {
	json_t *document;
	const json_t *jobs;
	struct fio_flow all, by_direction[FIO_DIRECTIONS];
	double context_switches;
};

/* @text may start with fio's notes. */
struct fio_result *fio_result_parse(const char *text, GError **error);
void fio_result_free(struct fio_result *result);
typedef struct fio_result FioResult;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FioResult, fio_result_free)

/* As fio takes a percentile from its bins. NaN if some I/Os are in none. */
double fio_percentile_ns(const struct fio_flow *flow, double percent);
/* The sum of a figure over one job's directions. */
double fio_job_total(const json_t *job, const char *key);
