// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/figures.h"

#include <math.h>

/* Of a count for each I/O. */
#define NEXT_TO_NONE 0.05
#define MOST_PERCENT 2000

static const struct {
	const char *unit;
	double from, divisor;
	const char *label;
} scales[] = {
	{ "1/s", 1e7, 1e6, "M" },
	{ "1/s", 1e3, 1e3, "k" },
	{ "1/s", 0, 1, "" },
	{ "B/s", 0x1p20, 0x1p20, "MiB/s" },
	{ "B/s", 0, 0x1p10, "KiB/s" },
	{ "us", 1e5, 1e3, "ms" },
	{ "s", 1, 1, "s" },
	{ "s", 0, 1e-3, "ms" },
};

/* For three digits in all. */
static int decimals_for(double size)
{
	if (size >= 99.95)
		return 0;
	if (size >= 9.995)
		return 1;
	return size >= 0.9995 ? 2 : 3;
}

char *format_figure(double value)
{
	double size = fabs(value);

	if (isnan(value))
		return g_strdup("n/a");
	if (size >= 1e9 || size < 0.00095)
		return g_strdup_printf(size < 1 ? "%.2g" : "%.3g", value);
	return g_strdup_printf("%.*f", decimals_for(size), value);
}

char *format_percent(double percent)
{
	g_autofree char *figure = fabs(percent) < 1 ? g_strdup_printf("%.2f", percent) :
						      format_figure(percent);

	return g_strconcat(figure, isnan(percent) ? "" : "%", NULL);
}

/* Upwards, so that the printed interval is never narrower than the true one. */
static double round_up(double value, int decimals)
{
	return fabs(ceil(value * pow(10, decimals) - 1e-6)) / pow(10, decimals);
}

static int decimals_of_change(double change, double reach)
{
	if (reach > 0 && reach < 0.09 && fabs(change) < 9.995)
		return 2;
	return fabs(change) < 99.95 || change < 0 ? 1 : 0;
}

static char *change_with_bounds(double change, double low, double high)
{
	int decimals = fabs(change) < 10;

	if (high < 9999)
		return g_strdup_printf("%+.*f%% (%+.0f..%+.0f)", decimals, change,
				       floor(low) ?: low, ceil(high) ?: high);
	return g_strdup_printf("%+.*f%% (%+.0f..)", decimals, change, floor(low));
}

static char *relative_change(const struct row *row)
{
	double change = estimate_change_pct(&row->estimate), low = row->interval.low_pct,
	       high = row->interval.high_pct;
	/* The interval on a ratio is lopsided. The longer side is printed. */
	double reach = fmax(change - low, high - change);
	int decimals = decimals_of_change(change, reach);
	int reach_decimals = reach > 9.9 ? 0 : MAX(decimals, 1);

	if (isnan(reach))
		return g_strdup_printf("%+.*f%%", decimals, change);
	/* Where that side would seem to cross 0 and does not, or is absurdly long, the bounds say
	 * it better. */
	if ((low * high > 0 && reach >= fabs(change)) || (reach > 100 && reach > fabs(change)))
		return change_with_bounds(change, low, high);
	return g_strdup_printf("%+.*f%% +- %.*f%%", decimals, change, reach_decimals,
			       round_up(reach, reach_decimals));
}

static char *absolute_change(const struct row *row, double divisor)
{
	double difference = (row->estimate.value - row->estimate.baseline) / divisor;
	g_autofree char *change = format_figure(difference);
	g_autofree char *reach = format_figure(row->interval.high / divisor - difference);

	return g_strconcat(difference < 0 ? "" : "+", change,
			   estimate_has_interval(&row->estimate) ? " +- " : NULL, reach, NULL);
}

struct scale scale_for(const char *unit, double size)
{
	for (size_t i = 0; i < G_N_ELEMENTS(scales); i++)
		if (streq(scales[i].unit, unit) && fmax(size, 0) >= scales[i].from)
			return (struct scale){ scales[i].divisor, scales[i].label };
	return (struct scale){ 1, unit };
}

double row_size(const struct row *row)
{
	return fmax(fabs(row->estimate.baseline), fabs(row->estimate.value));
}

static bool is_next_to_none(const struct row *row, double figure)
{
	return !row->is_relative && fabs(figure) < NEXT_TO_NONE && !*row->about.unit &&
	       g_str_has_suffix(row->metric, "_per_io");
}

bool starts_near_zero(const struct row *row)
{
	return !row->estimate.baseline || is_next_to_none(row, row->estimate.baseline) ||
	       (!row->is_relative && fabs(estimate_change_pct(&row->estimate)) > MOST_PERCENT);
}

bool stays_near_zero(const struct row *row)
{
	return is_next_to_none(row, row_size(row));
}

double size_of_change(const struct row *row)
{
	double change = fabs(estimate_change_pct(&row->estimate));

	return isnan(change) ? INFINITY : change;
}

int largest_change_first(const void *a, const void *b)
{
	double first = size_of_change(*(const struct row *const *)a);
	double second = size_of_change(*(const struct row *const *)b);

	return (first < second) - (first > second);
}

char *format_heading(const struct metric *about, const char *unit_label)
{
	return *unit_label ? g_strdup_printf("%s [%s]", about->heading, unit_label) :
			     g_strdup(about->heading);
}

char *format_change(const struct row *row, struct scale scale)
{
	g_autofree char *change = NULL;

	if (row->estimate.method == METHOD_NONE || isnan(row->estimate.baseline) ||
	    (row->baseline_is_bound && row->value_is_bound))
		return g_strdup("n/a");
	change = starts_near_zero(row) ? absolute_change(row, scale.divisor) : relative_change(row);
	if (row->baseline_is_bound)
		return g_strconcat("<=", change, NULL);
	return g_strconcat(row->value_is_bound ? ">=" : "", change, NULL);
}

char *format_side(double value, bool is_bound)
{
	g_autofree char *figure = format_figure(value);

	return g_strconcat(is_bound ? ">=" : "", figure, NULL);
}

struct figures figures_of(const struct row *row)
{
	struct scale scale = scale_for(row->about.unit, row_size(row));

	return (struct figures){
		format_heading(&row->about, row->is_relative ? "" : scale.label),
		format_side(row->estimate.baseline / scale.divisor, row->baseline_is_bound),
		format_side(row->estimate.value / scale.divisor, row->value_is_bound),
		format_change(row, scale)
	};
}

void figures_clear(struct figures *figures)
{
	g_free(figures->heading);
	g_free(figures->baseline);
	g_free(figures->value);
	g_free(figures->change);
}

char *format_change_alone(const struct row *row)
{
	struct scale scale = scale_for(row->about.unit, row_size(row));
	g_autofree char *change = format_change(row, scale);
	bool has_unit = starts_near_zero(row) && !row->is_relative && *scale.label;

	return g_strconcat(change, has_unit ? " " : NULL, scale.label, NULL);
}

char *metric_in_words(const struct row *row)
{
	static const char *const phrases[][2] = {
		{ "insns", "instructions" },
		{ "ctx switches", "context switches" },
		{ "system ctx", "all context switches" },
		{ "line moves", "cache line moves" },
		{ "far moves", "moves between nodes" },
		{ "moves in patch", "cache line moves in the patch" },
		{ "avg lat", "mean latency" },
		{ " clat", " latency" },
		{ "/IO", " per operation" },
	};
	GString *text = g_string_new(row->about.heading);

	for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
		g_string_replace(text, phrases[i][0], phrases[i][1], 1);
	return g_string_free(text, FALSE);
}
