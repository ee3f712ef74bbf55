// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/stats.h"

#include <math.h>

#define MATHLIB_STANDALONE
#include <Rmath.h>

#define DETECTION_POWER 0.8

static const struct spread no_spread = { NAN, NAN };

/* Taken about the first value, so that equal values give exactly that value and no variance. */
static double mean_of(const double *values, int n)
{
	double sum = 0;

	for (int i = 0; i < n; i++)
		sum += values[i] - values[0];
	return n ? values[0] + sum / n : NAN;
}

static double variance_of_mean(const double *values, int n, double mean)
{
	double sum = 0;

	for (int i = 0; i < n; i++)
		sum += (values[i] - mean) * (values[i] - mean);
	return sum / (n - 1) / n;
}

double standard_deviation(const double *values, int n)
{
	return n < 2 ? NAN : sqrt(n * variance_of_mean(values, n, mean_of(values, n)));
}

static struct estimate means_of(const double *baseline, int baseline_n, const double *values, int n)
{
	return (struct estimate){
		.method = baseline_n && n ? METHOD_SINGLE : METHOD_NONE,
		.baseline_n = baseline_n,
		.n = n,
		.baseline = mean_of(baseline, baseline_n),
		.value = mean_of(values, n),
		.of_difference = no_spread,
		.of_log_ratio = no_spread,
	};
}

static struct spread paired_spread(const struct estimate *means, const double *baseline,
				   const double *values, double baseline_scale, double value_scale)
{
	double sum = 0;

	for (int i = 0; i < means->n; i++) {
		double residual = (values[i] - means->value) / value_scale -
				  (baseline[i] - means->baseline) / baseline_scale;

		sum += residual * residual;
	}
	return (struct spread){ sqrt(sum / (means->n - 1) / means->n), means->n - 1 };
}

struct estimate estimate_paired(const double *baseline, const double *values, int n)
{
	struct estimate estimate = means_of(baseline, n, values, n);

	if (n < 2)
		return estimate;
	estimate.method = METHOD_PAIRED;
	estimate.of_difference = paired_spread(&estimate, baseline, values, 1, 1);
	if (estimate.baseline > 0 && estimate.value > 0)
		estimate.of_log_ratio = paired_spread(&estimate, baseline, values,
						      estimate.baseline, estimate.value);
	return estimate;
}

static struct spread welch_spread(double first, int first_n, double second, int second_n)
{
	double both = first + second;

	if (both == 0)
		return (struct spread){ 0, first_n + second_n - 2 };
	return (struct spread){ sqrt(both), 1 / (pow(first / both, 2) / (first_n - 1) +
						 pow(second / both, 2) / (second_n - 1)) };
}

struct estimate estimate_unpaired(const double *baseline, int baseline_n, const double *values,
				  int n)
{
	struct estimate estimate = means_of(baseline, baseline_n, values, n);
	double first, second;

	if (baseline_n < 2 || n < 2)
		return estimate;
	first = variance_of_mean(baseline, baseline_n, estimate.baseline);
	second = variance_of_mean(values, n, estimate.value);
	estimate.method = METHOD_WELCH;
	estimate.of_difference = welch_spread(first, baseline_n, second, n);
	if (estimate.baseline > 0 && estimate.value > 0)
		estimate.of_log_ratio = welch_spread(first / pow(estimate.baseline, 2), baseline_n,
						     second / pow(estimate.value, 2), n);
	return estimate;
}

static double as_percent(const struct estimate *estimate, double difference)
{
	return estimate->baseline == 0 ? NAN : 100 * difference / fabs(estimate->baseline);
}

double estimate_change_pct(const struct estimate *estimate)
{
	return as_percent(estimate, estimate->value - estimate->baseline);
}

static double reach(struct spread spread, double tail)
{
	return qt(tail, spread.freedom, 0, 0) * spread.error;
}

struct interval estimate_interval(const struct estimate *estimate, double tail)
{
	double difference = estimate->value - estimate->baseline, half;
	struct interval interval = { NAN, NAN, NAN, NAN };

	if (!estimate_has_interval(estimate))
		return interval;
	half = fmax(reach(estimate->of_difference, tail),
		    estimate->resolution * fmax(estimate->baseline, estimate->value));
	interval.low = difference - half;
	interval.high = difference + half;
	if (isnan(estimate->of_log_ratio.error)) {
		interval.low_pct = as_percent(estimate, interval.low);
		interval.high_pct = as_percent(estimate, interval.high);
		return interval;
	}
	half = fmax(reach(estimate->of_log_ratio, tail), estimate->resolution);
	interval.low_pct = as_percent(estimate, estimate->value * exp(-half) - estimate->baseline);
	interval.high_pct = as_percent(estimate, estimate->value * exp(half) - estimate->baseline);
	return interval;
}

static int smaller_side(const struct estimate *estimate)
{
	return estimate->n < estimate->baseline_n ? estimate->n : estimate->baseline_n;
}

static struct spread scaled(struct spread spread, int from, int to)
{
	return (struct spread){ spread.error * sqrt((double)from / to),
				spread.freedom * (to - 1) / (from - 1) };
}

struct estimate estimate_with_samples(const struct estimate *estimate, int n)
{
	struct estimate larger = *estimate;

	larger.of_difference = scaled(estimate->of_difference, smaller_side(estimate), n);
	larger.of_log_ratio = scaled(estimate->of_log_ratio, smaller_side(estimate), n);
	return larger;
}

double estimate_noise_pct(const struct estimate *estimate)
{
	return 100 * estimate->of_log_ratio.error * sqrt(smaller_side(estimate) / 2.0);
}

double estimate_detectable_pct(const struct estimate *estimate)
{
	if (isnan(estimate->of_log_ratio.error))
		return NAN;
	return 100 * expm1(fmax(reach(estimate->of_log_ratio, 0.025) +
					reach(estimate->of_log_ratio, 1 - DETECTION_POWER),
				estimate->resolution));
}
