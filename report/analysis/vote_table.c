// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/vote_table.h"

#include <math.h>

#include "model/tally.h"

#define TIMED (1 << CELL_TIMED | 1 << CELL_WAITING)
#define WAITING (1 << CELL_WAITING | 1 << CELL_WAITING_RATES)
#define MICRO (1 << CELL_COUNTED_OPERATIONS)
#define SEVERAL (1 << CELL_SEVERAL_CPUS)
#define ANY_SEVERAL (SEVERAL | 1 << CELL_SEVERAL_CPUS_POLLED)
/* However far the baseline's boots stray, a count may not double. */
#define MOST_SCATTER_PCT 100

/* docs/method.md and docs/metrics.md give the reason for each figure. */
static const struct {
	unsigned int kinds;
	const char *metric;
	double percent, per_io, scatter, from;
} todays_rules[] = {
	{ TIMED | 1 << CELL_WAITING_RATES | 1 << CELL_RATES, "iops" },
	{ TIMED, "lat_mean_us" },
	{ WAITING, "kernel_insns_per_io" },
	{ WAITING | MICRO | ANY_SEVERAL, DOORBELLS_METRIC, 3, 0.05, 3 },
	{ 1 << CELL_INSTRUCTIONS, "insns_per_io" },
	{ 1 << CELL_OPERATIONS, "ops_per_s" },
	{ MICRO, "kernel_insns_per_io", 0, 0, 3 },
	{ MICRO, "ops_per_s", 0, 0, 3 },
	{ MICRO, "disk_requests_per_io", 3, 0.05, 3 },
	{ MICRO, "disk_bytes_per_io", 3, 512, 3 },
	{ MICRO, "disk_flushes_per_io", 3, 0.05, 3 },
	{ SEVERAL, "kernel_insns_per_io", 0, 0, 3 },
	{ SEVERAL, "locked_ops_per_io", 0, 1.5, 3 },
	{ ANY_SEVERAL, "line_moves_per_io", 3, 1.5, 3, 2 },
	{ ANY_SEVERAL, "line_moves_per_io", 3, 0.5, 3 },
	{ ANY_SEVERAL, "far_line_moves_per_io", 3, 1.5, 3, 2 },
	{ ANY_SEVERAL, "far_line_moves_per_io", 3, 0.5, 3 },
	{ ANY_SEVERAL, CHANGED_MOVES_METRIC, 3, 0.25, 3 },
	{ ANY_SEVERAL, "ipis_per_io", 0, 0.05, 3 },
};

void vote_table_fill(VoteTable *table)
{
	for (int kind = 0; kind < CELL_KINDS; kind++) {
		for (size_t i = 0; i < G_N_ELEMENTS(todays_rules); i++) {
			struct vote_rule *rule;

			if (!(todays_rules[i].kinds & 1 << kind))
				continue;
			rule = record_new(&vote_rule_type);
			rule->cells = g_strdup(cell_kind_name(kind));
			rule->metric = g_strdup(todays_rules[i].metric);
			rule->percent = todays_rules[i].percent ?: NAN;
			rule->per_io = todays_rules[i].per_io ?: NAN;
			rule->scatter = todays_rules[i].scatter ?: NAN;
			rule->from = todays_rules[i].from ?: NAN;
			g_ptr_array_add(table, rule);
		}
	}
}

VoteTable *vote_table_of(const struct run *run)
{
	VoteTable *table;

	if (run->setup->gate && run->setup->gate->votes->len)
		return g_ptr_array_ref(run->setup->gate->votes);
	table = g_ptr_array_new_with_free_func(record_free);
	vote_table_fill(table);
	return table;
}

/* A total can hold while one direction is halved, so each goes by its total's rule. */
static const char *ruling_metric(const struct row *row)
{
	return row->in_mixed_cell ? metric_without_direction(row->metric) : row->metric;
}

static const struct vote_rule *find_rule(const VoteTable *table, const struct row *row)
{
	FOR_EACH(struct vote_rule, rule, table)
		if (streq(rule->metric, ruling_metric(row)) &&
		    streq(rule->cells, cell_kind_name(row->kind)) &&
		    !(row->estimate.baseline < rule->from))
			return rule;
	return NULL;
}

static bool has_no_iops(enum cell_kind kind)
{
	return cell_kind_lacks(kind, "iops");
}

void vote_table_apply(const VoteTable *table, const struct run *run, struct row *row)
{
	const struct vote_rule *rule = find_rule(table, row);
	double baseline = fabs(row->estimate.baseline), share, firm, strays;

	row->threshold = rules_threshold(run, row->metric);
	row->stands_for_iops = rule && has_no_iops(row->kind) && row->measured;
	if (!rule || rules_has_own_threshold(run, row->metric))
		return;
	row->threshold.amount = fmax(row->threshold.amount, rule->percent);
	share = baseline * row->threshold.amount / 100;
	firm = fmax(share, rule->per_io);
	strays = rule->scatter * standard_deviation((double *)row->baseline_values->data,
						    (int)row->baseline_values->len);
	if (strays > firm)
		row->scatter_allowance =
			fmax(fmin(strays, baseline * MOST_SCATTER_PCT / 100) - firm, 0);
	if (firm + row->scatter_allowance > share)
		row->threshold = (struct threshold){ firm + row->scatter_allowance, true };
}

bool vote_table_gives_vote(const VoteTable *table, const struct run *run, const struct row *row,
			   bool is_measured_elsewhere)
{
	bool is_named = rules_names(run, row->metric) || rules_names(run, ruling_metric(row));

	/* Whoever gates on time wants the cells judged that have counts in its place. */
	if (row->stands_for_iops)
		return is_named || rules_are_usual(run) || rules_names(run, "iops") ||
		       rules_names(run, "lat_mean_us");
	if (has_no_iops(row->kind) && cell_kind_lacks(row->kind, row->metric))
		return false;
	if (!is_named &&
	    (has_no_iops(row->kind) || !rules_are_usual(run) || !find_rule(table, row)))
		return false;
	if (row->measured)
		return true;
	/* A cell that only writes has no read_iops to miss, one CPU has no line moves, and null_blk
	 * no doorbells. */
	return is_measured_elsewhere ?
		       !row->about.one_direction && !metric_is_of_some_cells(row->metric) :
		       is_named;
}
