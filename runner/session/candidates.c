// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/session/candidates.h"

#include <math.h>

#include "model/coverage.h"
#include "runner/plan/machine_spec.h"
#include "model/tally.h"

#define TRIED_FIRST 16
#define MOST_TRIED_OF_CASE 6
#define DOUBLED_FOR_UNSEEN 4
#define HEAVIEST 2
#define LOSSES 3
#define GAINS 1
#define FIO_CELLS 1
/* Where the stack has aged in another way, figures differ by about this without any cause. */
#define LEAST_APPARENT_CHANGE 0.02
/* The same, in a cell that runs no changed line. */
#define LEAST_INDIRECT_CHANGE 0.1
/* These are cheap and steady, so a smaller change in them is worth measuring. */
#define EVERYDAY \
	"lookup-deep|stat|open-close|readdir-large|create-unlink|rename|read-warm-512|read-cold-" \
	"128k|mmap-read-warm|write-warm-4k|append-fsync|direct-(read|write)-4k|direct-read-1m|" \
	"uring-read-batch"

typedef double score(const struct candidate *candidate, const void *data);

struct candidate *candidate_new(const struct cell *cell)
{
	struct candidate candidate = { cell, .functions = g_hash_table_new(NULL, NULL),
				       .blocks = g_hash_table_new(NULL, NULL) };

	return g_memdup2(&candidate, sizeof(candidate));
}

void candidate_free(void *pointer)
{
	struct candidate *candidate = pointer;

	json_decref(candidate->figures);
	g_hash_table_unref(candidate->functions);
	g_hash_table_unref(candidate->blocks);
	for (int side = 0; side < SIDES; side++)
		g_clear_pointer(&candidate->runs[side], g_array_unref);
	g_free(candidate->fault);
	g_free(candidate);
}

static double size_of(const struct code_block *blocks, guint count)
{
	double bytes = 0;

	for (guint i = 0; i < count; i++)
		bytes += (double)blocks[i].runs * (blocks[i].last - blocks[i].place + 1);
	return bytes;
}

static void take_side(struct candidate *candidate, const struct watch *watch, enum side_name side,
		      Blocks *blocks)
{
	GHashTableIter walk;
	void *own;

	candidate->runs[side] = watch_runs(watch, side, blocks);
	candidate->size[side] = 1;
	for (g_hash_table_iter_init(&walk, blocks); g_hash_table_iter_next(&walk, NULL, &own);)
		candidate->size[side] += size_of((struct code_block *)((GArray *)own)->data,
						 ((GArray *)own)->len);
}

void candidate_take_baseline(struct candidate *candidate, const struct watch *watch,
			     const struct glimpse *glimpse)
{
	const GArray *functions = watch->functions[BASELINE_SIDE];

	if (glimpse->fault)
		return;
	candidate->figures = json_incref(glimpse->figures);
	candidate->has_warning = glimpse->has_warning;
	take_side(candidate, watch, BASELINE_SIDE, glimpse->blocks);
	for (guint i = 0; i < functions->len; i++) {
		const struct site *function = &g_array_index(functions, struct site, i);
		guint count;
		const struct code_block *blocks = blocks_within(
			glimpse->blocks, function->binary, function->place, function->end, &count);

		if (count)
			g_hash_table_add(candidate->functions, (void *)function->function);
		for (guint k = 0; k < count; k++)
			g_hash_table_add(candidate->blocks, GUINT_TO_POINTER(blocks[k].place));
		candidate->share += size_of(blocks, count) / candidate->size[BASELINE_SIDE];
	}
}

void candidate_take_variant(struct candidate *candidate, const struct watch *watch,
			    const struct glimpse *glimpse)
{
	/* The floors keep a count that is nearly 0 from swinging widely. */
	static const struct {
		const char *metric;
		double worse, floor;
	} figures[] = { { "kernel_insns_per_io", 1, 0 },
			{ "ops_per_s", -1, 0 },
			{ "iops", -1, 0 },
			{ "disk_requests_per_io", 1, 1 },
			{ "disk_bytes_per_io", 1, 4096 },
			{ "disk_flushes_per_io", 1, 1 },
			{ DOORBELLS_METRIC, 1, 1 } };

	take_side(candidate, watch, VARIANT_SIDE, glimpse->blocks);
	if (glimpse->fault || (glimpse->has_warning && !candidate->has_warning))
		candidate->fault = g_strdup(glimpse->fault ?: "the kernel printed a warning");
	for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
		double change = figures[i].worse *
				log((json_get_figure(glimpse->figures, figures[i].metric) +
				     figures[i].floor) /
				    (json_get_figure(candidate->figures, figures[i].metric) +
				     figures[i].floor));

		candidate->loss = fmax(candidate->loss, change);
		candidate->gain = fmax(candidate->gain, -change);
	}
}

static const char *name_of(const struct candidate *candidate)
{
	return ini_value(candidate->cell->job.options, "workload", "name");
}

static bool is_micro(const struct candidate *candidate)
{
	return candidate->cell->job.kind->counts_operations;
}

static bool is_everyday(const struct candidate *candidate)
{
	return is_micro(candidate) && matches(EVERYDAY, name_of(candidate));
}

static bool is_on_one_cpu(const struct candidate *candidate)
{
	return !candidate->cell->machine->shares_clock;
}

/* A microbenchmark on one CPU is the quickest to measure, and the steadiest. */
static double preference_for(const struct candidate *candidate)
{
	return (is_micro(candidate) ? 1 : 1e-3) * (is_on_one_cpu(candidate) ? 1 : 1e-6);
}

/* NULL if none that is not yet @taken scores above 0. */
static struct candidate *best_of(const Candidates *all, const Candidates *taken, score *score_of,
				 const void *data)
{
	struct candidate *best = NULL;
	double most = 0;

	FOR_EACH(struct candidate, candidate, all) {
		double own = candidate->figures ? score_of(candidate, data) : 0;

		if (own > most && !g_ptr_array_find((Candidates *)taken, candidate, NULL)) {
			best = candidate;
			most = own;
		}
	}
	return best;
}

static void take_best(Candidates *taken, const Candidates *all, int count, score *score_of,
		      const void *data)
{
	for (struct candidate *best; count-- > 0 && (best = best_of(all, taken, score_of, data));)
		g_ptr_array_add(taken, best);
}

static double by_new_blocks(const struct candidate *candidate, const void *seen)
{
	GHashTableIter walk;
	double count = 0;
	void *block;

	for (g_hash_table_iter_init(&walk, candidate->blocks);
	     g_hash_table_iter_next(&walk, &block, NULL);)
		count += !g_hash_table_contains((GHashTable *)seen, block);
	return count && is_micro(candidate) ? count + candidate->share : 0;
}

static bool have_same_case(const struct candidate *first, const struct candidate *second)
{
	return streq(cell_keys_value(first->cell->keys, CASE_AXIS),
		     cell_keys_value(second->cell->keys, CASE_AXIS));
}

static double by_share_with_variety(const struct candidate *candidate, const void *taken)
{
	int of_case = 0;

	FOR_EACH(struct candidate, other, (const Candidates *)taken)
		of_case += have_same_case(other, candidate);
	return is_micro(candidate) && of_case < MOST_TRIED_OF_CASE ? candidate->share : 0;
}

static void add_key(void *key, void *value, void *set)
{
	g_hash_table_add(set, key);
}

Candidates *candidates_to_try_first(const Candidates *all)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	Candidates *taken = g_ptr_array_new();

	take_best(taken, all, TRIED_FIRST / 2, by_share_with_variety, taken);
	FOR_EACH(struct candidate, candidate, taken)
		g_hash_table_foreach(candidate->blocks, add_key, seen);
	for (struct candidate *best;
	     taken->len < 2 * TRIED_FIRST && (best = best_of(all, taken, by_new_blocks, seen));) {
		g_ptr_array_add(taken, best);
		g_hash_table_foreach(best->blocks, add_key, seen);
	}
	return taken;
}

/* One part of one line. */
struct wanted {
	enum side_name side;
	guint line, part;
};

static double runs_of(const struct candidate *candidate, const struct wanted *wanted)
{
	const GArray *runs = candidate->runs[wanted->side];

	for (guint i = 0; runs && i < runs->len; i++) {
		const struct line_runs *one = &g_array_index(runs, struct line_runs, i);

		if (one->line == wanted->line && one->part == wanted->part)
			return (double)one->runs;
	}
	return 0;
}

static bool any_runs(const Candidates *candidates, const struct wanted *wanted, bool needs_plain_io)
{
	FOR_EACH(struct candidate, candidate, candidates)
		if (runs_of(candidate, wanted) && !(needs_plain_io && candidate->cell->job.sets_up))
			return true;
	return false;
}

#define FOR_EACH_PART(wanted, watched, watch) \
	for (struct wanted wanted = { 0 }; wanted.line < (watch)->lines->len; \
	     wanted.line++, wanted.part = 0) \
		for (const struct watched_line *watched = (watch)->lines->pdata[wanted.line]; \
		     wanted.side = side_of_line(watched), wanted.part < watched->parts->len; \
		     wanted.part++)

/* The names of the functions in which they lie. */
static GHashTable *functions_unseen(const Candidates *all, const struct watch *watch,
				    bool only_added)
{
	GHashTable *names = g_hash_table_new(NULL, NULL);

	FOR_EACH_PART(wanted, line, watch)
	{
		const GArray *sites = ((struct part *)line->parts->pdata[wanted.part])->sites;

		if (streq(line->facts->state, LINE_COLD) ||
		    (only_added && wanted.side == BASELINE_SIDE) || any_runs(all, &wanted, false))
			continue;
		for (guint i = 0; i < sites->len; i++)
			g_hash_table_add(names,
					 (void *)g_array_index(sites, struct site, i).function);
	}
	return names;
}

bool candidates_leave_lines_unseen(const Candidates *all, const struct watch *watch)
{
	g_autoptr(GHashTable) unseen = functions_unseen(all, watch, true);

	return g_hash_table_size(unseen);
}

static bool have_name_in_common(GHashTable *first, GHashTable *second)
{
	GHashTableIter walk;
	void *name;

	for (g_hash_table_iter_init(&walk, first); g_hash_table_iter_next(&walk, &name, NULL);)
		if (g_hash_table_contains(second, name))
			return true;
	return false;
}

/* Equal for two that took the same ways through the changed functions on the baseline. */
static void *ways_of(const struct candidate *candidate)
{
	GHashTableIter walk;
	gsize sum = 0;
	void *block;

	for (g_hash_table_iter_init(&walk, candidate->blocks);
	     g_hash_table_iter_next(&walk, &block, NULL);)
		sum += GPOINTER_TO_SIZE(block) * GPOINTER_TO_SIZE(block);
	return GSIZE_TO_POINTER(sum);
}

/*
 * A new condition is most often about the operation, so each kind of those comes once. One comes
 * again only for a stack that is new, or for other ways through the code.
 */
Candidates *candidates_for_unseen(const Candidates *all, const struct watch *watch)
{
	g_autoptr(GHashTable) unseen = functions_unseen(all, watch, true);
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) cases = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) ways = g_hash_table_new(NULL, NULL);
	g_autoptr(Candidates) repeats = g_ptr_array_new();
	bool has_new_callers = have_name_in_common(unseen, watch->newly_called);
	Candidates *found = g_ptr_array_new();

	FOR_EACH(struct candidate, candidate, all) {
		const char *name = name_of(candidate);
		const char *stack = cell_keys_value(candidate->cell->keys, CASE_AXIS) ?: "";
		bool is_new = false;

		if (!g_hash_table_size(unseen) || !candidate->figures ||
		    candidate->runs[VARIANT_SIDE])
			continue;
		if (!watch->changes_data && !have_name_in_common(candidate->functions, unseen) &&
		    !(has_new_callers && candidate->share))
			continue;
		is_new |= g_hash_table_add(cases, (void *)stack);
		is_new |= g_hash_table_add(ways, ways_of(candidate));
		if (name && g_hash_table_add(names, (void *)name))
			g_ptr_array_add(found, candidate);
		else if (is_new)
			g_ptr_array_add(repeats, candidate);
	}
	g_ptr_array_extend(found, repeats, NULL, NULL);
	return found;
}

bool candidates_show_set_up_line(const Candidates *all, const struct watch *watch)
{
	FOR_EACH_PART(wanted, line, watch)
	if (!line->is_error_path && (line->is_for_start_or_end || (any_runs(all, &wanted, false) &&
								   !any_runs(all, &wanted, true))))
		return true;
	return false;
}

static double weight_of_lines(const struct candidate *candidate)
{
	double weight = 0;

	for (int side = 0; side < SIDES; side++)
		for (guint i = 0; candidate->runs[side] && i < candidate->runs[side]->len; i++)
			weight += (double)g_array_index(candidate->runs[side], struct line_runs, i)
					  .runs /
				  candidate->size[side];
	return weight;
}

bool candidate_runs_lines(const struct candidate *candidate)
{
	return weight_of_lines(candidate) > 0;
}

static bool can_be_doubled(const struct candidate *candidate)
{
	return candidate->cell->job.runs_in_parallel && is_on_one_cpu(candidate);
}

static double runs_of_lines(const struct candidate *candidate)
{
	return weight_of_lines(candidate) * candidate->size[BASELINE_SIDE];
}

/* Two CPUs interleave by chance, which evens out only over many runs. */
static double by_weight_if_parallel(const struct candidate *candidate, const void *unused)
{
	return can_be_doubled(candidate) ? weight_of_lines(candidate) * runs_of_lines(candidate) :
					   0;
}

static double by_share_if_unseen(const struct candidate *candidate, const void *unseen)
{
	return can_be_doubled(candidate) &&
			       have_name_in_common(candidate->functions, (GHashTable *)unseen) ?
		       candidate->share :
		       0;
}

Candidates *candidates_to_double(const Candidates *all, const struct watch *watch)
{
	g_autoptr(GHashTable) unseen = functions_unseen(all, watch, false);
	Candidates *taken = g_ptr_array_new();

	take_best(taken, all, 1, by_weight_if_parallel, NULL);
	take_best(taken, all, DOUBLED_FOR_UNSEEN, by_share_if_unseen, unseen);
	return taken;
}

static double by_runs(const struct candidate *candidate, const void *data)
{
	const struct wanted *wanted = data;
	double runs = runs_of(candidate, wanted);

	return runs ? preference_for(candidate) * runs / candidate->size[wanted->side] : 0;
}

static double by_weight(const struct candidate *candidate, const void *unused)
{
	return is_micro(candidate) && is_on_one_cpu(candidate) ? weight_of_lines(candidate) : 0;
}

static double by_everyday_siblings(const struct candidate *candidate, const void *all)
{
	int count = 0;

	if (!candidate_runs_lines(candidate))
		return 0;
	FOR_EACH(struct candidate, other, (const Candidates *)all)
		count += have_same_case(candidate, other) && is_everyday(other);
	return count;
}

Candidates *candidates_for_side_effects(const Candidates *all)
{
	Candidates *found = g_ptr_array_new();
	const struct candidate *host = best_of(all, found, by_everyday_siblings, all);

	FOR_EACH(struct candidate, candidate, all)
		if (host && have_same_case(host, candidate) && is_everyday(candidate) &&
		    candidate->figures && !candidate->runs[VARIANT_SIDE])
			g_ptr_array_add(found, candidate);
	return found;
}

static double apparent(const struct candidate *candidate, double change)
{
	return is_on_one_cpu(candidate) &&
			       change > (weight_of_lines(candidate) || is_everyday(candidate) ?
						 LEAST_APPARENT_CHANGE :
						 LEAST_INDIRECT_CHANGE) ?
		       change :
		       0;
}

static double by_loss(const struct candidate *candidate, const void *unused)
{
	return apparent(candidate, candidate->loss);
}

static double by_gain(const struct candidate *candidate, const void *unused)
{
	return apparent(candidate, candidate->gain);
}

static double by_share_of_micro(const struct candidate *candidate, const void *unused)
{
	return is_micro(candidate) && is_on_one_cpu(candidate) ? candidate->share : 0;
}

static double by_fault(const struct candidate *candidate, const void *unused)
{
	return candidate->fault != NULL;
}

static double by_share_of_fio(const struct candidate *candidate, const void *wants_one_cpu)
{
	return !is_micro(candidate) && is_on_one_cpu(candidate) == !!wants_one_cpu ?
		       candidate->share :
		       0;
}

void candidates_choose(const Candidates *all, const struct watch *watch, bool wants_fio_on_two_cpus,
		       Strings *chosen)
{
	g_autoptr(Candidates) taken = g_ptr_array_new();
	bool runs_lines = false;

	FOR_EACH(struct candidate, candidate, all)
		runs_lines |= candidate_runs_lines(candidate);
	take_best(taken, all, 1, by_fault, NULL);
	take_best(taken, all, LOSSES, by_loss, NULL);
	take_best(taken, all, GAINS, by_gain, NULL);
	take_best(taken, all, MAX(HEAVIEST + 1 - (int)taken->len, 1), by_weight, NULL);
	FOR_EACH_PART(wanted, line, watch)
	if (!any_runs(taken, &wanted, false))
		take_best(taken, all, 1, by_runs, &wanted);
	/* Lines that never run can still change the code around them, but they share nothing. */
	if (!runs_lines)
		take_best(taken, all, 1, by_share_of_micro, NULL);
	take_best(taken, all, FIO_CELLS, by_share_of_fio, all);
	if (wants_fio_on_two_cpus && runs_lines)
		take_best(taken, all, FIO_CELLS, by_share_of_fio, NULL);
	FOR_EACH(struct candidate, candidate, taken)
		strings_add_once(chosen, candidate->cell->name);
}
