// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/session/repeat.h"

#include "model/paths.h"
#include "report/analysis/rules.h"
#include "runner/pack/folders.h"
#include "runner/pack/recipes.h"
#include "runner/plan/needs.h"
#include "runner/session/stored_runs.h"

/* What acts on a real machine beyond its kernel and the device that its own file gives. */
static const struct ini_entry *find_outside_act(const struct plan *plan)
{
	FOR_EACH(struct variant, variant, plan->variants)
		FOR_EACH(struct ini_entry, entry, variant->settings)
			if (entry->key && matches("cmdline|sysfs|sysctl", entry->section))
				return entry;
	FOR_EACH(struct cell, cell, plan->cells)
		FOR_EACH(struct ini_entry, entry, cell->settings)
			if (entry->key && matches("sysfs|sysctl", entry->section))
				return entry;
	return ini_first(plan->settings, "sysfs") ?: ini_first(plan->settings, "sysctl");
}

/* A guest gets this host's copy of each program, and a real machine runs it as root. */
static bool check_reach(const struct plan *plan, const char *dir, GError **error)
{
	g_autoptr(Strings) programs = plan_own_programs(plan);
	bool is_guest = plan->machine->emulates_devices;
	const struct ini_entry *act = is_guest ? NULL : find_outside_act(plan);

	FOR_EACH(char, program, programs)
		if (!is_guest || strchr(program, '/'))
			return fail_input(
				error,
				"the pack would run '%s' of yours; if you have read its "
				"files in %s and trust them, name those to \"run\" yourself",
				program, dir);
	return !act || fail_input(error,
				  "the pack would set %s.%s on your machine; if you have read its "
				  "files in %s and trust them, name those to \"run\" yourself",
				  act->section, act->key, dir);
}

/* The author may have given some of them as flags. */
static void take_gate_rules(struct run *run, const struct gate_rules *packed)
{
	int looks = rules_looks(run);

	if (!packed)
		return;
	record_free(run->setup->gate);
	run->setup->gate = record_copy(packed);
	rules_set_looks(run, looks);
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
	g_autofree char *dir = recipe_folder(pack->recipe);
	g_autoptr(Request) request = request_new();
	g_autoptr(Session) session = NULL;

	request->machine = g_strdup(flags->machine);
	request->kernel = g_strdup(flags->kernel);
	request->cc = g_strdup(flags->cc);
	if (!cache_lock(false, error) || !recipe_write(pack->recipe, dir, request, error))
		return NULL;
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
	progress_note(options->progress, "the pack's files are in %s", dir);
	session = session_plan(request, NULL, options, error);
	if (!session || !check_reach(session->plan, dir, error))
		return NULL;
	take_gate_rules(session->run, pack->run->setup->gate);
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
