// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/search/candidates.h"

#include <math.h>

#include "model/coverage.h"
#include "runner/plan/machine_spec.h"

#define TRIED_FIRST 16
#define MOST_TRIED_OF_CASE 6
#define DOUBLED_FOR_UNSEEN 4
#define HEAVIEST 2
#define LOSSES 3
#define GAINS 1
#define FIO_CELLS 1
#define PATCHES_FOR_EACH_LOSS 4
/* Of the weight that a patch's lines have at most. Sharing is counted for each operation, so less
 * will do there. */
#define ENOUGH_OF_HEAVIEST 0.5
#define ENOUGH_ON_TWO_CPUS 0.1
/* Two single runs differ by about this without any cause. */
#define LEAST_APPARENT_CHANGE 0.02
/* The same, in a cell that runs no changed line. */
#define LEAST_INDIRECT_CHANGE 0.1
/* These are cheap and steady, so a smaller change in them is worth measuring. */
#define EVERYDAY \
	"lookup-deep|stat|open-close|readdir-large|create-unlink|rename|read-warm-512|read-cold-" \
	"128k|mmap-read-warm|write-warm-4k|append-fsync|direct-(read|write)-4k|direct-read-1m|" \
	"uring-read-batch"

typedef double score(const struct candidate *candidate, const void *data);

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

/* One patch of a series. A small one must not go unweighed beside a large one. */
struct focus {
	const struct watch *watch;
	const char *patch;
};

static bool is_in_focus(const struct focus *focus, guint line)
{
	return streq(((struct watched_line *)focus->watch->lines->pdata[line])->facts->patch,
		     focus->patch);
}

static Strings *patches_with_code(const struct watch *watch)
{
	Strings *patches = strings_new();

	FOR_EACH(struct watched_line, line, watch->lines)
		if (line->parts->len && line->facts->patch)
			strings_add_once(patches, line->facts->patch);
	return patches;
}

/* Adds the best for each patch, unless one that is taken scores @enough of what that does. */
static void take_for_each_patch(Candidates *taken, const Candidates *all, const struct watch *watch,
				score *score_of, double enough)
{
	g_autoptr(Strings) patches = patches_with_code(watch);

	FOR_EACH(char, patch, patches) {
		struct focus focus = { watch, patch };
		struct candidate *best = patches->len > 1 ? best_of(all, taken, score_of, &focus) :
							    NULL;
		double most = 0;

		FOR_EACH(struct candidate, candidate, taken)
			most = fmax(most, score_of(candidate, &focus));
		if (best && most < enough * score_of(best, &focus))
			g_ptr_array_add(taken, best);
	}
}

static double by_share_of_patch(const struct candidate *candidate, const void *data)
{
	const struct focus *focus = data;
	double most = 0;

	for (guint i = 0; is_micro(candidate) && candidate->share && i < focus->watch->lines->len;
	     i++) {
		const struct watched_line *line = focus->watch->lines->pdata[i];

		if (!line->parts->len || !is_in_focus(focus, i))
			continue;
		FOR_EACH(struct part, part, line->parts)
			for (guint k = 0; k < part->sites->len; k++)
				most = fmax(most, candidate_share_of(candidate,
								     g_array_index(part->sites,
										   struct site, k)
									     .function));
	}
	return most;
}

static double by_everyday_siblings(const struct candidate *candidate, const void *all)
{
	int count = 0;

	FOR_EACH(struct candidate, other, (const Candidates *)all)
		count += have_same_case(candidate, other) && is_everyday(other);
	return count;
}

/* On the stack of one of the @hosts. */
static void take_everyday(Candidates *taken, const Candidates *all, const Candidates *hosts)
{
	g_autoptr(Candidates) none = g_ptr_array_new();
	const struct candidate *host = best_of(hosts, none, by_everyday_siblings, all);

	FOR_EACH(struct candidate, candidate, all)
		if (host && have_same_case(host, candidate) && is_everyday(candidate) &&
		    candidate->figures && !candidate->runs[VARIANT_SIDE] &&
		    !g_ptr_array_find(taken, candidate, NULL))
			g_ptr_array_add(taken, candidate);
}

static Candidates *those_in(const Candidates *all, const Candidates *some)
{
	Candidates *found = g_ptr_array_new();

	FOR_EACH(struct candidate, candidate, all)
		if (g_ptr_array_find((Candidates *)some, candidate, NULL))
			g_ptr_array_add(found, candidate);
	return found;
}

Candidates *candidates_to_try_first(const Candidates *all, const struct watch *watch)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(Candidates) hosts = NULL;
	Candidates *taken = g_ptr_array_new();

	take_best(taken, all, TRIED_FIRST / 2, by_share_with_variety, taken);
	FOR_EACH(struct candidate, candidate, taken)
		g_hash_table_foreach(candidate->blocks, add_key, seen);
	for (struct candidate *best;
	     taken->len < 2 * TRIED_FIRST && (best = best_of(all, taken, by_new_blocks, seen));) {
		g_ptr_array_add(taken, best);
		g_hash_table_foreach(best->blocks, add_key, seen);
	}
	take_for_each_patch(taken, all, watch, by_share_of_patch, ENOUGH_OF_HEAVIEST);
	/* They will be asked for if the lines run, and now they need no boot of their own. */
	hosts = those_in(all, taken);
	take_everyday(taken, all, hosts);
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

Strings *candidates_unseen_lines(const Candidates *all, const struct watch *watch)
{
	Strings *places = strings_new();

	FOR_EACH_PART(wanted, line, watch)
	{
		g_autofree char *place = g_strdup_printf("%s:%d", line->facts->file,
							 line->facts->line);

		if (streq(line->facts->state, LINE_NOT_RUN) && !any_runs(all, &wanted, false))
			strings_add_once(places, place);
	}
	return places;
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

/* Of all, without a @focus. */
static double weight_in_focus(const struct candidate *candidate, const struct focus *focus)
{
	double weight = 0;

	for (int side = 0; side < SIDES; side++) {
		for (guint i = 0; candidate->runs[side] && i < candidate->runs[side]->len; i++) {
			const struct line_runs *one = &g_array_index(candidate->runs[side],
								     struct line_runs, i);

			if (!focus || is_in_focus(focus, one->line))
				weight += (double)one->runs / candidate->size;
		}
	}
	return weight;
}

static double weight_of_lines(const struct candidate *candidate)
{
	return weight_in_focus(candidate, NULL);
}

bool candidate_runs_lines(const struct candidate *candidate)
{
	return weight_of_lines(candidate) > 0;
}

static bool can_be_doubled(const struct candidate *candidate)
{
	return candidate->cell->job.runs_in_parallel && is_on_one_cpu(candidate);
}

/* Two CPUs interleave by chance, which evens out only over many runs. */
static double by_weight_if_parallel(const struct candidate *candidate, const void *focus)
{
	double weight = weight_in_focus(candidate, focus);

	return can_be_doubled(candidate) ? weight * weight * candidate->size : 0;
}

static double by_share_if_unseen(const struct candidate *candidate, const void *unseen)
{
	return can_be_doubled(candidate) &&
			       have_name_in_common(candidate->functions, (GHashTable *)unseen) ?
		       candidate->share :
		       0;
}

Candidates *candidates_to_double(const Candidates *all, const struct watch *watch, guint *heaviest)
{
	g_autoptr(GHashTable) unseen = functions_unseen(all, watch, false);
	Candidates *taken = g_ptr_array_new();

	take_best(taken, all, 1, by_weight_if_parallel, NULL);
	take_for_each_patch(taken, all, watch, by_weight_if_parallel, ENOUGH_ON_TWO_CPUS);
	*heaviest = taken->len;
	take_best(taken, all, DOUBLED_FOR_UNSEEN, by_share_if_unseen, unseen);
	return taken;
}

static double by_runs(const struct candidate *candidate, const void *data)
{
	const struct wanted *wanted = data;
	double runs = runs_of(candidate, wanted);

	return runs ? preference_for(candidate) * runs / candidate->size : 0;
}

static double by_weight(const struct candidate *candidate, const void *focus)
{
	return is_micro(candidate) && is_on_one_cpu(candidate) ? weight_in_focus(candidate, focus) :
								 0;
}

Candidates *candidates_for_side_effects(const Candidates *all)
{
	g_autoptr(Candidates) hosts = g_ptr_array_new();
	Candidates *found = g_ptr_array_new();

	FOR_EACH(struct candidate, candidate, all)
		if (candidate_runs_lines(candidate))
			g_ptr_array_add(hosts, candidate);
	take_everyday(found, all, hosts);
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
	return candidate->has_like_course ? apparent(candidate, candidate->loss) : 0;
}

/* Many of these are false, so they must not take the places of the others. */
static double by_loss_against_survey(const struct candidate *candidate, const void *unused)
{
	return candidate->has_like_course ? 0 : apparent(candidate, candidate->loss);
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
	g_autoptr(Strings) patches = patches_with_code(watch);
	int losses = LOSSES + (int)patches->len / PATCHES_FOR_EACH_LOSS;
	bool runs_lines = false;

	FOR_EACH(struct candidate, candidate, all)
		runs_lines |= candidate_runs_lines(candidate);
	take_best(taken, all, 1, by_fault, NULL);
	take_best(taken, all, losses, by_loss, NULL);
	take_best(taken, all, losses, by_loss_against_survey, NULL);
	take_best(taken, all, GAINS, by_gain, NULL);
	take_best(taken, all, MAX(HEAVIEST + 1 - (int)taken->len, 1), by_weight, NULL);
	take_for_each_patch(taken, all, watch, by_weight, ENOUGH_OF_HEAVIEST);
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
