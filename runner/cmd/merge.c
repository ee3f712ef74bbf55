// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A run's "parts" say where it was measured: one, or one for each shard. Each has a "uid", by which
 * it is known again in any database, so merging twice adds nothing.
 */
#include "lib/process.h"
#include "runner/cmd/command.h"

static json_t *parts_of(struct run *run)
{
	g_autofree char *setup = json_object_get(run->setup, "parts") ?
					 NULL :
					 json_to_text(run->setup, JSON_SORT_KEYS);
	g_autofree char *text = setup ? g_strdup_printf("%" G_GINT64_FORMAT " %s %s", run->id,
							run->started, setup) :
					NULL;
	g_autofree char *uid = text ? hash_of_text(text) : NULL;
	json_t *parts;

	if (uid)
		json_object_set_new(run->setup, "parts", json_pack("[{ss}]", "uid", uid));
	parts = json_object_get(run->setup, "parts");
	/* A run of one part has these itself. */
	if (json_array_size(parts) == 1 && !json_get_bool(run->setup, "merged")) {
		json_set_text(json_array_get(parts, 0), "state", run->state);
		json_object_set(json_array_get(parts, 0), "environment",
				json_object_get(run->setup, "environment"));
	}
	return parts;
}

static json_t *find_part(const json_t *parts, const json_t *like, const char *key)
{
	JSON_FOR_EACH(part, parts)
		if (json_equal(json_object_get(part, key), json_object_get(like, key)))
			return part;
	return NULL;
}

static bool share_a_part(struct run *a, struct run *b, const char *key)
{
	JSON_FOR_EACH(part, parts_of(b))
		if (find_part(parts_of(a), part, key))
			return true;
	return false;
}

static json_t *identities_of(const struct run *run)
{
	json_t *identities = json_array();

	JSON_FOR_EACH(variant, json_object_get(run->setup, "variants"))
		json_array_append_new(
			identities,
			json_pack("[O?O?O?]", json_object_get(variant, "name"),
				  json_object_get(variant, "identity"),
				  json_object_get(json_object_get(variant, "kernel"), "source")));
	JSON_FOR_EACH(cell, json_object_get(run->setup, "cells"))
		json_array_append_new(identities, json_pack("[O?O?]", json_object_get(cell, "name"),
							    json_object_get(cell, "fio")));
	return identities;
}

static bool are_shards_of_one_run(struct run *a, struct run *b)
{
	g_autoptr(json_t) first = identities_of(a);
	g_autoptr(json_t) second = identities_of(b);

	for (const char *const *key = ARGV("shards", "label", "experiment"); *key; key++)
		if (json_object_get(a->setup, *key) != json_object_get(b->setup, *key) &&
		    !json_equal(json_object_get(a->setup, *key), json_object_get(b->setup, *key)))
			return false;
	return json_get_int(a->setup, "shards") && json_equal(first, second) &&
	       !share_a_part(a, b, "shard");
}

static gint64 find_home(const GPtrArray *runs, struct run *incoming)
{
	gint64 id = 0;

	FOR_EACH(struct run, run, runs) {
		if (share_a_part(run, incoming, "uid"))
			return run->id;
		id = are_shards_of_one_run(run, incoming) ? run->id : id;
	}
	return id;
}

/* A run whose shards are not all there is unfinished, so that no gate passes on a part of it. */
static void join_parts(struct run *run, struct run *incoming)
{
	json_t *parts = parts_of(run);
	int shards = json_get_int(run->setup, "shards");
	const char *state = RUN_FINISHED;

	JSON_FOR_EACH(part, parts_of(incoming)) {
		json_t *known = find_part(parts, part, "uid");

		if (!known)
			json_array_append(parts, part);
		else if (!streq(json_get_text(known, "state"), RUN_FINISHED))
			json_object_update(known, part);
	}
	JSON_FOR_EACH(part, parts)
		if (!streq(json_get_text(part, "state"), RUN_FINISHED))
			state = json_get_text(part, "state") ?: RUN_UNFINISHED;
	FOR_EACH(char, name, incoming->variants)
		strings_add_once(run->variants, name);
	if (!shards)
		return run_set_state(run, state);
	json_object_set_new(run->setup, "merged", json_true());
	json_object_del(run->setup, "request");
	json_object_del(run->setup, "stopped");
	if ((int)json_array_size(parts) < shards)
		json_object_set_new(run->setup, "stopped",
				    json_sprintf("only %zu of its %d shards are here",
						 json_array_size(parts), shards));
	run_set_state(run, (int)json_array_size(parts) < shards ? RUN_UNFINISHED : state);
}

static struct run *empty_copy(const struct run *incoming)
{
	struct run *run = run_new();

	run->started = g_strdup(incoming->started);
	run->baseline = g_strdup(incoming->baseline);
	json_decref(run->setup);
	run->setup = json_deep_copy(incoming->setup);
	return run;
}

static bool merge_run(struct db *db, struct db *source, const char *path, gint64 id, GError **error)
{
	g_autoptr(Run) incoming = db_load_run(source, id, error);
	g_autoptr(GPtrArray) runs = incoming ? db_list_runs(db, error) : NULL;
	gint64 home = runs && parts_of(incoming) ? find_home(runs, incoming) : 0;
	g_autoptr(Run) run = home ? db_load_run(db, home, error) :
			     runs ? empty_copy(incoming) :
				    NULL;
	int count = 0;

	if (!run)
		return false;
	/* A run that has been extended since says more of itself than our copy does. */
	if (home && incoming->variants->len > run->variants->len &&
	    !json_get_int(run->setup, "shards"))
		json_object_update(run->setup, incoming->setup);
	if (!home)
		run_set_state(run, incoming->state);
	join_parts(run, incoming);
	if (!db_copy_run(db, run, source, incoming, &count, error))
		return false;
	if (count)
		fprintf(stderr,
			"%s: run %" G_GINT64_FORMAT " is run %" G_GINT64_FORMAT
			" here; %d measurements added\n",
			path, id, run->id, count);
	return true;
}

static enum exit_status merge(const char *const *arguments, GError **error)
{
	g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func((GDestroyNotify)db_close);
	g_autoptr(Db) db = NULL;

	for (const char *const *path = arguments; *path; path++) {
		struct db *source = db_open(*path, false, error);

		if (!source)
			return STATUS_BAD_INPUT;
		g_ptr_array_add(sources, source);
	}
	db = open_database(true, error);
	for (guint i = 0; db && i < sources->len; i++) {
		g_autoptr(GPtrArray) runs = db_list_runs(sources->pdata[i], error);

		for (guint j = 0; runs && j < runs->len && !*error; j++)
			merge_run(db, sources->pdata[i], arguments[i],
				  ((struct run *)runs->pdata[j])->id, error);
		if (*error)
			return STATUS_BROKEN;
	}
	return STATUS_DONE;
}

static const GOptionEntry options[] = { OPTION_DATABASE, { 0 } };

const struct command merge_command = {
	.name = "merge",
	.arguments = "DATABASE...",
	.summary = "copy the runs of other databases into this one, and join shards",
	.example = "patchbench merge box1.db box2.db --db lab.db",
	.options = options,
	.least_arguments = 1,
	.most_arguments = G_MAXINT,
	.run = merge,
};
