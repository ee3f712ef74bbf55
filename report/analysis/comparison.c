// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/comparison.h"

#include "report/analysis/changed_moves.h"
#include "report/analysis/directions.h"
#include "report/analysis/gate.h"

#include "lib/process.h"
#include "model/tally.h"
#include "report/analysis/vote_table.h"
#include "report/analysis/ranking.h"

#include <math.h>

/* Each variant has a row in every cell, even where it has no sample. A run's own limits fit. */
#define MOST_VARIANTS_TIMES_CELLS (64 * 4096)
#define MOST_TIMES_METRICS (MOST_VARIANTS_TIMES_CELLS * 128)
#define LEAST_IOS_BEYOND_PERCENTILE 10
/* fio puts all from 17.1 s up in its last bucket, and may round that to milliseconds. */
#define TOP_BUCKET_US 17112000.0
/* As a share of the baseline: how far rounds without a partner may move a change unremarked. */
#define LEFT_OUT_SLACK 0.001
#define SUM_SLACK 1e-6

struct point {
	const struct measurement *measurement;
	const struct sample *sample;
};

const char *verdict_name(enum verdict verdict)
{
	return (const char *const[]){ NULL,	 "better",  "worse",  "same",
				      "unclear", "neutral", "missing" }[verdict];
}

const char *vote_name(enum vote vote)
{
	return (const char *const[]){ NULL, "pass", "inconclusive", "fail", "broken" }[vote];
}

const char *method_name(enum method method)
{
	return (const char *const[]){ NULL, "single", "paired", "welch" }[method];
}

static char *series_key(const char *variant, const char *cell, const char *metric)
{
	return g_strjoin("\x1f", variant, cell, metric, NULL);
}

static void add_name(Strings *names, GHashTable *seen, const char *name)
{
	if (g_hash_table_contains(seen, name))
		return;
	strings_add(names, "%s", name);
	g_hash_table_add(seen, names->pdata[names->len - 1]);
}

/* Machines are never pooled: where a run has several, each has cells of its own. */
static char *cell_label(const struct measurement *measurement, bool several_machines)
{
	if (!several_machines)
		return g_strdup(measurement->cell);
	return g_strdup_printf("machine=%s%s%s%s", measurement->machine,
			       *measurement->cell ? ";" : "",
			       !*measurement->cell || strchr(measurement->cell, '=') ? "" : "cell=",
			       measurement->cell);
}

static void note_keys(struct comparison *comparison, const char *label, const char *cell,
		      const char *machine)
{
	g_autoptr(CellKeys) own = NULL;
	CellKeys *keys;

	if (g_hash_table_contains(comparison->keys, label))
		return;
	own = setup_cell_keys(comparison->run->setup, cell);
	keys = cell_keys_new();
	if (machine)
		cell_keys_add(keys, "machine", machine);
	FOR_EACH(struct cell_key, key, own)
		cell_keys_add(keys, key->name ?: machine ? "cell" : NULL, key->value);
	g_hash_table_insert(comparison->keys, g_strdup(label), keys);
}

const CellKeys *comparison_keys(const struct comparison *comparison, const char *cell)
{
	return g_hash_table_lookup(comparison->keys, cell);
}

/* For a cell that has none stored. */
static enum cell_kind kind_shown_by(const struct measurement *measurement,
				    const struct cell_facts *cell)
{
	const struct sample *iops = measurement_find(measurement, "iops");
	const struct sample *latency = measurement_find(measurement, "lat_mean_us");

	if (iops && iops->absence == ABSENT_SHARED_CLOCK)
		return cell && cell->polls_in_turns ? CELL_SEVERAL_CPUS_POLLED : CELL_SEVERAL_CPUS;
	if (iops && iops->absence == ABSENT_HOST_TIME)
		return CELL_INSTRUCTIONS;
	return latency && latency->absence == ABSENT_NOT_TIMED ? CELL_RATES : CELL_TIMED;
}

/* Where the measurements of a cell disagree, none of them is excused from its times. */
static void note_kind(struct comparison *comparison, const char *label,
		      const struct measurement *measurement)
{
	const struct cell_facts *cell = setup_find_cell(comparison->run->setup, measurement->cell);
	enum cell_kind kind = cell_kind_named(cell ? cell->kind : NULL);
	void *known;

	if (kind == CELL_KINDS && measurement->invalid)
		return;
	if (kind == CELL_KINDS)
		kind = kind_shown_by(measurement, cell);
	if (!g_hash_table_lookup_extended(comparison->kinds, label, NULL, &known))
		g_hash_table_insert(comparison->kinds, g_strdup(label), GUINT_TO_POINTER(kind));
	else if (GPOINTER_TO_UINT(known) != kind)
		g_hash_table_insert(comparison->kinds, g_strdup(label),
				    GUINT_TO_POINTER(CELL_TIMED));
}

static void add_point(GHashTable *series, const char *cell, struct point point)
{
	g_autofree char *key = series_key(point.measurement->variant, cell, point.sample->metric);
	GArray *points = g_hash_table_lookup(series, key);

	if (!points) {
		points = g_array_new(FALSE, FALSE, sizeof(struct point));
		g_hash_table_insert(series, g_steal_pointer(&key), points);
	}
	g_array_append_val(points, point);
}

static const struct sample stopped_rates[] = {
	{ .metric = "read_iops" },
	{ .metric = "write_iops" },
	{ .metric = "trim_iops" },
	{ .metric = "read_bw_bytes_per_s" },
	{ .metric = "write_bw_bytes_per_s" },
	{ .metric = "trim_bw_bytes_per_s" },
};

static double value_of(const struct measurement *measurement, const char *metric)
{
	const struct sample *sample = measurement_find(measurement, metric);

	return sample && !sample->missing ? sample->value : NAN;
}

/* fio gives no figures for a direction without I/O. The others then make up the total. */
static bool has_stopped(const struct measurement *measurement, const char *rate)
{
	const char *total = metric_without_direction(rate);
	double rest = value_of(measurement, total);

	for (size_t i = 0; i < G_N_ELEMENTS(stopped_rates); i++)
		if (g_str_has_suffix(stopped_rates[i].metric, total))
			rest -= fmax(value_of(measurement, stopped_rates[i].metric), 0);
	return rest < SUM_SLACK * value_of(measurement, total);
}

/* A direction that the variant has in other rounds is 0 where it stopped, and not absent. */
static void add_stopped_rates(GHashTable *series, const struct measurement *measurement,
			      const char *cell)
{
	for (size_t i = 0; i < G_N_ELEMENTS(stopped_rates); i++) {
		const struct sample *zero = &stopped_rates[i];
		g_autofree char *key = series_key(measurement->variant, cell, zero->metric);

		if (g_hash_table_contains(series, key) &&
		    !measurement_find(measurement, zero->metric) &&
		    has_stopped(measurement, zero->metric))
			add_point(series, cell, (struct point){ measurement, zero });
	}
}

/* The points of each variant, cell and metric. Also lists the cells and metrics. */
static GHashTable *gather(struct comparison *comparison, const char *const *also)
{
	GHashTable *series = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						   (GDestroyNotify)g_array_unref);
	g_autoptr(GHashTable) cells = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) metrics = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(Strings) gated = rules_named_metrics(comparison->run);
	const Measurements *measurements = comparison->run->measurements;
	bool several_machines = false;

	FOR_EACH(struct measurement, measurement, measurements)
		several_machines |= !streq(measurement->machine,
					   ((struct measurement *)measurements->pdata[0])->machine);
	FOR_EACH(struct measurement, measurement, measurements) {
		g_autofree char *cell = cell_label(measurement, several_machines);

		add_name(comparison->cells, cells, cell);
		note_keys(comparison, cell, measurement->cell,
			  several_machines ? measurement->machine : NULL);
		note_keys(comparison, measurement->cell, measurement->cell, NULL);
		note_kind(comparison, cell, measurement);
		FOR_EACH(struct sample, sample, measurement->samples) {
			if (is_part_of_moves(sample->metric))
				continue;
			add_name(comparison->metrics, metrics, sample->metric);
			add_point(series, cell, (struct point){ measurement, sample });
		}
	}
	FOR_EACH(struct measurement, measurement, measurements) {
		g_autofree char *cell = cell_label(measurement, several_machines);

		add_stopped_rates(series, measurement, cell);
	}
	/* A cell that was planned, and that nothing has measured. */
	FOR_EACH(struct cell_facts, cell, comparison->run->setup->cells) {
		note_keys(comparison, cell->name, cell->name, NULL);
		if (!several_machines)
			add_name(comparison->cells, cells, cell->name);
	}
	FOR_EACH(char, metric, gated)
		add_name(comparison->metrics, metrics, metric);
	for (; also && *also; also++)
		add_name(comparison->metrics, metrics, *also);
	return series;
}

/* One side's figures, and what there is to say against them. */
struct side {
	GArray *values;
	GHashTable *by_round; /* of the paired ones: an index into values, plus 1 */
	GArray *rounds; /* beside values; -1 where unpaired */
	double ios; /* behind a percentile, on average */
	double rate_step; /* the largest share by which a rate was rounded */
	bool at_top_bucket;
};

static void side_clear(struct side *side)
{
	g_array_unref(side->values);
	g_array_unref(side->rounds);
	g_hash_table_unref(side->by_round);
}
typedef struct side Side;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Side, side_clear)

static double rate_step_of(const struct measurement *measurement)
{
	const struct sample *step = measurement_find(measurement, METRIC_RATE_STEP);

	return step && !step->missing ? step->value / 100 : 0;
}

/* How the points of one variant and its baseline are to be read. */
struct reading {
	int last_round;
	GHashTable *changed; /* the functions whose moves a row of CHANGED_MOVES_METRIC sums up; or
				NULL */
};

static struct side read_side(const GArray *points, const struct reading *reading, struct row *row)
{
	struct side side = { g_array_new(FALSE, FALSE, sizeof(double)),
			     g_hash_table_new(NULL, NULL), g_array_new(FALSE, FALSE, sizeof(int)) };
	bool is_rate = row->about.better == BETTER_HIGHER &&
		       (row->about.of_io || g_str_has_suffix(row->metric, "_iops"));

	for (guint i = 0; points && i < points->len; i++) {
		const struct point *point = &g_array_index(points, struct point, i);
		int round = point->measurement->paired ? point->measurement->round : -1;
		const struct sample *count;
		double value = point->sample->value;

		if (point->measurement->round > reading->last_round)
			continue;
		if (point->sample->missing) {
			if (!row->missing || row->is_untimed) {
				row->missing = point->sample->missing;
				row->is_untimed = point->sample->absence;
			}
			continue;
		}
		if (reading->changed && streq(row->metric, CHANGED_MOVES_METRIC))
			value = moves_in(point->measurement, reading->changed, value);
		g_array_append_val(side.values, value);
		g_array_append_val(side.rounds, round);
		if (round >= 0)
			g_hash_table_insert(side.by_round, GINT_TO_POINTER(round),
					    GUINT_TO_POINTER(side.values->len));
		if (is_rate)
			side.rate_step = fmax(side.rate_step, rate_step_of(point->measurement));
		if (row->about.percentile == 0)
			continue;
		count = measurement_find(point->measurement, row->about.count_metric);
		side.ios += ((count ? count->value : NAN) - side.ios) / side.values->len;
		side.at_top_bucket |= point->sample->value >= TOP_BUCKET_US;
	}
	return side;
}

static struct estimate estimate_from_all(const struct side *baseline, const struct side *variant)
{
	return estimate_unpaired((double *)baseline->values->data, (int)baseline->values->len,
				 (double *)variant->values->data, (int)variant->values->len);
}

/* Whether the rounds that pairing would leave out tell another story than the pairs do. */
static bool pairs_mislead(const struct estimate *of_pairs, const struct side *baseline,
			  const struct side *variant, bool extended)
{
	struct interval interval = estimate_interval(of_pairs, 0.025);
	struct estimate of_all = estimate_from_all(baseline, variant);
	double difference = of_all.value - (extended ? of_pairs->baseline : of_all.baseline);
	double slack = LEFT_OUT_SLACK * fabs(of_pairs->baseline);

	return difference < interval.low - slack || difference > interval.high + slack;
}

/*
 * Paired if nothing is unpaired and most samples have their partner; the others are left out. In a
 * run that was extended, the baseline also has the rounds of the other variants.
 */
static struct estimate estimate_from(const struct side *baseline, const struct side *variant,
				     bool extended, int *unpartnered)
{
	g_autofree double *firsts = g_new0(double, variant->values->len + 1);
	g_autofree double *seconds = g_new0(double, variant->values->len + 1);
	int n = (int)variant->values->len, baseline_n = extended ? 0 : (int)baseline->values->len;
	struct estimate of_pairs;
	int pairs = 0;

	if (g_hash_table_size(baseline->by_round) != baseline->values->len ||
	    g_hash_table_size(variant->by_round) != variant->values->len)
		return estimate_from_all(baseline, variant);
	for (int i = 0; i < n; i++) {
		guint partner = GPOINTER_TO_UINT(g_hash_table_lookup(
			baseline->by_round,
			GINT_TO_POINTER(g_array_index(variant->rounds, int, i))));

		if (!partner)
			continue;
		firsts[pairs] = g_array_index(baseline->values, double, partner - 1);
		seconds[pairs++] = g_array_index(variant->values, double, i);
	}
	/* Sides that share no round at all were measured apart, and lack nothing. */
	if (pairs)
		*unpartnered = n - pairs + MAX(baseline_n - pairs, 0);
	if (pairs < 2 || 2 * pairs <= MAX(baseline_n, n))
		return estimate_from_all(baseline, variant);
	of_pairs = estimate_paired(firsts, seconds, pairs);
	if (*unpartnered && pairs_mislead(&of_pairs, baseline, variant, extended))
		return estimate_from_all(baseline, variant);
	return of_pairs;
}

static const char *percentile_caveat(const struct row *row, const struct side *baseline,
				     const struct side *variant)
{
	if (baseline->at_top_bucket || variant->at_top_bucket)
		return "at the top of fio's range, so only a lower bound";
	if (fmin(baseline->ios, variant->ios) * (1 - row->about.percentile / 100) <
	    LEAST_IOS_BEYOND_PERCENTILE - 1e-6)
		return "fewer than " G_STRINGIFY(
			LEAST_IOS_BEYOND_PERCENTILE) " I/Os a boot lie beyond this percentile";
	return NULL;
}

static enum verdict judge(const struct row *row)
{
	const struct interval *interval = &row->interval;
	bool relative = !isnan(interval->low_pct);
	double low = relative ? interval->low_pct : interval->low,
	       high = relative ? interval->high_pct : interval->high;
	double allowed = row->threshold.amount - row->scatter_allowance;

	if (row->estimate.method == METHOD_NONE)
		return VERDICT_MISSING;
	if (!estimate_has_interval(&row->estimate))
		return VERDICT_NONE;
	if (row->about.better == BETTER_NEITHER)
		return VERDICT_NEUTRAL;
	if (low > 0 || high < 0)
		return (low > 0) == (row->about.better == BETTER_HIGHER) ? VERDICT_BETTER :
									   VERDICT_WORSE;
	if (row->threshold.absolute)
		return interval->low >= -allowed && interval->high <= allowed ? VERDICT_SAME :
										VERDICT_UNCLEAR;
	/* A percentage of a baseline of 0 is 0. */
	return MAX(-low, high) <= (relative ? allowed : 0) ? VERDICT_SAME : VERDICT_UNCLEAR;
}

/* A lower bound has no interval, and can only show that its own side is the slower. */
static void keep_to_bounds(struct row *row)
{
	bool holds = (row->verdict == VERDICT_WORSE && !row->baseline_is_bound) ||
		     (row->verdict == VERDICT_BETTER && !row->value_is_bound);

	if (!holds && estimate_has_interval(&row->estimate))
		row->verdict = VERDICT_UNCLEAR;
	row->interval = (struct interval){ NAN, NAN, NAN, NAN };
}

static double mean_of(const GArray *values)
{
	double sum = 0;

	for (guint i = 0; i < values->len; i++)
		sum += g_array_index(values, double, i);
	return values->len ? sum / values->len : NAN;
}

static void row_free(void *pointer)
{
	struct row *row = pointer;

	g_array_unref(row->baseline_values);
	g_array_unref(row->values);
	g_free(row);
}

static int last_round_of(const GArray *points)
{
	int last = 0;

	for (guint i = 0; points && i < points->len; i++)
		last = MAX(last, g_array_index(points, struct point, i).measurement->round);
	return last ?: G_MAXINT;
}

/* A gate of several variants stops each when it is decided, while the others go on. */
static bool stops_each_variant(const struct run *run)
{
	return rules_looks(run) > 1 && run->setup->variants->len > 2 && !run->setup->extended;
}

static void fill_row(struct row *row, const GArray *baseline_points, const GArray *variant_points,
		     const struct run *run, GHashTable *changed)
{
	struct reading reading = { stops_each_variant(run) ? MIN(last_round_of(baseline_points),
								 last_round_of(variant_points)) :
							     G_MAXINT,
				   changed };
	g_auto(Side) baseline = read_side(baseline_points, &reading, row);
	g_auto(Side) variant = read_side(variant_points, &reading, row);

	row->estimate = estimate_from(&baseline, &variant, run->setup->extended, &row->unpartnered);

	row->estimate.resolution = fmax(baseline.rate_step, variant.rate_step);
	row->baseline_is_bound = baseline.at_top_bucket;
	row->value_is_bound = variant.at_top_bucket;
	if (row->about.percentile > 0 && row->estimate.method != METHOD_NONE) {
		row->estimate.resolution = PERCENTILE_RESOLUTION;
		row->caveat = percentile_caveat(row, &baseline, &variant);
	}
	if (row->estimate.method == METHOD_PAIRED && row->unpartnered)
		row->caveat = "rounds that have only one side are left out";
	row->baseline_values = g_array_ref(baseline.values);
	row->values = g_array_ref(variant.values);
	row->baseline_mean = mean_of(baseline.values);
	row->mean = mean_of(variant.values);
	row->measured = baseline_points || variant_points;
	row->interval = estimate_interval(&row->estimate, 0.025);

	if (row->missing || row->estimate.method != METHOD_NONE)
		return;
	if (baseline_points)
		row->missing = "not measured on the variant";
	else if (variant_points)
		row->missing = "not measured on the baseline";
	else
		row->missing = "not measured";
}

/* What is slow to emulate is not what is slow on hardware, so such a time has no better way. */
static bool is_emulated_time(const struct run *run, const char *metric)
{
	return run->setup->environment && run->setup->environment->emulated &&
	       !run_is_counted(run) && metric_is_of_time(metric);
}

static void add_rows(struct comparison *comparison, GHashTable *series, const char *variant,
		     const char *cell, const char *const *also)
{
	const struct run *run = comparison->run;
	g_autoptr(GHashTable) changed = changed_functions(run, variant);
	enum cell_kind kind = GPOINTER_TO_UINT(g_hash_table_lookup(comparison->kinds, cell));
	guint first = comparison->rows->len;

	FOR_EACH(char, metric, comparison->metrics) {
		g_autofree char *baseline_key = series_key(run->baseline, cell, metric);
		g_autofree char *variant_key = series_key(variant, cell, metric);
		const GArray *baseline_points = g_hash_table_lookup(series, baseline_key);
		const GArray *variant_points = g_hash_table_lookup(series, variant_key);
		struct row blank = { cell, metric, variant,
				     metric_describe_on(metric, run_is_counted(comparison->run)),
				     kind };
		struct row *row;

		if (!baseline_points && !variant_points && !rules_names(run, metric) &&
		    !vote_table_gives_vote(comparison->votes, run, &blank, true) &&
		    !(also && g_strv_contains(also, metric)))
			continue;
		row = g_memdup2(&blank, sizeof(blank));
		fill_row(row, baseline_points, variant_points, run, changed);
		g_ptr_array_add(comparison->rows, row);
	}
	directions_mark(comparison->rows, first);
	for (guint i = first; i < comparison->rows->len; i++) {
		struct row *row = comparison->rows->pdata[i];

		vote_table_apply(comparison->votes, run, row);
		row->verdict = judge(row);
		if (row->baseline_is_bound || row->value_is_bound)
			keep_to_bounds(row);
		if ((row->verdict == VERDICT_BETTER || row->verdict == VERDICT_WORSE) &&
		    is_emulated_time(run, row->metric))
			row->verdict = VERDICT_NEUTRAL;
	}
}

bool comparison_check_size(const struct run *run, GError **error)
{
	g_autoptr(GHashTable) cells = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) metrics = g_hash_table_new(g_str_hash, g_str_equal);
	double pairs;

	FOR_EACH(struct measurement, measurement, run->measurements) {
		g_hash_table_add(cells, cell_label(measurement, true));
		FOR_EACH(struct sample, sample, measurement->samples)
			if (!is_part_of_moves(sample->metric))
				g_hash_table_add(metrics, sample->metric);
	}
	pairs = (double)run->variants->len * g_hash_table_size(cells);
	if (pairs <= MOST_VARIANTS_TIMES_CELLS &&
	    pairs * g_hash_table_size(metrics) <= MOST_TIMES_METRICS)
		return true;
	return fail_input(
		error,
		"%u variants, %u cells and %u metrics are past the limit of a report, which "
		"is %d for variants times cells and %d with the metrics; compare a part of them",
		run->variants->len, g_hash_table_size(cells), g_hash_table_size(metrics),
		MOST_VARIANTS_TIMES_CELLS, MOST_TIMES_METRICS);
}

struct comparison *comparison_make(const struct run *run, const char *const *also)
{
	struct comparison *comparison = g_new(struct comparison, 1);
	g_autoptr(GHashTable) series = NULL;

	*comparison = (struct comparison){ run, strings_new(), strings_new(), strings_new(),
					   g_ptr_array_new_with_free_func(row_free) };
	comparison->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						 (GDestroyNotify)g_ptr_array_unref);
	comparison->kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	comparison->votes = vote_table_of(run);
	comparison->undecided = strings_new();
	series = gather(comparison, also);
	FOR_EACH(char, variant, run->variants)
		if (!streq(variant, run->baseline))
			strings_add(comparison->variants, "%s", variant);
	FOR_EACH(char, variant, comparison->variants)
		FOR_EACH(char, cell, comparison->cells)
			add_rows(comparison, series, variant, cell, also);
	gate_judge(comparison);
	if (run->setup->searched)
		put_largest_changes_first(comparison);
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	g_ptr_array_unref(comparison->cells);
	g_ptr_array_unref(comparison->metrics);
	g_ptr_array_unref(comparison->variants);
	g_ptr_array_unref(comparison->rows);
	g_hash_table_unref(comparison->keys);
	g_hash_table_unref(comparison->kinds);
	g_ptr_array_unref(comparison->votes);
	g_ptr_array_unref(comparison->undecided);
	g_free(comparison->broken);
	g_free(comparison->unseen);

	g_free(comparison);
}
