// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/pack/recipes.h"

#include "lib/file.h"
#include "runner/plan/config_file.h"
#include "runner/plan/modes.h"

#define EVIDENCE "recipe.json"

static struct variant_recipe *describe_variant(const struct machine *machine,
					       const struct variant *variant)
{
	const struct variant *baseline = machine->plan->variants->pdata[0];
	/* Whoever repeats the run may lack the author's own commits, so those become a patch. */
	const struct variant *on = variant->commits ? baseline : variant;
	struct variant_recipe *recipe = record_new(&variant_recipe_type);
	g_autoptr(Patches) changes = variant_changes(variant);

	recipe->name = g_strdup(variant->name);
	recipe->applies_to = g_strdup(variant->applies_to);
	recipe->is_running = variant->is_running;
	if (machine->builder)
		recipe->base = g_strdup(builder_source(machine->builder, on)->commit);
	FOR_EACH(struct patch, patch, changes) {
		g_autofree char *name = g_path_get_basename(patch->path);

		recipe_add_patch(recipe, name, patch->text);
	}
	recipe->settings = ini_to_text(variant->settings);
	return recipe;
}

/* These keys fit the guest to this host. */
static char *describe_guest(const struct machine_spec *machine)
{
	g_autoptr(Ini) ini = ini_new();

	if (!machine->is_guest || machine->pci)
		return NULL;
	ini_overlay(ini, machine->ini, NULL);
	ini_remove(ini, "machine", "parallel");
	ini_remove(ini, "machine", "pin");
	return ini_to_text(ini);
}

/* In the guest's file or the job's; or it is of a real machine, and is not kept at all. */
static bool is_kept_elsewhere(const char *override)
{
	g_autoptr(Ini) flag = config_overrides(ARGV(override), NULL);

	FOR_EACH(struct ini_entry, entry, flag)
		if (is_machine_key(entry) || matches(JOB_FILE_KEY "|machine", entry->key))
			return true;
	return false;
}

static void describe_experiment(struct recipe *recipe, const struct plan *plan)
{
	const char *section = plan->workload->section;

	g_autoptr(Ini) file = experiment_for_any_machine(plan);

	ini_remove(file, section, JOB_FILE_KEY);
	ini_remove(file, "experiment", "machine");
	recipe->experiment = ini_to_text(file);
	recipe->job = g_strdup(plan->job_text);
	FOR_EACH(struct ini_entry, key, plan->of_modprobe)
		strings_add(recipe->overrides, "%s.%s=%s", key->section, key->key, key->value);
	FOR_EACH(char, override, plan->request->overrides)
		if (!is_kept_elsewhere(override))
			strings_add(recipe->overrides, "%s", override);
}

struct recipe *recipe_of_plan(const struct machine *machine)
{
	const struct plan *plan = machine->plan;
	const struct request *request = plan->request;
	struct recipe *recipe = record_new(&recipe_type);

	FOR_EACH(struct variant, variant, plan->variants)
		g_ptr_array_add(recipe->variants, describe_variant(machine, variant));
	describe_experiment(recipe, plan);
	recipe->guest = describe_guest(plan->machine);
	if (machine->builder && request->config)
		recipe->config = g_strdup(machine->builder->kconfig.base);
	recipe->uses_clang = machine->builder &&
			     strstr(machine->builder->compiler.version, "clang");
	recipe->cell = g_strdup(request->cell);
	recipe->rounds = plan->rounds;
	recipe->max_rounds = request->gate ? plan->max_rounds : 0;
	recipe->gate = request->gate;
	recipe->no_verify = request->no_verify;
	return recipe;
}

void recipe_keep(struct measurement *measurement, const struct recipe *recipe)
{
	g_autofree char *text = recipe ? record_to_text(recipe, JSON_INDENT(1)) : NULL;

	json_object_del(measurement->evidence, EVIDENCE);
	if (text)
		json_set_text(measurement->evidence, EVIDENCE, text);
}

static void add_new_variants(struct recipe *recipe, const struct recipe *later)
{
	FOR_EACH(struct variant_recipe, variant, later->variants) {
		bool is_known = false;

		FOR_EACH(struct variant_recipe, known, recipe->variants)
			is_known |= streq(known->name, variant->name);
		if (!is_known)
			g_ptr_array_add(recipe->variants, record_copy(variant));
	}
}

struct recipe *recipe_of_run(struct db *db, struct run *run, GError **error)
{
	g_autoptr(Recipe) recipe = NULL;

	FOR_EACH(struct measurement, measurement, run->measurements) {
		g_autoptr(json_t) stored = NULL;
		g_autoptr(Recipe) found = NULL;

		if (recipe && recipe->variants->len >= run->setup->variants->len)
			break;
		if (!db_load_evidence(db, measurement, error))
			return NULL;
		stored = json_loads(json_get_text(measurement->evidence, EVIDENCE) ?: "", 0, NULL);
		json_object_clear(measurement->evidence);
		found = record_from_json(&recipe_type, stored);
		if (found && recipe)
			add_new_variants(recipe, found);
		else if (found)
			recipe = g_steal_pointer(&found);
	}
	if (!recipe)
		fail_input(
			error,
			"run %" G_GINT64_FORMAT " does not hold what it measured, since it was "
			"imported, is from an earlier release or has no results; measure it again",
			run->id);
	return g_steal_pointer(&recipe);
}
