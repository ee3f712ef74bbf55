// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/setup.h"

#include "runner/device/device.h"

static json_t *describe_variant(const struct variant *variant, const struct kernel *kernel,
				const struct kernel *baseline)
{
	g_autofree char *identity = variant_identity(variant);
	bool same_code = !streq(kernel->identity, baseline->identity) &&
			 kernel_same_code(kernel, baseline);
	json_t *patches = json_array(), *settings = json_array();
	json_t *facts = json_deep_copy(kernel->facts);
	const struct json_member members[] = {
		{ "name", json_text(variant->name) },
		{ "title", json_text(variant->title) },
		{ "identity", json_text(identity) },
		{ "patches", patches },
		{ "settings", settings },
		{ "same_code", json_boolean(same_code) },
		{ "kernel", facts },
	};

	FOR_EACH(struct patch, patch, variant->patches) {
		g_autofree char *name = g_path_get_basename(patch->path);

		json_array_append_new(patches, json_text(name));
	}
	FOR_EACH(struct ini_entry, entry, variant->settings)
		json_array_append_new(settings,
				      json_sprintf("%s.%s%s%s", entry->section, entry->key,
						   entry->raw ? "=" : "", entry->raw ?: ""));
	json_set_text(facts, "identity", kernel->identity);
	return JSON_FROM(members);
}

/* A variant can change a fact, such as the mitigations: then it reads "on vs off". */
static void merge_facts(json_t *facts, json_t *more)
{
	JSON_FOR_EACH_KEY(key, more) {
		const char *known = json_get_text(facts, key), *value = json_get_text(more, key);

		if (value && (!known || !g_str_has_suffix(known, value)))
			json_object_set_new(facts, key,
					    known ? json_sprintf("%s vs %s", known, value) :
						    json_string(value));
	}
}

static json_t *describe_machine(const struct bench *bench)
{
	const struct machine_spec *spec = bench->plan->machine;
	json_t *facts = json_pack("{ss sb si si}", "type", spec->type, "emulated",
				  !bench->machine->kvm, "cpus", spec->cpus, "nodes", spec->nodes);

	if (spec->memoryless)
		json_set_text(facts, "memoryless", spec->memoryless);
	FOR_EACH(struct variant, variant, bench->plan->variants)
		merge_facts(facts, json_object_get(bench->environments, variant->name));
	return facts;
}

static void describe_cells(const struct plan *plan, json_t *setup)
{
	json_t *cells = json_array();

	FOR_EACH(struct cell, cell, plan->cells) {
		g_autofree char *device = device_describe(cell, plan->machine);
		g_autofree char *placement = placement_describe(&cell->placement);
		g_autoptr(GPtrArray) options = ini_assignments(cell->job.options, "fio");
		const struct json_member members[] = {
			{ "name", json_text(cell->name) },
			{ "device", json_text(device) },
			{ "placement", json_text(placement) },
			{ "fio", json_texts(strings_vector(options)) },
		};

		json_array_append_new(cells, JSON_FROM(members));
	}
	json_object_set_new(setup, "cells", cells);
}

/* Whoever names an event wants to see it. */
static json_t *event_metrics(const struct plan *plan)
{
	json_t *metrics = json_array();

	for (char **event = plan->perf_events ? plan->perf_events->words : NULL; event && *event;
	     event++)
		json_array_append_new(metrics, json_sprintf("perf.%s_per_io", *event));
	return metrics;
}

void bench_describe(const struct bench *bench, json_t *setup)
{
	const struct plan *plan = bench->plan;
	json_t *variants = json_array();

	for (guint i = 0; i < plan->variants->len; i++)
		json_array_append_new(variants, describe_variant(plan->variants->pdata[i],
								 bench->kernels->pdata[i],
								 bench->kernels->pdata[0]));
	json_set_text(setup, "title", plan->title);
	json_set_text(setup, "experiment", plan->experiment);
	json_set_text(setup, "machine", plan->machine->name);
	json_object_set_new(setup, "measures_noise", json_boolean(plan->measures_noise));
	json_object_set_new(setup, "environment", describe_machine(bench));
	json_object_set_new(setup, "variants", variants);
	if (plan->metrics)
		json_object_set_new(setup, "metrics",
				    json_texts((const char *const *)plan->metrics->words));
	json_object_set_new(setup, "extra_metrics", event_metrics(plan));
	describe_cells(plan, setup);
}
