// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/facts/changes.h"

#include "collectors/collector.h"
#include "collectors/tally.h"
#include "model/coverage.h"
#include "runner/plan/file_map.h"
#include "runner/plan/scheduler.h"

static const struct machine *side_changed_by(const struct machine *machine, guint index)
{
	FOR_EACH_SIDE(side, machine) {
		const struct kernel *kernel = side->kernels ? side->kernels->pdata[index] : NULL;
		const struct kernel *baseline = side->kernels ? side->kernels->pdata[0] : NULL;

		if (kernel && !streq(kernel->facts->identity, baseline->facts->identity))
			return side;
	}
	return NULL;
}

static struct built_variant built_on(const struct machine *side, guint index)
{
	const struct variant *variant = side->plan->variants->pdata[index];

	return (struct built_variant){ variant, builder_source(side->builder, variant),
				       side->kernels->pdata[index] };
}

struct watch *watch_of_variant(const struct machine *machine, guint index, GError **error)
{
	const struct machine *side = side_changed_by(machine, index);

	return watch_new(
		side ? (struct built_variant[]){ built_on(side, 0), built_on(side, index) } : NULL,
		error);
}

bool has_same_effect(const struct plan *plan, guint index, const struct watch *watch)
{
	g_autofree char *settings =
		ini_to_text(((struct variant *)plan->variants->pdata[index])->settings);
	g_autofree char *of_baseline =
		ini_to_text(((struct variant *)plan->variants->pdata[0])->settings);

	return watch->has_same_code && streq(settings, of_baseline);
}

static bool loads(const struct kernel *kernel, const char *needed, const char *module)
{
	g_auto(GStrv) names = split_words(needed);

	for (char **name = names; *name; name++) {
		g_autoptr(Strings) files = kernel_module_files(kernel, *name);

		FOR_EACH(char, file, files) {
			g_autofree char *loaded = module_name_of(file);

			if (streq(loaded, module))
				return true;
		}
	}
	return false;
}

static char *how_to_load(const struct machine *side, guint index, const char *module)
{
	const struct scheduler *scheduler = scheduler_of_module(module);
	const struct kernel *kernel = side->kernels->pdata[index];

	if (scheduler)
		return g_strdup_printf("add --set queue.scheduler=%s", scheduler->name);
	FOR_EACH_KIND(device_kind, kind, side->plan->kinds->devices)
		if (kind->name && loads(kernel, kind->needs.modules, module))
			return g_strdup_printf("a cell with device.type=%s would", kind->name);
	FOR_EACH_KIND(layer_kind, kind, side->plan->kinds->layers)
		if (loads(kernel, kind->needs.modules, module))
			return g_strdup_printf("a cell with %s in device.stack would", kind->name);
	return g_strdup(
		"no device that patchbench makes uses it; a box whose own drive does would");
}

static void add_binary(struct change_facts *change, const char *binary)
{
	change->built_in |= streq(binary, BINARY_OF_IMAGE);
	if (change->built_in)
		strings_clear(change->modules);
	else
		strings_add_once(change->modules, binary);
}

static struct change_facts *describe_file(const struct watch *watch, const char *file)
{
	g_autoptr(Strings) compiled_into = json_strings(json_object_get(watch->binaries, file));
	struct change_facts *change = change_facts_new();
	const char *unbuilt = NULL;

	change->file = g_strdup(file);
	FOR_EACH(struct watched_line, line, watch->lines) {
		if (!streq(line->facts->file, file))
			continue;
		if (streq(line->facts->state, LINE_NOT_BUILT))
			unbuilt = unbuilt ?: line->facts->remedy;
		change->alters_code |= line->parts->len;
		FOR_EACH(struct part, part, line->parts)
			for (guint i = 0; i < part->sites->len; i++)
				add_binary(change,
					   g_array_index(part->sites, struct site, i).binary);
	}
	if (!change->alters_code)
		change->remedy = g_strdup(unbuilt);
	for (guint i = 0; !change->alters_code && !unbuilt && i < compiled_into->len; i++)
		add_binary(change, compiled_into->pdata[i]);
	return change;
}

void describe_changes(struct variant_facts *facts, const struct machine *machine, guint index,
		      const struct watch *watch)
{
	facts->no_lines = g_strdup(watch->no_lines);
	facts->has_same_effect = has_same_effect(machine->plan, index, watch);
	FOR_EACH(struct watched_line, line, watch->lines)
		g_ptr_array_add(facts->lines, record_copy(line->facts));
	FOR_EACH(struct function_facts, function, watch->with_lines)
		g_ptr_array_add(facts->functions, record_copy(function));
	for (int side = 0; side < SIDES; side++)
		for (guint i = 0; i < watch->functions[side]->len; i++)
			strings_add_once(
				facts->former_functions,
				g_array_index(watch->functions[side], struct site, i).function);
	strings_set(facts->other_callees, strings_vector(watch->other_callees));
	for (guint i = 0; i < watch->diffs->len && !watch->no_lines; i++) {
		const char *file = ((struct file_diff *)watch->diffs->pdata[i])->path;
		struct change_facts *change = file_map_cases(file) ? describe_file(watch, file) :
								     NULL;

		if (change && (change->alters_code || is_source_code(file))) {
			if (change->modules->len)
				change->remedy = how_to_load(side_changed_by(machine, index), index,
							     change->modules->pdata[0]);
			g_ptr_array_add(facts->changes, change);
		} else {
			record_free(change);
			facts->other_changes++;
		}
	}
}

void observe_lines(struct measurement *measurement, const struct plan *plan, const Watches *watches)
{
	const char *text = evidence_text(measurement, TALLY_COLLECTOR, "blocks");
	bool is_baseline = streq(measurement->variant,
				 ((struct variant *)plan->variants->pdata[0])->name);
	g_autoptr(Blocks) blocks = blocks_parse(text);

	for (guint i = 1; text && i < plan->variants->len; i++) {
		const struct variant *variant = plan->variants->pdata[i];
		const struct watch *watch = watches->pdata[i];
		g_autoptr(GArray) runs = NULL;

		if (!watch->lines->len ||
		    !(is_baseline || streq(variant->name, measurement->variant)))
			continue;
		runs = watch_runs(watch, is_baseline ? BASELINE_SIDE : VARIANT_SIDE, blocks);
		measurement_set_line_runs(measurement, variant->name, runs);
	}
}
