// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/session/repeat.h"

#include "model/cache.h"
#include "report/analysis/rules.h"
#include "runner/pack/folders.h"
#include "runner/pack/harmless.h"
#include "runner/pack/recipes.h"
#include "runner/plan/config_file.h"
#include "runner/plan/needs.h"
#include "runner/stored/stored_runs.h"

/* The author may have given some of them as flags. The vote table is never a stranger's. */
static void take_gate_rules(struct gate_rules *rules, const struct gate_rules *packed)
{
	strings_set(rules->metrics, strings_vector(packed->metrics));
	rules->threshold_pct = packed->threshold_pct;
	rules->require_reached = packed->require_reached;
	rules->least_coverage_pct = packed->least_coverage_pct;
	g_ptr_array_set_size(rules->thresholds, 0);
	FOR_EACH(struct metric_threshold, threshold, packed->thresholds)
		g_ptr_array_add(rules->thresholds, record_copy(threshold));
}

/* Any that stayed could undo the reviewer's, as one for a metric beats one for all. */
static struct recipe *without_gate_rules(const struct recipe *packed)
{
	struct recipe *recipe = record_copy(packed);
	g_autoptr(Ini) experiment = ini_parse(recipe->experiment ?: "", "experiment", NULL);

	for (guint i = experiment->len; i--;) {
		const struct ini_entry *entry = experiment->pdata[i];

		if (streq(entry->section, "gate") || (matches("full|counted", entry->section) &&
						      matches("(full\\.)?gate\\..*", entry->key)))
			g_ptr_array_remove_index(experiment, i);
	}
	g_free(recipe->experiment);
	recipe->experiment = ini_to_text(experiment);
	for (guint i = recipe->overrides->len; i--;)
		if (g_str_has_prefix(recipe->overrides->pdata[i], "gate."))
			strings_remove(recipe->overrides, i);
	return recipe;
}

static bool take_pack(struct request *request, const struct recipe *recipe, const char *dir,
		      const struct request *flags, GError **error)
{
	request->machine = g_strdup(flags->machine);
	request->kernel = g_strdup(flags->kernel);
	request->cc = g_strdup(flags->cc);
	if (!recipe_write(recipe, dir, request, error))
		return false;
	request->no_reuse = true;
	request->is_from_pack = true;
	request->no_sandbox = flags->no_sandbox;
	if (flags->cell)
		text_set(&request->cell, flags->cell);
	strings_add_all(request->overrides, strings_vector(flags->overrides));
	if (flags->rounds) {
		request->rounds = flags->rounds;
		request->max_rounds = 0;
	}
	return true;
}

static Strings *command_to_repeat(const struct pack *pack, const struct request *flags)
{
	Strings *words = request_as_command(flags);

	strings_add_all(words, ARGV("--from", pack->origin));
	return words;
}

struct session *session_plan_pack(const struct pack *pack, const struct request *flags,
				  const struct session_options *options, GError **error)
{
	g_autoptr(Ini) chosen = config_overrides(strings_vector(flags->overrides), error);
	bool has_own_rules = chosen && ini_first(chosen, "gate");
	g_autoptr(Recipe) recipe = has_own_rules ? without_gate_rules(pack->recipe) :
						   record_copy(pack->recipe);
	g_autofree char *dir = recipe_folder(recipe);
	g_autoptr(Request) request = request_new();
	g_autoptr(Session) session = NULL;

	if (!chosen || !take_pack(request, recipe, dir, flags, error))
		return NULL;
	progress_note(options->progress, "the pack's files are in %s", dir);
	session = session_plan(request, NULL, options, error);
	if (!session)
		return NULL;
	if (!pack_check_harmless(session->machine, chosen, error)) {
		g_prefix_error(error,
			       "the pack is refused, unless you read its files in %s and name them "
			       "to \"run\" yourself: ",
			       dir);
		return NULL;
	}
	if (!has_own_rules && pack->run->setup->gate)
		take_gate_rules(session->run->setup->gate, pack->run->setup->gate);
	g_ptr_array_set_size(session->run->setup->reproduce, 0);
	g_ptr_array_add(session->run->setup->reproduce, command_to_repeat(pack, flags));
	return g_steal_pointer(&session);
}

/* Without a name, the last. */
static const struct variant_recipe *choose_variant(const struct recipe *recipe, const char *name,
						   GError **error)
{
	g_autoptr(Strings) names = strings_new();
	g_autofree char *advice = NULL;

	FOR_EACH(struct variant_recipe, variant, recipe->variants) {
		strings_add(names, "%s", variant->name ?: "");
		if (name ? streq(name, variant->name) : names->len == recipe->variants->len)
			return variant;
	}
	advice = suggest_name(name ?: "", strings_vector(names));
	fail_input(error, "the run has no variant '%s'; %s", name ?: "", advice);
	return NULL;
}

/* Sets *@name to one that tells it from today's. */
static char *write_variant(const char *reference, const char *db_path, const char *dir, char **name,
			   GError **error)
{
	g_auto(GStrv) parts = g_strsplit(reference + strlen(STORED_VARIANT_PREFIX), ":", 2);
	g_autoptr(Db) db = db_open(db_path, false, error);
	g_autoptr(Run) run = db ? find_run(db, parts[0], error) : NULL;
	g_autoptr(Recipe) recipe = run ? recipe_of_run(db, run, error) : NULL;
	const struct variant_recipe *variant = NULL;
	g_autofree char *folder = NULL;

	if (recipe)
		variant = choose_variant(recipe, parts[0] ? parts[1] : NULL, error);
	if (!variant)
		return NULL;
	*name = g_strdup_printf("%s-of-run-%" G_GINT64_FORMAT, variant->name, run->id);
	folder = dir ? g_strdup(dir) : recipe_folder(variant);
	return recipe_write_variant(variant, true, folder, error) ? g_steal_pointer(&folder) : NULL;
}

char *write_stored_variant(const char *reference, const char *db_path, const char *dir,
			   GError **error)
{
	g_autofree char *name = NULL;

	return write_variant(reference, db_path, dir, &name, error);
}

static bool replace_argument(char **argument, const char *db_path, GError **error)
{
	g_autofree char *own_name = variant_given_name(*argument);
	const char *reference = own_name ? *argument + strlen(own_name) + 1 : *argument;
	g_autofree char *folder = NULL;
	g_autofree char *name = NULL;

	if (!reference || !g_str_has_prefix(reference, STORED_VARIANT_PREFIX) ||
	    file_exists(reference))
		return true;
	folder = write_variant(reference, db_path, NULL, &name, error);
	if (!folder)
		return fail_within(error, "%s: ", reference);
	g_free(*argument);
	*argument = g_strconcat(own_name ?: name, "=", folder, NULL);
	return true;
}

bool request_find_stored_variants(struct request *request, const char *db_path, GError **error)
{
	for (guint i = 0; i < request->variants->len; i++)
		if (!replace_argument((char **)&request->variants->pdata[i], db_path, error))
			return false;
	return replace_argument(&request->baseline, db_path, error);
}

/* @reference is a path, or NAME=PATH. */
static bool was_cleaned_away(const char *reference)
{
	g_autofree char *recipes = path_join(cache_dir(), "recipes");
	const char *path = reference ? strstr(reference, recipes) : NULL;

	return path && !file_exists(path);
}

static void restore_path(char **path, const char *written)
{
	if (was_cleaned_away(*path))
		text_set(path, written);
}

static void restore_variant(char **argument, const struct request *written)
{
	g_autofree char *name = *argument ? variant_given_name(*argument) : NULL;
	g_autoptr(Strings) all = strings_of(strings_vector(written->variants));

	strings_add(all, "%s", written->baseline);
	FOR_EACH(char, candidate, all) {
		g_autofree char *its_name = variant_given_name(candidate);

		if (streq(name, its_name))
			restore_path(argument, candidate);
	}
}

bool request_restore_files(struct request *request, struct db *db, struct run *run, GError **error)
{
	bool lacks_any = was_cleaned_away(request->baseline) ||
			 was_cleaned_away(request->experiment);
	g_autoptr(Request) written = request_new();
	g_autoptr(Recipe) recipe = NULL;
	g_autofree char *dir = NULL;

	FOR_EACH(char, variant, request->variants)
		lacks_any |= was_cleaned_away(variant);
	if (!lacks_any)
		return true;
	recipe = recipe_of_run(db, run, error);
	if (!recipe)
		return false;
	dir = recipe_folder(recipe);
	written->kernel = g_strdup(request->kernel);
	written->machine = was_cleaned_away(request->machine) ? NULL : g_strdup(request->machine);
	if (!recipe_write(recipe, dir, written, error))
		return false;
	restore_path(&request->experiment, written->experiment);
	restore_path(&request->machine, written->machine);
	restore_path(&request->config, written->config);
	restore_variant(&request->baseline, written);
	for (guint i = 0; i < request->variants->len; i++)
		restore_variant((char **)&request->variants->pdata[i], written);
	return true;
}
