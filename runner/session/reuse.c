// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/session/reuse.h"

#include "model/identity.h"
#include "runner/bench/course.h"
#include "runner/bench/kernel_warnings.h"

struct taking {
	struct session *session;
	struct variant_facts *baseline;
	int first, last;
	GHashTable *present; /* a key for each cell and round that the baseline has */
	Measurements *taken;
};

/* Not where the baseline is held against itself, or rounds are numbered on. */
static bool may_reuse(const struct session *session)
{
	const struct request *request = session->request;

	return session->plan->machine->counts_instructions && !request->no_reuse &&
	       !request->profile && !request->after_round && !session->plan->measures_noise &&
	       !session->plan->shards;
}

static const char *variant_like_baseline(const struct taking *taking, const struct run *run)
{
	const struct run *own = taking->session->run;

	if (run->id == own->id || !streq(run->state, RUN_FINISHED) || run->setup->extended ||
	    run->setup->shards ||
	    !conditions_agree(run->setup->conditions, own->setup->conditions, POOL_AS_ONE))
		return NULL;
	FOR_EACH(struct variant_facts, variant, run->setup->variants)
		if (conditions_agree(variant->conditions, taking->baseline->conditions,
				     POOL_AS_ONE))
			return variant->name;
	return NULL;
}

static bool is_new(GHashTable *present, const char *cell, int round)
{
	return g_hash_table_add(present, g_strdup_printf("%d %s", round, cell));
}

/* What it says of changed code was said of another comparison. */
static bool make_own(struct taking *taking, struct measurement *measurement, const char *cell,
		     gint64 run_id, GError **error)
{
	struct session *session = taking->session;
	g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, run_id);
	Observations *observations = measurement->observations;

	if (!db_load_evidence(session->db, measurement, error))
		return false;
	text_set(&measurement->variant, taking->baseline->name);
	text_set(&measurement->cell, cell);
	for (guint i = observations->len; i--;)
		if (g_strv_contains(ARGV(SUBJECT_REACHED, SUBJECT_LINES, SUBJECT_CHANGED_MODULE,
					 SUBJECT_REUSED),
				    ((struct observation *)observations->pdata[i])->subject))
			g_ptr_array_remove_index(observations, i);
	measurement_observe(measurement, SUBJECT_REUSED, NULL, number);
	bench_recall_environment(&session->bench, session->plan->variants->pdata[0], measurement);
	/* Not a sum: a run that is resumed may have counted this round already. */
	taking->baseline->reused_rounds = MAX(taking->baseline->reused_rounds, measurement->round);
	strings_add_once(taking->baseline->reused_cells, cell);
	strings_add_once(taking->baseline->reused_from, number);
	return true;
}

/* The name of each of its cells that is one of ours, to the name that it has here. */
static GHashTable *match_cells(const struct session *session, const struct setup *earlier)
{
	GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);

	FOR_EACH(struct cell, cell, session->plan->cells) {
		const struct cell_facts *own = setup_find_cell(session->run->setup, cell->name);

		if (bench_is_decided(&session->bench, session->run->baseline, cell->name))
			continue;
		FOR_EACH(struct cell_facts, other, earlier->cells) {
			if (other->conditions->len != own->conditions->len ||
			    !conditions_agree(other->conditions, own->conditions, POOL_AS_ONE) ||
			    g_hash_table_contains(names, other->name))
				continue;
			g_hash_table_insert(names, other->name, cell->name);
			break;
		}
	}
	return names;
}

/* Whether the boot that gave @measurement went through the cells that ours would, up to its own. */
static bool had_our_course(const struct session *session, const struct run *earlier,
			   const struct measurement *measurement, GHashTable *our_names)
{
	const struct cell_facts *theirs = setup_find_cell(earlier->setup, measurement->cell);
	const char *name = g_hash_table_lookup(our_names, measurement->cell);
	g_autoptr(GHashTable) of_round = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(Cells) ours = NULL;
	guint next = 0;

	FOR_EACH(struct cell, cell, session->plan->cells)
		if (streq(cell->name, name) && cell_feels_earlier_ones(cell))
			ours = course_open_cells(&session->bench, cell->machine);
	if (!ours)
		return true;
	FOR_EACH(struct measurement, other, earlier->measurements)
		if (other->round == measurement->round)
			g_hash_table_add(of_round, other->cell);
	FOR_EACH(struct cell_facts, cell, earlier->setup->cells) {
		if (cell->cpus != theirs->cpus || !g_hash_table_contains(of_round, cell->name))
			continue;
		if (!streq(g_hash_table_lookup(our_names, cell->name),
			   ((struct cell *)ours->pdata[next++])->name))
			return false;
		if (cell == theirs)
			break;
	}
	return true;
}

/* A warning in a boot's clean-up is kept with its last cell. Without that cell, a patch would be
 * blamed for it. */
static bool would_lose_warning(const struct session *session, const struct run *earlier,
			       const char *variant, GHashTable *our_names)
{
	FOR_EACH(struct measurement, measurement, earlier->measurements)
		if (streq(measurement->variant, variant) && has_kernel_warning(measurement) &&
		    !(g_hash_table_contains(our_names, measurement->cell) &&
		      had_our_course(session, earlier, measurement, our_names)))
			return true;
	return false;
}

static bool take_from(struct taking *taking, const struct run *listed, const char *variant,
		      GError **error)
{
	g_autoptr(GHashTable) cells = match_cells(taking->session, listed->setup);
	g_autoptr(Measurements) fitting = g_ptr_array_new();
	g_autoptr(Run) earlier = NULL;

	if (!g_hash_table_size(cells))
		return true;
	earlier = db_load_run(taking->session->db, listed->id, error);
	if (!earlier)
		return false;
	if (would_lose_warning(taking->session, earlier, variant, cells))
		return true;
	FOR_EACH(struct measurement, measurement, earlier->measurements) {
		const char *cell = g_hash_table_lookup(cells, measurement->cell);

		if (cell && streq(measurement->variant, variant) &&
		    measurement->round >= taking->first && measurement->round <= taking->last &&
		    had_our_course(taking->session, earlier, measurement, cells) &&
		    is_new(taking->present, cell, measurement->round))
			g_ptr_array_add(fitting, measurement);
	}
	FOR_EACH(struct measurement, measurement, fitting) {
		guint index = 0;

		g_ptr_array_find(earlier->measurements, measurement, &index);
		g_ptr_array_add(taking->taken,
				g_ptr_array_steal_index(earlier->measurements, index));
		if (!make_own(taking, measurement, g_hash_table_lookup(cells, measurement->cell),
			      listed->id, error))
			return false;
	}
	return true;
}

Measurements *reuse_baseline(struct session *session, int first, int last, GError **error)
{
	const struct run *own = session->run;
	g_autoptr(Measurements) taken = g_ptr_array_new_with_free_func(measurement_free);
	g_autoptr(GHashTable) present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      NULL);
	struct taking taking = { session, setup_find_variant(own->setup, own->baseline),
				 first,	  last,
				 present, taken };
	g_autoptr(Runs) runs = NULL;

	if (!may_reuse(session))
		return g_steal_pointer(&taken);
	runs = db_list_runs(session->db, error);
	if (!runs)
		return NULL;
	FOR_EACH(struct measurement, measurement, own->measurements)
		if (streq(measurement->variant, own->baseline))
			is_new(present, measurement->cell, measurement->round);
	/* Oldest first, so that the run that is named is the one that measured them. */
	FOR_EACH(struct run, run, runs) {
		const char *variant = variant_like_baseline(&taking, run);

		if (variant && !take_from(&taking, run, variant, error))
			return NULL;
	}
	return g_steal_pointer(&taken);
}
