// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/session/reuse.h"

#include "model/paths.h"

static void add_ini(GChecksum *hash, const Ini *ini)
{
	/* These say how often a cell is measured, and what is made of it. */
	FOR_EACH(struct ini_entry, entry, ini) {
		if (matches("experiment|gate", entry->section))
			continue;
		hash_add(hash, entry->section);
		hash_add(hash, entry->key);
		hash_add(hash, entry->raw);
	}
}

/* All cells count, since each is measured in the boot that the ones before it have used. */
static char *key_of_conditions(const struct session *session)
{
	const struct plan *plan = session->plan;
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *program = cached_file_hash("/proc/self/exe", NULL);

	if (!program || !plan->machine->is_reproducible || !session->machine->tools_identity)
		return NULL;
	hash_add(hash, program);
	hash_add(hash, session->machine->tools_identity);
	hash_add(hash, session->request->no_verify ? "no-verify" : "");
	add_ini(hash, plan->machine->ini);
	add_ini(hash, plan->settings);
	add_ini(hash, plan->overrides);
	FOR_EACH(struct cell, cell, plan->cells) {
		if (cell->device.completes_in_host_time)
			return NULL;
		add_ini(hash, cell->settings);
	}
	FOR_EACH(struct cell_facts, cell, session->run->setup->cells) {
		g_autofree char *text = record_to_text(cell, JSON_SORT_KEYS);

		hash_add(hash, text);
	}
	return hash_finish(hash);
}

void reuse_note_contents(struct session *session)
{
	g_autofree char *conditions = key_of_conditions(session);

	FOR_EACH(struct variant, variant, session->plan->variants) {
		struct variant_facts *facts = setup_find_variant(session->run->setup,
								 variant->name);
		g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
		g_autofree char *key = NULL;

		hash_add(hash, conditions);
		hash_add(hash, facts->kernel ? facts->kernel->identity : NULL);
		add_ini(hash, variant->settings);
		key = hash_finish(hash);
		/* A run that goes on with other tools holds two kinds of round. */
		if (!session->run->measurements->len && conditions)
			text_set(&facts->content_key, key);
		else if (!streq(facts->content_key, key))
			text_set(&facts->content_key, NULL);
	}
}

/*
 * Not where the baseline is held against itself, or rounds are numbered on, or a boot has fewer
 * cells than the earlier ones had.
 */
static bool may_reuse(const struct session *session)
{
	const struct request *request = session->request;

	return !request->no_reuse && !request->profile && !request->after_round &&
	       !session->plan->measures_noise && !session->plan->shards &&
	       !session->bench.decided_cells->len;
}

static const char *variant_with_key(const struct run *run, const char *key)
{
	if (!streq(run->state, RUN_FINISHED) || run->setup->extended || run->setup->shards)
		return NULL;
	FOR_EACH(struct variant_facts, variant, run->setup->variants)
		if (streq(variant->content_key, key))
			return variant->name;
	return NULL;
}

static guint count_in_round(const struct run *run, const char *variant, int round)
{
	guint count = 0;

	FOR_EACH(struct measurement, measurement, run->measurements)
		count += measurement->round == round && streq(measurement->variant, variant);
	return count;
}

/* What it says of changed code was said of another comparison. */
static bool make_own(struct session *session, struct measurement *measurement, GError **error)
{
	const struct variant *baseline = session->plan->variants->pdata[0];
	Observations *observations = measurement->observations;

	if (!db_load_evidence(session->db, measurement, error))
		return false;
	text_set(&measurement->variant, baseline->name);
	text_set(&measurement->machine, session->plan->machine_label);
	for (guint i = observations->len; i--;)
		if (matches(SUBJECT_REACHED "|" SUBJECT_CHANGED_MODULE,
			    ((struct observation *)observations->pdata[i])->subject))
			g_ptr_array_remove_index(observations, i);
	bench_recall_environment(&session->bench, baseline, measurement);
	return true;
}

struct taking {
	struct session *session;
	struct variant_facts *baseline;
	Measurements *taken;
	GHashTable *rounds; /* the set of those that are still wanted */
};

static bool take_from(struct taking *taking, const struct run *listed, const char *variant,
		      GError **error)
{
	struct session *session = taking->session;
	g_autoptr(Run) earlier = db_load_run(session->db, listed->id, error);
	g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, listed->id);
	g_autoptr(GHashTable) whole = g_hash_table_new(NULL, NULL);

	if (!earlier)
		return false;
	FOR_EACH(struct measurement, measurement, earlier->measurements) {
		void *round = GINT_TO_POINTER(measurement->round);

		if (!g_hash_table_contains(taking->rounds, round) ||
		    count_in_round(earlier, variant, measurement->round) !=
			    session->plan->cells->len)
			continue;
		g_hash_table_remove(taking->rounds, round);
		g_hash_table_add(whole, round);
		/* Not a sum: a run that is resumed may have counted this round already. */
		taking->baseline->reused_rounds = MAX(taking->baseline->reused_rounds,
						      measurement->round);
		strings_add_once(taking->baseline->reused_from, number);
	}
	for (guint i = 0; i < earlier->measurements->len;) {
		struct measurement *measurement = earlier->measurements->pdata[i];

		if (!streq(measurement->variant, variant) ||
		    !g_hash_table_contains(whole, GINT_TO_POINTER(measurement->round))) {
			i++;
			continue;
		}
		g_ptr_array_add(taking->taken, g_ptr_array_steal_index(earlier->measurements, i));
		if (!make_own(session, measurement, error))
			return false;
	}
	return true;
}

Measurements *reuse_baseline(struct session *session, int first, int last, GError **error)
{
	const struct variant *baseline = session->plan->variants->pdata[0];
	g_autoptr(Measurements) taken = g_ptr_array_new_with_free_func(measurement_free);
	g_autoptr(GHashTable) rounds = g_hash_table_new(NULL, NULL);
	struct taking taking = { session, setup_find_variant(session->run->setup, baseline->name),
				 taken, rounds };
	g_autoptr(Runs) runs = NULL;

	if (!may_reuse(session) || !taking.baseline->content_key)
		return g_steal_pointer(&taken);
	runs = db_list_runs(session->db, error);
	if (!runs)
		return NULL;
	for (int round = first; round <= last; round++)
		if (!count_in_round(session->run, baseline->name, round))
			g_hash_table_add(rounds, GINT_TO_POINTER(round));
	/* Oldest first, so that the run that is named is the one that measured them. */
	FOR_EACH(struct run, run, runs) {
		const char *variant = variant_with_key(run, taking.baseline->content_key);

		if (variant && g_hash_table_size(rounds) && run->id != session->run->id &&
		    !take_from(&taking, run, variant, error))
			return NULL;
	}
	return g_steal_pointer(&taken);
}
