// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/gate.h"
#include "model/tally.h"
#include "report/analysis/covered.h"
#include "report/analysis/gaps.h"
#include "report/analysis/reached.h"
#include "report/analysis/vote_table.h"

#include <math.h>

/* How often an unchanged kernel may be called worse, over all its figures and looks together. */
#define FALSE_FAIL_RATE 0.01
/* How often a figure at its threshold may be let through. All have to pass, so they need not share
 * it. */
#define FALSE_PASS_RATE 0.05
/* A loss is traded for a gain only if, in thresholds, it is at most so many times as large. */
#define MOST_LOSS_FOR_GAIN 2
#define MOST_ROUNDS_FORESEEN 10000
/* Keeps a change of exactly the threshold from turning on rounding. */
#define ROUNDING 1e-9

struct risks {
	double of_failing, of_passing;
};

/* A change and its bounds, in the threshold's terms, with worse as positive. */
struct harm {
	double least, likely, most, allowed;
};

static struct harm harm_of(const struct row *row, const struct estimate *estimate, double tail)
{
	struct interval interval = estimate_interval(estimate, tail);
	struct harm harm = { interval.low_pct, estimate_change_pct(estimate), interval.high_pct,
			     row->threshold.amount };

	if (row->threshold.absolute || isnan(harm.likely))
		harm = (struct harm){ interval.low, estimate->value - estimate->baseline,
				      interval.high, row->threshold.absolute ? harm.allowed : 0 };
	if (row->about.better == BETTER_HIGHER)
		harm = (struct harm){ -harm.most, -harm.likely, -harm.least, harm.allowed };
	harm.allowed *= 1 + ROUNDING;
	return harm;
}

/* The allowance for scatter covers what is unclear, and never a loss that is shown. */
static enum vote vote_on(const struct row *row, const struct estimate *estimate, struct risks risks)
{
	struct harm harm = harm_of(row, estimate, risks.of_failing);
	double firm = harm.allowed - row->scatter_allowance;

	if (harm.least > 0 && (harm.likely > harm.allowed || harm.least > firm) &&
	    !row->baseline_is_bound)
		return VOTE_FAIL;
	if (row->value_is_bound)
		return VOTE_INCONCLUSIVE;
	harm = harm_of(row, estimate, risks.of_passing);
	return harm.most <= harm.allowed && !(harm.least > firm) ? VOTE_PASS : VOTE_INCONCLUSIVE;
}

/* One variant's rows that vote, and the risks that they share. */
struct ballot {
	Rows *voters;
	struct risks risks;
};

static void ballot_clear(struct ballot *ballot)
{
	g_ptr_array_unref(ballot->voters);
}

typedef struct ballot Ballot;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ballot, ballot_clear)

static struct ballot ballot_of(const struct comparison *comparison, const char *variant)
{
	g_autoptr(GHashTable) measured = g_hash_table_new(g_str_hash, g_str_equal);
	Rows *voters = g_ptr_array_new();
	int looks = rules_looks(comparison->run);

	FOR_EACH(struct row, row, comparison->rows)
		if (row->variant == variant && row->measured &&
		    !(row->missing && cell_kind_lacks(row->kind, row->metric)))
			g_hash_table_add(measured, (void *)row->metric);
	FOR_EACH(struct row, row, comparison->rows)
		if (row->variant == variant &&
		    vote_table_gives_vote(comparison->votes, comparison->run, row,
					  g_hash_table_contains(measured, row->metric)))
			g_ptr_array_add(voters, row);
	return (struct ballot){
		voters, { FALSE_FAIL_RATE / MAX(voters->len, 1) / looks, FALSE_PASS_RATE / looks }
	};
}

static double harm_in_thresholds(const struct row *row, const struct ballot *ballot)
{
	struct harm harm = harm_of(row, &row->estimate, ballot->risks.of_failing);

	return harm.likely / harm.allowed;
}

/*
 * Counts have no common unit, so only hardware can weigh one against another. The moves in the
 * changed functions are a part of all moves, and so no gain of their own.
 */
static const struct row *gain_of_like_size(const struct row *loss, const struct ballot *ballot)
{
	FOR_EACH(struct row, row, ballot->voters) {
		double gain;

		if (!loss->stands_for_iops || !row->stands_for_iops || row->cell != loss->cell ||
		    row->verdict != VERDICT_BETTER || streq(row->metric, CHANGED_MOVES_METRIC))
			continue;
		gain = -harm_in_thresholds(row, ballot);
		if (gain > 1 && harm_in_thresholds(loss, ballot) <= MOST_LOSS_FOR_GAIN * gain)
			return row;
	}
	return NULL;
}

/* The only place where a row gets its vote. */
static void cast_vote(struct row *row, const struct ballot *ballot)
{
	enum vote shown = vote_on(row, &row->estimate, ballot->risks);

	row->traded_for = shown == VOTE_FAIL ? gain_of_like_size(row, ballot) : NULL;
	row->vote = row->traded_for || (row->missing && shown == VOTE_PASS) ? VOTE_INCONCLUSIVE :
									      shown;
}

/* One that more rounds could decide. */
static bool is_open(const struct row *row)
{
	return row->vote == VOTE_INCONCLUSIVE && !row->traded_for;
}

/* If means and noise stayed as they are. 0 if nothing in sight would decide. */
static int rounds_to_decide(const struct row *row, struct risks risks, enum vote *outcome)
{
	int have = MIN(row->estimate.n, row->estimate.baseline_n);

	*outcome = VOTE_PASS;
	if (!estimate_has_interval(&row->estimate))
		return 1;
	for (int total = have + 1; total <= MOST_ROUNDS_FORESEEN; total += 1 + total / 20) {
		struct estimate larger = estimate_with_samples(&row->estimate, total);

		*outcome = vote_on(row, &larger, risks);
		if (*outcome != VOTE_INCONCLUSIVE)
			return total - have;
	}
	return 0;
}

/* The first figure to fail decides; else the last to pass. */
static int more_rounds(const Rows *voters, struct risks risks)
{
	int to_fail = G_MAXINT, to_pass = 0;
	bool hopeless = false;

	FOR_EACH(struct row, row, voters) {
		enum vote outcome;
		int rounds;

		if (!is_open(row))
			continue;
		rounds = rounds_to_decide(row, risks, &outcome);
		hopeless |= !rounds;
		if (outcome == VOTE_FAIL)
			to_fail = MIN(to_fail, rounds);
		else
			to_pass = MAX(to_pass, rounds);
	}
	if (to_fail < G_MAXINT)
		return to_fail;
	return hopeless ? 0 : to_pass;
}

static bool needs_no_figures(const struct run *run)
{
	FOR_EACH(char, name, run->variants) {
		const struct variant_facts *variant = setup_find_variant(run->setup, name);

		if (!variant ||
		    !(variant->has_same_effect || variant == run->setup->variants->pdata[0]))
			return false;
	}
	return !run->setup->cells->len;
}

static char *why_broken(const struct run *run, const Rows *voters)
{
	FOR_EACH(struct measurement, measurement, run->measurements)
		if (measurement->invalid)
			return g_strdup_printf("a measurement of %s is invalid: %.*s",
					       measurement->variant,
					       (int)strcspn(measurement->invalid, "\n"),
					       measurement->invalid);
	if (!streq(run->state, RUN_FINISHED))
		return g_strdup_printf("the run is %s", run->state);
	FOR_EACH(struct row, row, voters)
		if (row->missing)
			return g_strdup_printf("%s is missing%s%s: %s", row->metric,
					       *row->cell ? " for " : "", row->cell, row->missing);
	if (run->variants->len < 2)
		return g_strdup("the run has no variant to compare with the baseline");
	return voters->len || needs_no_figures(run) ?
		       NULL :
		       g_strdup("the run has neither iops nor lat_mean_us; name what to gate "
				"with --metrics");
}

/*
 * A total can hold while one job is halved. How a device's time is shared varies too much for the
 * slowest job to vote, so it only stands in the way where its loss is shown.
 */
static char *find_slowed_job(const struct comparison *comparison, const char *variant,
			     struct risks risks)
{
	if (!rules_are_usual(comparison->run) || rules_names(comparison->run, "iops"))
		return NULL;
	FOR_EACH(struct row, row, comparison->rows)
		if (row->variant == variant && streq(row->metric, "job_min_iops") && !row->vote &&
		    vote_on(row, &row->estimate, risks) == VOTE_FAIL)
			return g_strdup_printf(
				"the slowest job of %s lost %.1f%%%s%s, which the total hides; say "
				"with --metrics whether job_min_iops votes",
				row->variant, -estimate_change_pct(&row->estimate),
				*row->cell ? " in " : "", row->cell);
	return NULL;
}

static char *describe_trade(const Rows *voters)
{
	FOR_EACH(struct row, loss, voters)
		if (loss->traded_for)
			return g_strdup_printf("%s makes a trade%s%s, more %s for fewer %s; only "
					       "hardware can weigh them",
					       loss->variant, *loss->cell ? " in " : "", loss->cell,
					       loss->about.heading,
					       loss->traded_for->about.heading);
	return NULL;
}

/* What rules a pass out, however many rounds are added. */
static char *find_gap(const struct comparison *comparison, const char *variant,
		      const struct ballot *ballot)
{
	const struct run *run = comparison->run;

	return gaps_in_samples(run, ballot->voters)   ?:
		       gaps_in_coverage(run, variant) ?:
		       find_slowed_job(comparison, variant, ballot->risks);
}

static enum vote worst_vote(const Rows *voters)
{
	enum vote worst = VOTE_NONE;

	FOR_EACH(struct row, row, voters)
		worst = MAX(worst, row->vote);
	return worst;
}

static bool has_open_row(const Rows *voters)
{
	FOR_EACH(struct row, row, voters)
		if (is_open(row))
			return true;
	return false;
}

/* What is lacking cannot undo a loss that has been shown, but it does rule a pass out. */
static void judge_variant(struct comparison *comparison, const char *variant, Rows *all_voters)
{
	g_auto(Ballot) ballot = ballot_of(comparison, variant);
	g_autofree char *gap = NULL;
	enum vote vote;

	FOR_EACH(struct row, row, ballot.voters)
		cast_vote(row, &ballot);
	g_ptr_array_extend(all_voters, ballot.voters, NULL, NULL);
	vote = needs_no_figures(comparison->run) ? VOTE_PASS : worst_vote(ballot.voters);
	if (vote != VOTE_FAIL)
		gap = find_gap(comparison, variant, &ballot);
	if (vote == VOTE_INCONCLUSIVE && !gap && !has_open_row(ballot.voters))
		gap = describe_trade(ballot.voters);
	if (vote == VOTE_INCONCLUSIVE && !gap) {
		int rounds = more_rounds(ballot.voters, ballot.risks);

		strings_add(comparison->undecided, "%s", variant);
		comparison->more_rounds = comparison->undecided->len == 1 ||
							  (rounds && comparison->more_rounds) ?
						  MAX(rounds, comparison->more_rounds) :
						  0;
	}
	comparison->vote = MAX(comparison->vote, gap ? VOTE_INCONCLUSIVE : vote);
	if (!comparison->unseen)
		comparison->unseen = g_steal_pointer(&gap);
}

void gate_judge(struct comparison *comparison)
{
	g_autoptr(Rows) voters = g_ptr_array_new();

	FOR_EACH(char, variant, comparison->variants)
		judge_variant(comparison, variant, voters);
	comparison->broken = why_broken(comparison->run, voters);
	if (!comparison->broken && comparison->vote != VOTE_FAIL)
		comparison->broken = gaps_that_break(comparison->run, voters);
	if (comparison->broken)
		comparison->vote = VOTE_BROKEN;
	if (comparison->vote != VOTE_INCONCLUSIVE)
		g_clear_pointer(&comparison->unseen, g_free);
	if (comparison->vote != VOTE_INCONCLUSIVE || comparison->unseen)
		comparison->more_rounds = 0;
}

Strings *gate_undecided_cells(const struct comparison *comparison, const char *variant)
{
	g_autoptr(Strings) failed = strings_new();
	Strings *cells = strings_new();

	FOR_EACH(struct row, row, comparison->rows)
		if (streq(row->variant, variant) && row->vote == VOTE_FAIL)
			strings_add_once(failed, row->cell);
	FOR_EACH(struct row, row, comparison->rows)
		if (!comparison->broken && streq(row->variant, variant) && is_open(row) &&
		    !strings_have(failed, row->cell))
			strings_add_once(cells, row->cell);
	return cells;
}

Strings *gate_open_cells(const struct comparison *comparison, const char *variant)
{
	return strings_have(comparison->undecided, variant) ?
		       gate_undecided_cells(comparison, variant) :
		       strings_new();
}

int gate_next_look(int rounds, int max_rounds)
{
	/* Half as many again, and even, so that two variants have gone first equally often. */
	int next = (rounds + (rounds + 1) / 2 + 1) / 2 * 2;

	return next * 6 >= max_rounds * 5 ? MAX(max_rounds, rounds) : next;
}

int gate_count_looks(int first_rounds, int max_rounds)
{
	int looks = 1;

	for (int rounds = first_rounds; rounds < max_rounds;
	     rounds = gate_next_look(rounds, max_rounds))
		looks++;
	return looks;
}

static char *describe_thresholds(const struct comparison *comparison)
{
	struct threshold usual = { NAN };

	FOR_EACH(struct row, row, comparison->rows) {
		if (!row->vote)
			continue;
		if (row->threshold.absolute ||
		    (!isnan(usual.amount) && row->threshold.amount != usual.amount))
			return g_strdup("their thresholds");
		usual = row->threshold;
	}
	return g_strdup_printf("%g%%", usual.amount);
}

/* Only the room that it was given for its noise let it pass. */
static bool passes_by_scatter(const struct row *row)
{
	struct harm harm = harm_of(row, &row->estimate, FALSE_PASS_RATE);

	return row->vote == VOTE_PASS && row->scatter_allowance > 0 &&
	       harm.most > harm.allowed - row->scatter_allowance;
}

char *gate_summary(const struct comparison *comparison)
{
	g_autofree char *limit = describe_thresholds(comparison);
	g_autofree char *trade = describe_trade(comparison->rows);
	g_autofree char *advice = NULL;
	int voters = 0, agreeing = 0, noisy = 0;

	FOR_EACH(struct row, row, comparison->rows) {
		voters += row->vote != VOTE_NONE;
		agreeing += row->vote == comparison->vote;
		noisy += !comparison->is_relative && passes_by_scatter(row);
	}
	switch (comparison->vote) {
	case VOTE_PASS:
		if (!voters)
			return g_strdup("Gate: PASS. The compiled code is the baseline's, so "
					"nothing was booted.");
		advice = noisy ? g_strdup_printf(" For %d of them that is the wider spread of the "
						 "baseline's boots.",
						 noisy) :
				 NULL;
		return g_strdup_printf(
			"Gate: PASS. %d of %d gated figures shown no worse than %s.%s", agreeing,
			voters, limit, advice ?: "");
	case VOTE_FAIL:
		return g_strdup_printf("Gate: FAIL. %d of %d gated figures worse by more than %s.",
				       agreeing, voters, limit);
	case VOTE_INCONCLUSIVE:
		if (comparison->unseen)
			return g_strdup_printf("Gate: INCONCLUSIVE: %s.", comparison->unseen);
		advice = comparison->more_rounds ?
				 g_strdup_printf("About %d more round%s would decide",
						 comparison->more_rounds,
						 comparison->more_rounds > 1 ? "s" : "") :
				 g_strdup("A change lies too near its threshold for more rounds to "
					  "decide");
		return g_strdup_printf("Gate: INCONCLUSIVE. %d of %d gated figures neither shown "
				       "worse nor shown no worse than %s. %s%s%s.",
				       agreeing, voters, limit, advice, trade ? "; and " : "",
				       trade ?: "");
	default:
		return g_strdup_printf("Gate: BROKEN: %s.", comparison->broken);
	}
}
