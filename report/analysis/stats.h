/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The arithmetic of one comparison; docs/method.md gives the reasons. What is undefined is NaN.
 */
#include <stdbool.h>

enum method {
	METHOD_NONE, /* a side has no samples */
	METHOD_SINGLE, /* a side has one: a change, but no interval */
	METHOD_PAIRED,
	METHOD_WELCH,
};

struct spread {
	double error; /* the standard error */
	double freedom;
};

struct estimate {
	enum method method;
	int baseline_n, n;
	double baseline, value; /* the means */
	struct spread of_difference;
	struct spread of_log_ratio; /* NaN unless both means are above 0 */
	double resolution; /* the metric moves in steps of this share; no interval is narrower */
};

/* Bounds on value - baseline, and on that as a percentage of the baseline. */
struct interval {
	double low, high, low_pct, high_pct;
};

/* NaN for fewer than two. */
double standard_deviation(const double *values, int n);

/* @baseline[i] and @values[i] come from one round. */
struct estimate estimate_paired(const double *baseline, const double *values, int n);
struct estimate estimate_unpaired(const double *baseline, int baseline_n, const double *values,
				  int n);

static inline bool estimate_has_interval(const struct estimate *estimate)
{
	return estimate->method == METHOD_PAIRED || estimate->method == METHOD_WELCH;
}

double estimate_change_pct(const struct estimate *estimate);
/* The truth lies beyond each bound with probability @tail: 0.025 gives the 95% interval. */
struct interval estimate_interval(const struct estimate *estimate, double tail);
/* The same means and noise, had there been @n samples on the smaller side. */
struct estimate estimate_with_samples(const struct estimate *estimate, int n);

/* How much one boot's figure strays, as a percentage. */
double estimate_noise_pct(const struct estimate *estimate);
/* The change, as a percentage, that a 95% interval like this one would show four times in five. */
double estimate_detectable_pct(const struct estimate *estimate);
