/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"

/* fio has 64 buckets to each doubling, so a percentile moves in steps of up to this share. */
#define PERCENTILE_RESOLUTION (1.0 / 64)

/* Beside rates that were rounded before we got them: by how much, at most. */
#define METRIC_RATE_STEP "rate_rounding_pct"

enum better_way { BETTER_NEITHER, BETTER_HIGHER, BETTER_LOWER };

struct metric {
	char heading[96]; /* without the unit; "read IOPS" */
	const char *unit; /* "1/s", "B/s", "us", "%", or "" for a plain count */
	enum better_way better;
	double percentile; /* 99.99; 0 if it is none */
	const char *count_metric; /* for a percentile: the metric that counts its I/Os */
	bool one_direction; /* such as read_iops */
	bool of_io; /* a rate, count or latency of I/O, which is 0 only where there was none */
	bool known;
};

/* Describes any name. One that is not in the table has no unit and no better way. */
struct metric metric_describe(const char *name);
/* Refuses a name that no collector gives, suggesting one. */
bool metric_check_name(const char *name, GError **error);

/* A rate or a duration. */
bool metric_is_of_time(const char *name);

/* Only cells with several CPUs, or with a drive, have it. */
bool metric_is_of_some_cells(const char *name);
/* "iops" for "read_iops"; any other name as it is. */
const char *metric_without_direction(const char *name);

/* The same, with a heading that says so if it is a rate on the counted clock. */
struct metric metric_describe_on(const char *name, bool is_counted);
