// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/stored/merge.h"

#include "db/db.h"
#include "model/identity.h"
#include "report/analysis/across.h"

DEFINE_LIST(Databases, struct db)

/* The runs of the database that is merged into, without their measurements. */
struct known_runs {
	Runs *all; /* a run that has changed is there again */
	GHashTable *by_uid; /* of each of their parts */
	Runs *lacking_shards;
};

static void known_runs_clear(struct known_runs *known)
{
	g_hash_table_unref(known->by_uid);
	g_ptr_array_unref(known->lacking_shards);
	g_ptr_array_unref(known->all);
}

typedef struct known_runs KnownRuns;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(KnownRuns, known_runs_clear)

/* A run from before there were parts gets a uid from all that it says of itself. */
static void add_missing_part(struct run *to, const struct run *run)
{
	g_autofree char *setup = record_to_text(run->setup, JSON_SORT_KEYS);
	g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT " %s %s", run->id, run->started,
						setup);
	g_autofree char *uid = hash_of_text(text);

	setup_add_part(to->setup, uid);
}

/* Until it is merged, a run of one part has that part's state and machine itself. */
static void complete_parts(struct run *run)
{
	struct setup *setup = run->setup;
	struct run_part *only;

	if (!setup->parts->len)
		add_missing_part(run, run);
	if (setup->parts->len > 1 || setup->merged)
		return;
	only = setup->parts->pdata[0];
	text_set(&only->state, run->state);
	record_free(only->environment);
	only->environment = record_copy(setup->environment);
}

static struct run_part *find_part(const struct run *run, const char *uid)
{
	FOR_EACH(struct run_part, part, run->setup->parts)
		if (streq(part->uid, uid))
			return part;
	return NULL;
}

static bool share_a_shard(const struct setup *a, const struct setup *b)
{
	FOR_EACH(struct run_part, first, a->parts)
		FOR_EACH(struct run_part, second, b->parts)
			if (first->shard == second->shard)
				return true;
	return false;
}

static bool have_same_names(const struct setup *a, const struct setup *b)
{
	FOR_EACH(struct variant_facts, variant, a->variants)
		if (!setup_find_variant(b, variant->name))
			return false;
	return a->variants->len == b->variants->len;
}

/* Those of a machine that is the same everywhere go under one name. */
static bool are_pooled(const struct setup *a, const struct setup *b)
{
	return streq(((struct run_part *)a->parts->pdata[0])->machine,
		     ((struct run_part *)b->parts->pdata[0])->machine);
}

static Strings *differences_of_shards(const struct setup *a, const struct setup *b)
{
	Strings *differences;

	if (setup_has_identity(a) && setup_has_identity(b))
		return identity_differences(a, b,
					    are_pooled(a, b) ? POOL_SHARDS : POOL_SIDE_BY_SIDE);
	differences = setups_differences(a, b);
	FOR_EACH(struct variant_facts, variant, a->variants)
		if (!streq(variant->identity, setup_find_variant(b, variant->name)->identity))
			strings_add(differences, "%s's patches or settings", variant->name);
	return differences;
}

static bool have_same_rules(const struct setup *a, const struct setup *b)
{
	g_autoptr(json_t) first = a->gate ? record_to_json(a->gate) : json_null();
	g_autoptr(json_t) second = b->gate ? record_to_json(b->gate) : json_null();

	return json_equal(first, second);
}

/* Sets @obstacle where they seem to be, and were measured differently. */
static bool are_shards_of_one_run(const struct run *run, const struct setup *incoming,
				  char **obstacle)
{
	const struct setup *known = run->setup;
	g_autoptr(Strings) differences = NULL;

	if (!known->shards || known->shards != incoming->shards ||
	    !streq(known->label, incoming->label) ||
	    !streq(known->experiment, incoming->experiment) || !have_same_names(known, incoming) ||
	    share_a_shard(known, incoming))
		return false;
	differences = differences_of_shards(known, incoming);
	if (!have_same_rules(known, incoming))
		strings_add(differences, "the gate's rules");
	if (differences->len && !*obstacle)
		*obstacle = g_strdup_printf("it is no shard of run %" G_GINT64_FORMAT
					    ", since they differ in %s",
					    run->id, strings_vector(differences)[0]);
	return !differences->len;
}

static void known_runs_add(struct known_runs *known, const struct run *run)
{
	struct run *copy = run_new();

	copy->id = run->id;
	record_free(copy->setup);
	copy->setup = record_copy(run->setup);
	if (!copy->setup->parts->len)
		add_missing_part(copy, run);
	g_ptr_array_add(known->all, copy);
	FOR_EACH(struct run_part, part, copy->setup->parts) {
		const struct run *earlier = g_hash_table_lookup(known->by_uid, part->uid ?: "");

		if (!earlier || earlier->id == copy->id)
			g_hash_table_insert(known->by_uid, part->uid ?: "", copy);
	}
	for (guint i = known->lacking_shards->len; i--;)
		if (((const struct run *)known->lacking_shards->pdata[i])->id == copy->id)
			g_ptr_array_remove_index(known->lacking_shards, i);
	if (setup_missing_shards(copy->setup))
		g_ptr_array_add(known->lacking_shards, copy);
}

/* The id of the run that @incoming is, or is a further shard of; 0 if there is none. */
static gint64 find_counterpart(const struct known_runs *known, const struct run *incoming,
			       bool may_join, char **remark)
{
	gint64 id = 0;

	FOR_EACH(struct run_part, part, incoming->setup->parts) {
		const struct run *run = g_hash_table_lookup(known->by_uid, part->uid ?: "");

		if (run)
			return run->id;
	}
	FOR_EACH(struct run, run, known->lacking_shards)
		if (may_join && are_shards_of_one_run(run, incoming->setup, remark))
			id = MAX(id, run->id);
	if (id)
		g_clear_pointer(remark, g_free);
	return id;
}

static void take_part(struct run *run, const struct run_part *part, bool is_further)
{
	struct run_part *known = find_part(run, part->uid);

	if (!known) {
		g_ptr_array_add(run->setup->parts, record_copy(part));
	} else if (run->setup->shards ? !streq(known->state, RUN_FINISHED) : is_further) {
		text_set(&known->state, part->state);
		record_free(known->environment);
		known->environment = record_copy(part->environment);
	}
}

/* A run whose shards are not all there is unfinished, so that no gate passes on a part of it. */
static void join_parts(struct run *run, const struct run *incoming, bool is_further)
{
	struct setup *setup = run->setup;

	complete_parts(run);
	FOR_EACH(struct run_part, part, incoming->setup->parts)
		take_part(run, part, is_further);
	FOR_EACH(char, name, incoming->variants)
		strings_add_once(run->variants, name);
	run_set_state(run, RUN_FINISHED);
	FOR_EACH(struct run_part, part, setup->parts)
		if (!streq(part->state, RUN_FINISHED))
			run_set_state(run, part->state ?: RUN_UNFINISHED);
	if (!setup->shards)
		return;
	setup->merged = true;
	g_clear_pointer(&setup->request, record_free);
	g_clear_pointer(&setup->stopped, g_free);
	if ((int)setup->parts->len < setup->shards) {
		setup->stopped = g_strdup_printf("only %u of its %d shards are here",
						 setup->parts->len, setup->shards);
		run_set_state(run, RUN_UNFINISHED);
	}
}

/* A label that only our copy has stays. */
static void take_setup(struct run *run, const struct run *incoming)
{
	struct setup *setup = record_copy(incoming->setup);

	if (!setup->label)
		setup->label = g_steal_pointer(&run->setup->label);
	record_free(run->setup);
	run->setup = setup;
}

/* Of two copies of a run that agree, it is the one that has been resumed or extended since. */
static bool is_further_on(const struct run *copy, const struct run *other)
{
	if (copy->measurements->len != other->measurements->len)
		return copy->measurements->len > other->measurements->len;
	if (copy->variants->len != other->variants->len)
		return copy->variants->len > other->variants->len;
	return streq(other->state, RUN_UNFINISHED);
}

static struct run *new_counterpart(const struct run *incoming)
{
	struct run *run = run_new();

	run->started = g_strdup(incoming->started);
	run->baseline = g_strdup(incoming->baseline);
	run_set_state(run, incoming->state);
	take_setup(run, incoming);
	return run;
}

/* The same copy gets the same mark each time that it is merged. */
static void set_apart(struct run *incoming, const char *divergence)
{
	FOR_EACH(struct run_part, part, incoming->setup->parts) {
		g_autofree char *text = g_strconcat(part->uid ?: "", divergence, NULL);

		g_free(part->uid);
		part->uid = hash_of_text(text);
	}
}

/* The run in @db that is to take in @incoming: one that is there, or a new one. */
static struct run *load_counterpart(struct db *db, const struct known_runs *known,
				    struct db *source, struct run *incoming, bool may_join,
				    char **remark, GError **error)
{
	gint64 id = find_counterpart(known, incoming, may_join, remark);
	g_autoptr(Run) run = id ? db_load_run(db, id, error) : NULL;
	g_autofree char *divergence = NULL;

	if (!id)
		return new_counterpart(incoming);
	if (!run || !db_find_divergence(db, run, source, incoming, &divergence, error))
		return NULL;
	if (!divergence)
		return g_steal_pointer(&run);
	g_free(*remark);
	*remark = g_strdup_printf(
		"it began as run %" G_GINT64_FORMAT ", and the two copies went on differently", id);
	set_apart(incoming, divergence);
	return load_counterpart(db, known, source, incoming, false, remark, error);
}

static bool merge_run(struct db *db, struct known_runs *known, struct db *source, const char *path,
		      gint64 id, struct progress *progress, GError **error)
{
	g_autoptr(Run) incoming = db_load_run(source, id, error);
	g_autoptr(Run) run = NULL;
	g_autofree char *remark = NULL;
	bool is_further;
	int count = 0;

	if (!incoming)
		return false;
	complete_parts(incoming);
	run = load_counterpart(db, known, source, incoming, true, &remark, error);
	if (!run)
		return false;
	is_further = run->id && is_further_on(incoming, run);
	if (is_further && !run->setup->shards) {
		take_setup(run, incoming);
		run_set_state(run, incoming->state);
	}
	join_parts(run, incoming, is_further);
	if (!db_copy_run(db, run, source, incoming, &count, error))
		return false;
	known_runs_add(known, run);
	if (count)
		progress_note(progress,
			      "%s: run %" G_GINT64_FORMAT " is run %" G_GINT64_FORMAT
			      " here; %d measurements added%s%s",
			      path, id, run->id, count, remark ? "; " : "", remark ?: "");
	return true;
}

bool merge_databases(const char *db_path, const char *const *paths, struct progress *progress,
		     GError **error)
{
	g_autoptr(Databases) sources = g_ptr_array_new_with_free_func((GDestroyNotify)db_close);
	g_auto(KnownRuns) known = { g_ptr_array_new_with_free_func(run_free),
				    g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new() };
	g_autoptr(Runs) present = NULL;
	g_autoptr(Db) db = NULL;

	for (const char *const *path = paths; *path; path++) {
		struct db *source = db_open(*path, false, error);

		if (!source)
			return false;
		g_ptr_array_add(sources, source);
	}
	db = db_open(db_path, true, error);
	if (db)
		present = db_list_runs(db, error);
	if (!present)
		return false;
	FOR_EACH(struct run, run, present)
		known_runs_add(&known, run);
	for (guint i = 0; i < sources->len; i++) {
		g_autoptr(Runs) runs = db_list_runs(sources->pdata[i], error);

		if (!runs)
			return false;
		FOR_EACH(struct run, run, runs)
			if (!merge_run(db, &known, sources->pdata[i], paths[i], run->id, progress,
				       error))
				return false;
	}
	return true;
}
