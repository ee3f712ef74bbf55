// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/facts/identify.h"

#include "collectors/collector.h"
#include "model/cache.h"
#include "model/identity.h"
#include "runner/bench/context.h"
#include "runner/plan/needs.h"
#include "runner/plan/tuning.h"

/* These say how a machine is reached. The drive has an identity of its own, from the survey. */
#define KEYS_OF_ACCESS \
	"host|ssh_\\w+|console|dir|\\w+_command|\\w+_timeout|parallel|address|port|nqn|hostnqn|" \
	"path|pci|disposable|config"
#define MOST_NAMED 3

static void add_entry(Strings *conditions, const char *prefix, const struct ini_entry *entry)
{
	strings_add(conditions, "%s%s.%s=%s", prefix, entry->section, entry->key, entry->value);
}

static void add_machine(Strings *conditions, const struct machine *machine)
{
	const struct machine_spec *spec = machine->spec;
	const char *side = spec->is_target ? "target" : "machine";
	g_autofree char *prefix = g_strconcat(side, ".", NULL);

	INI_FOR_EACH(entry, spec->ini, spec->section)
		if (!matches(KEYS_OF_ACCESS "|type|cpus|nodes|clock", entry->key))
			strings_add(conditions, "%s.%s=%s", side, entry->key, entry->value);
	strings_add(conditions, "%s.type=%s", side, spec->kind->name);
	strings_add(conditions, "%s.clock=%s", side,
		    spec->counts_instructions ? CLOCK_COUNTED : CLOCK_REAL);
	strings_add(conditions, "%s.cpus=%d", side, spec->cpus);
	strings_add(conditions, "%s.nodes=%d", side, spec->nodes);
	FOR_EACH(struct ini_entry, entry, spec->tuning)
		if (entry->key)
			add_entry(conditions, prefix, entry);
	if (machine->builder)
		strings_add(conditions, "build.%scompiler=%s, %.8s",
			    spec->is_target ? "target_" : "", machine->builder->compiler.version,
			    machine->builder->compiler.identity);
	if (machine->ops->identify)
		machine->ops->identify(machine, conditions);
}

static void add_run(Strings *conditions, const struct machine *machine)
{
	const struct plan *plan = machine->plan;
	g_autofree char *program = cached_file_hash("/proc/self/exe", NULL);

	conditions_add(conditions, "machine.name", plan->machine->name);
	FOR_EACH_SIDE(side, machine)
		add_machine(conditions, side);
	strings_add(conditions, "method=%d", PARSER_VERSION);
	conditions_add(conditions, "tool.patchbench", program);
	if (plan->shards)
		strings_add(conditions, "shards.rounds=%d", plan->rounds);
	conditions_add(conditions, "check.data", plan->request->no_verify ? "no" : "yes");
	for (const char *const *section = ARGV("hooks", "counters"); *section; section++)
		INI_FOR_EACH(entry, plan->settings, *section)
			if (!streq(entry->key, "timeout"))
				add_entry(conditions, "", entry);
}

/* @known has the hash of each that has been looked at. One that is named by its path is a part of
 * the workload. */
static void add_programs(Strings *conditions, const struct machine *machine,
			 const struct cell *cell, const Strings *own, GHashTable *known)
{
	g_autoptr(Strings) programs = cell_programs(machine->plan, cell);

	FOR_EACH(char, name, programs) {
		if (!g_hash_table_contains(known, name))
			g_hash_table_insert(known, g_strdup(name),
					    machine->ops->identify_program(machine, name));
		strings_add(conditions, "%s.%s=%s",
			    strings_have(own, name) && strchr(name, '/') ? "program" : "tool", name,
			    (char *)g_hash_table_lookup(known, name) ?: "absent");
	}
}

static void add_job(Strings *conditions, const struct job *job, guint number)
{
	g_autofree char *prefix = number ? g_strdup_printf("job %u's ", number + 1) : g_strdup("");

	INI_FOR_EACH(option, job->options, job->kind->section)
		add_entry(conditions, prefix, option);
}

static void add_cell(Strings *conditions, const struct plan *plan, const struct cell *cell)
{
	const struct job *job = &cell->job;

	conditions_add(conditions, "workload", job->kind->name);
	FOR_EACH(struct ini_entry, entry, cell->settings)
		if (entry->key && !streq(entry->section, JOB_FILE_SECTION) &&
		    !ini_find(job->options, entry->section, entry->key))
			add_entry(conditions, "", entry);
	add_job(conditions, job, 0);
	for (guint i = 0; job->companions && i < job->companions->len; i++)
		add_job(conditions, job->companions->pdata[i], i + 1);
	if (hooks_find_use(&plan->hooks, "cell"))
		conditions_add(conditions, "hooks.${cell}", cell->name);
	if (!hooks_precondition_cell(&plan->hooks, cell))
		return;
	conditions_add(conditions, "precondition", plan->hooks.precondition_each);
	INI_FOR_EACH(option, plan->hooks.precondition->options,
		     plan->hooks.precondition->kind->section)
		add_entry(conditions, "precondition.", option);
}

static void add_kernel(Strings *conditions, const struct machine *machine,
		       const struct variant *variant)
{
	const struct variant *here = plan_variant_on(machine->plan, machine->spec, variant);
	const char *side = machine->spec->is_target ? "target_" : "";
	const struct builder *builder = machine->builder;
	g_autofree char *kernel = NULL;

	if (machine->own_kernel && (machine->spec->keeps_kernel || !here))
		strings_add(conditions, "build.%srunning=%s %s", side, machine->own_kernel->release,
			    machine->own_kernel->build_id ?: "");
	if (!builder || !here)
		return;
	kernel = builder_identity(builder, here);
	strings_add(conditions, "%ssource=%s", side, builder_source(builder, here)->identity);

	strings_add(conditions, "build.%skernel=%s", side, kernel);
}

static void add_variant(Strings *conditions, const struct machine *machine,
			const struct variant *variant)
{
	const struct plan *plan = machine->plan;
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *patches = NULL;

	FOR_EACH(struct patch, patch, variant->patches)
		hash_add(hash, patch_diff(patch));
	patches = hash_finish(hash);
	conditions_add(conditions, "patches", patches);
	conditions_add(conditions, "applies_to", variant->applies_to);
	/* A flag beats the variant, and is among the conditions of the cells. */
	FOR_EACH(struct ini_entry, entry, variant->settings)
		if (entry->key && (streq(entry->section, "kconfig") ||
				   !ini_find(plan->overrides, entry->section, entry->key)))
			add_entry(conditions, "", entry);
	if (hooks_find_use(&plan->hooks, "variant"))
		conditions_add(conditions, "hooks.${variant}", variant->name);
	FOR_EACH_SIDE(side, machine)
		add_kernel(conditions, side, variant);
}

struct setup *identify_cells(const struct machine *machine, guint first)
{
	g_autoptr(Strings) own = plan_own_programs(machine->plan);
	g_autoptr(GHashTable) programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							       g_free);
	const struct plan *plan = machine->plan;
	struct setup *setup = setup_new();

	add_run(setup->conditions, machine);
	for (guint i = first; i < plan->cells->len; i++) {
		const struct cell *cell = plan->cells->pdata[i];
		struct cell_facts *facts = cell_facts_new();

		facts->name = g_strdup(cell->name);
		add_cell(facts->conditions, plan, cell);
		add_programs(facts->conditions, machine, cell, own, programs);
		g_ptr_array_add(setup->cells, facts);
	}
	FOR_EACH(struct variant, variant, plan->variants) {
		struct variant_facts *facts = variant_facts_new();

		facts->name = g_strdup(variant->name);
		add_variant(facts->conditions, machine, variant);
		g_ptr_array_add(setup->variants, facts);
	}
	return setup;
}

struct setup *identify_plan(const struct machine *machine)
{
	return identify_cells(machine, 0);
}

bool check_same_identity(const struct run *run, const struct setup *now, GError **error)
{
	g_autoptr(Strings) differences = identity_differences(run->setup, now, POOL_AS_ONE);
	g_autofree char *list = NULL;

	if (!setup_has_identity(run->setup))
		return fail_input(
			error,
			"run %" G_GINT64_FORMAT
			" is of an earlier release, which measured in another way; start a new run",
			run->id);
	if (!differences->len)
		return true;
	while (differences->len > MOST_NAMED)
		strings_remove(differences, MOST_NAMED);
	list = strings_join(differences, ", ");
	return fail_input(error,
			  "this is not what run %" G_GINT64_FORMAT
			  " measured, since these have changed: %s; "
			  "put them back, or start a new run",
			  run->id, list);
}
