// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Drives the real comparison and gate over made-up runs of the default gate with a known truth, and
 * prints how often they are right, as TAP. docs/method.md has the table.
 */
#include "report/analysis/gate.h"
#include "lib/process.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SEED 1
#define USUAL_GATES 200
#define GATES_ON_A_BASELINE 10
#define ROUNDS 4
#define MAX_ROUNDS 16
#define TIMED_CELLS 16
#define COUNTED_CELLS 4
#define CELLS (TIMED_CELLS + COUNTED_CELLS)

enum { INSNS, LOCKED, MOVES, CHANGED, IPIS, COUNTS };
enum { QUEUE_EACH = TIMED_CELLS, SHARED_QUEUE, REMOTE_COMPLETION, FABRIC_EACH };

static const char *const count_metrics[COUNTS] = { "kernel_insns_per_io", "locked_ops_per_io",
						   "line_moves_per_io", "changed_line_moves_per_io",
						   "ipis_per_io" };

/* A figure strays around its mean. In some boots, the heap makes it jump too. */
struct figure {
	double mean, stray_pct, jump, jump_chance;
};

/* These are as the default gate measured them on Linux 7.3. */
static const double timed_stray_pct[TIMED_CELLS] = { .25, .04, .07, .02, .05, .02, .08, .02,
						     .04, .08, .03, .1,	 .05, .19, .04, .08 };
static const struct figure counts[COUNTED_CELLS][COUNTS] = {
	{ { 5445, .11 }, { 16.8, .06 }, { 1.6, 1.6 }, { 0 }, { .001, 20 } },
	{ { 5487, .1, 100, 1 / 12.0 }, { 18.2, .17 }, { 8, .8, -1, 1 / 6.0 }, { 0 }, { .001, 28 } },
	{ { 46400, .11 }, { 186, .08 }, { 168, .67 }, { 7.1, .27 }, { 2, .13 } },
	{ { 41120, .05 }, { 144, .05 }, { 12.1, 4, -4.4, 1 / 3.0 }, { .025, 47 }, { .002, 15 } },
};

struct scenario {
	const char *name;
	double noise; /* of the timed cells, as a multiple of the usual */
	double loss; /* in the noisiest of those */
	int cell; /* which has these moves more */
	double moves, changed_moves;
	double most_fail, most_pass, least_fail, least_pass; /* in percent */
};

static const struct scenario scenarios[] = {
	{ "no change", 1, 0, 0, 0, 0, 1, 100, 0, 95 },
	{ "no change, twice the noise", 2, 0, 0, 0, 0, 1, 100, 0, 90 },
	{ "one cell exactly 1% worse", 1, 0.01, 0, 0, 0, 100, 8, 0, 0 },
	{ "one cell 2% worse", 1, 0.02, 0, 0, 0, 100, 0, 99, 0 },
	{ "a shared counter in a changed function", 1, 0, FABRIC_EACH, 2, 2, 100, 0, 99, 0 },
	{ "a shared counter in another function, in a steady cell", 1, 0, QUEUE_EACH, 2, 0, 100, 0,
	  99, 0 },
	{ "twice the moves in another function, in the noisiest cell", 1, 0, FABRIC_EACH, 10.6, 0,
	  100, 1, 95, 0 },
	/* This is below what that cell resolves, and is here for the manual to say so. */
	{ "a shared counter in another function, in the noisiest cell", 1, 0, FABRIC_EACH, 2, 0,
	  100, 100, 0, 0 },
};

struct outcomes {
	int votes[VOTE_BROKEN + 1];
	int rounds;
};

static double draw(struct figure figure, GRand *random)
{
	double normal = sqrt(-2 * log(1 - g_rand_double(random))) *
			cos(2 * G_PI * g_rand_double(random));

	return fabs(figure.mean * (1 + figure.stray_pct / 100 * normal)) +
	       (g_rand_double(random) < figure.jump_chance ? figure.jump : 0);
}

/* A baseline has the same samples in each gate that reuses it. */
static void measure(struct run *run, const struct scenario *scenario, int gate, bool is_patched,
		    int cell, int round)
{
	guint32 seed[] = { SEED,       scenario - scenarios,
			   is_patched, is_patched ? gate : gate / GATES_ON_A_BASELINE,
			   cell,       round };
	g_autoptr(GRand) random = g_rand_new_with_seed_array(seed, G_N_ELEMENTS(seed));
	const struct cell_facts *facts = run->setup->cells->pdata[cell];
	struct measurement *measurement = measurement_new("", run->variants->pdata[is_patched],
							  facts->name, round, true);
	double more[COUNTS] = { [MOVES] = scenario->moves, [CHANGED] = scenario->changed_moves };

	g_ptr_array_add(run->measurements, measurement);
	if (cell < TIMED_CELLS) {
		double latency =
			draw((struct figure){ 10, timed_stray_pct[cell] * scenario->noise },
			     random) *
			(is_patched && !cell ? 1 + scenario->loss : 1);

		measurement_add(measurement, "iops", 1e6 / latency, NULL);
		measurement_add(measurement, "lat_mean_us", latency, NULL);
		return;
	}
	for (int count = 0; count < COUNTS; count++)
		measurement_add(measurement, count_metrics[count],
				draw(counts[cell - TIMED_CELLS][count], random) +
					(is_patched && cell == scenario->cell ? more[count] : 0),
				NULL);
}

static struct run *empty_run(Strings *cells)
{
	struct run *run = run_new();

	strings_add_all(run->variants, ARGV("baseline", "patched"));
	run->baseline = g_strdup("baseline");
	text_set(&run->setup->clock, CLOCK_COUNTED);
	run_set_state(run, RUN_FINISHED);
	rules_set_looks(run, gate_count_looks(ROUNDS, MAX_ROUNDS));
	for (int cell = 0; cell < CELLS; cell++) {
		struct cell_facts *facts = cell_facts_new();

		facts->name = g_strdup_printf("%d", cell);
		facts->kind = g_strdup(
			cell_kind_name(cell < TIMED_CELLS ? CELL_TIMED : CELL_SEVERAL_CPUS));
		g_ptr_array_add(run->setup->cells, facts);
		strings_add(cells, "%s", facts->name);
	}
	return run;
}

/* As in a real gate, a cell that is decided gets no more rounds. */
static void simulate_gate(struct outcomes *outcomes, const struct scenario *scenario, int gate)
{
	g_autoptr(Strings) open = strings_new();
	g_autoptr(Run) run = empty_run(open);
	enum vote vote = VOTE_NONE;
	int done = 0;

	for (int wanted = ROUNDS; open->len && done < MAX_ROUNDS;
	     wanted = gate_next_look(done, MAX_ROUNDS)) {
		g_autoptr(Comparison) comparison = NULL;
		g_autoptr(Strings) undecided = NULL;

		for (; done < wanted; done++)
			FOR_EACH(char, cell, open)
				for (int side = 0; side < 2; side++)
					measure(run, scenario, gate, side, atoi(cell), done + 1);
		comparison = comparison_make(run, NULL);
		vote = comparison->vote;
		undecided = gate_open_cells(comparison, "patched");
		for (guint i = open->len; i--;)
			if (!strings_have(undecided, open->pdata[i]))
				strings_remove(open, i);
	}
	outcomes->votes[vote]++;
	outcomes->rounds += done;
}

static bool check(int number, const struct scenario *scenario, int gates)
{
	struct outcomes outcomes = { 0 };
	double fail, pass;
	bool ok;

	for (int gate = 0; gate < gates; gate++)
		simulate_gate(&outcomes, scenario, gate);
	fail = 100.0 * outcomes.votes[VOTE_FAIL] / gates;
	pass = 100.0 * outcomes.votes[VOTE_PASS] / gates;
	ok = !outcomes.votes[VOTE_BROKEN] && fail <= scenario->most_fail &&
	     pass <= scenario->most_pass && fail >= scenario->least_fail &&
	     pass >= scenario->least_pass;
	printf("%s %d - %s: pass %.1f%%, fail %.1f%%, inconclusive %.1f%%, %.1f rounds\n",
	       ok ? "ok" : "not ok", number, scenario->name, pass, fail,
	       100.0 * outcomes.votes[VOTE_INCONCLUSIVE] / gates, (double)outcomes.rounds / gates);
	return ok;
}

/* Its argument is the number of gates in each scenario. */
int main(int argc, char **argv)
{
	const int count = G_N_ELEMENTS(scenarios);
	bool ok = true;

	printf("1..%d\n", count);
	for (int i = 0; i < count; i++)
		ok &= check(i + 1, &scenarios[i], argc > 1 ? atoi(argv[1]) : USUAL_GATES);
	return !ok;
}
