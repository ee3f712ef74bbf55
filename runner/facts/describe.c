// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/facts/describe.h"

#include "model/cell_kind.h"
#include "runner/bench/context.h"
#include "runner/device/device.h"
#include "runner/facts/changes.h"
#include "runner/facts/device_settings.h"

static const struct kernel *kernel_on(const struct machine *machine, guint index)
{
	return machine->kernels ? machine->kernels->pdata[index] : NULL;
}

static struct kernel_facts *describe_kernel(const struct machine *machine, guint index)
{
	const struct kernel *built = kernel_on(machine, index);
	struct kernel_facts *facts;

	if (!built)
		return record_copy(machine->own_kernel);
	facts = record_copy(built->facts);
	if (machine->spec->keeps_kernel) {
		text_set(&facts->release, machine->own_kernel->release);
		text_set(&facts->build_id, machine->own_kernel->build_id);
	}
	return facts;
}

static bool has_same_code(const struct machine *machine, guint index)
{
	bool has_own_kernel = false;

	FOR_EACH_SIDE(side, machine) {
		const struct kernel *kernel = kernel_on(side, index);
		const struct kernel *baseline = kernel_on(side, 0);

		if (!kernel || streq(kernel->facts->identity, baseline->facts->identity))
			continue;
		if (!kernel_same_code(kernel, baseline))
			return false;
		has_own_kernel = true;
	}
	return has_own_kernel;
}

static void list_patch_ids(Strings *ids, const struct variant *variant,
			   const struct variant *baseline)
{
	g_autoptr(Patches) changes = variant_changes(variant);

	FOR_EACH(struct patch, patch, changes) {
		char *id = variant_has_patch(baseline, patch) ? NULL : patch_id(patch);

		if (id)
			strings_take(ids, id);
	}
}

static struct variant_facts *describe_variant(const struct machine *machine, guint index)
{
	const struct variant *variant = machine->plan->variants->pdata[index];
	struct variant_facts *facts = variant_facts_new();

	facts->name = g_strdup(variant->name);
	facts->title = g_strdup(variant->title);
	facts->identity = variant_identity(variant);
	facts->same_code = has_same_code(machine, index);
	facts->kernel = describe_kernel(machine, index);
	if (machine->target) {
		facts->target_kernel = describe_kernel(machine->target, index);
		facts->applies_to = g_strdup(variant->applies_to ?: "both");
	}
	FOR_EACH(struct patch, patch, variant->patches)
		strings_take(facts->patches, g_path_get_basename(patch->path));
	if (index)
		list_patch_ids(facts->patch_ids, variant, machine->plan->variants->pdata[0]);
	FOR_EACH(struct ini_entry, entry, variant->settings)
		strings_add(facts->settings, "%s.%s%s%s", entry->section, entry->key,
			    entry->raw ? "=" : "", entry->raw ?: "");
	return facts;
}

static struct environment *describe_hardware(const struct machine *machine)
{
	const struct machine_spec *spec = machine->spec;
	struct environment *environment = environment_new();
	g_autoptr(Cpuset) memoryless = hwloc_bitmap_alloc();

	environment->type = g_strdup(spec->kind->name);
	environment->cpus = spec->cpus;
	environment->nodes = spec->nodes;
	FOR_EACH(struct node, node, spec->topology->nodes)
		if (!node->has_memory)
			hwloc_bitmap_set(memoryless, node->id);
	if (!hwloc_bitmap_iszero(memoryless))
		environment->memoryless = cpuset_to_list(memoryless);
	machine->ops->describe(machine, environment);
	if (machine->target)
		environment->target = describe_hardware(machine->target);
	return environment;
}

/* A variant can change a fact, such as the mitigations: then it reads "on vs off". */
static void merge_fact(char **known, const char *seen)
{
	g_autofree char *both = NULL;

	if (!seen || (*known && strstr(*known, seen)))
		return;
	if (*known)
		both = g_strdup_printf("%s vs %s", *known, seen);
	text_set(known, both ?: seen);
}

static void merge_seen(struct environment *known, const struct environment *seen)
{
	if (!seen)
		return;
	merge_fact(&known->cpu, seen->cpu);
	merge_fact(&known->governor, seen->governor);
	merge_fact(&known->mitigations, seen->mitigations);
	merge_fact(&known->workload_version, seen->workload_version);
}

void describe_environment(struct setup *setup, const struct bench *bench)
{
	g_autoptr(Environment) earlier = setup->environment;

	setup->environment = describe_hardware(bench->machine);
	merge_seen(setup->environment, earlier);
	FOR_EACH(struct variant, variant, bench->plan->variants)
		merge_seen(setup->environment,
			   g_hash_table_lookup(bench->environments, variant->name));
}

/* Only what all of a group's jobs have can be said of the cell. */
static void list_shared_options(Strings *shared, const struct job *job)
{
	g_autoptr(Strings) first = ini_assignments(job->options, job->kind->section);

	strings_set(shared, strings_vector(first));
	if (!job->companions)
		return;
	FOR_EACH(struct job, companion, job->companions) {
		g_autoptr(Strings) its_own = ini_assignments(companion->options,
							     job->kind->section);

		for (guint i = shared->len; i--;)
			if (!strings_have(its_own, shared->pdata[i]))
				strings_remove(shared, i);
	}
}

static enum cell_kind kind_of(const struct cell *cell)
{
	if (job_is_only_timed(&cell->job))
		return CELL_COMMAND;
	if (cell->machine->shares_clock)
		return cell->job.hipri ? CELL_SEVERAL_CPUS_POLLED : CELL_SEVERAL_CPUS;
	if (cell->job.kind->counts_operations)
		return cell->machine->counts_instructions ? CELL_COUNTED_OPERATIONS :
							    CELL_OPERATIONS;
	if (cell->device.is_counted_drive ||
	    (cell->machine->counts_instructions && cell->device.latency))
		return cell->job.takes_no_latency ? CELL_WAITING_RATES : CELL_WAITING;
	return cell->job.takes_no_latency ? CELL_RATES : CELL_TIMED;
}

/* null_blk only stands in for a drive, so there its keys go. */
static void list_for_hardware(Strings *flags, const struct cell *cell)
{
	bool stands_in = cell->device.kind->is_remade_without_module;

	if (!cell->job.kind->counts_operations || cell->job.changes_machine ||
	    !cell->machine->counts_instructions)
		return;
	FOR_EACH(struct layer_spec, layer, cell->device.layers)
		if (layer->kind->only_in_guest)
			return;
	FOR_EACH(struct ini_entry, entry, cell->settings) {
		g_autofree char *flag = g_strdup_printf("%s.%s=%s", entry->section, entry->key,
							entry->value);

		if (!matches("(workload\\.type|machine\\..*)=.*|.*\\.file_size=.*|queue\\."
			     "scheduler=none",
			     flag) &&
		    !(stands_in && matches("module\\..*|device\\.(?!stack=).*", flag)))
			strings_add(flags, "%s", flag);
	}
	if (cell->job.clones > 1)
		strings_add(flags, "workload.jobs=%d", cell->job.clones);
}

static struct cell_facts *describe_cell(const struct plan *plan, const struct cell *cell)
{
	g_autoptr(Strings) paths = device_typical_paths(cell);
	g_autoptr(Strings) command = cell->job.kind->command(&cell->job, &cell->placement,
							     strings_vector(paths), 1);
	struct cell_facts *facts = cell_facts_new();

	facts->name = g_strdup(cell->name);
	facts->device = device_describe(cell, cell->machine);
	if (cell->machine != plan->machine)
		facts->cpus = cell->machine->cpus;
	facts->kind = g_strdup(cell_kind_name(kind_of(cell)));
	g_ptr_array_extend_and_steal(facts->keys, cell_keys_copy(cell->keys));
	facts->placement = placement_describe(&cell->placement);
	list_shared_options(facts->options, &cell->job);
	list_for_hardware(facts->on_hardware, cell);
	strings_set(facts->command, strings_vector(command));
	return facts;
}

/* Whoever names an event or a command wants to see it; whoever has two boxes, what each does. */
static void list_extra_metrics(Strings *metrics, const struct plan *plan)
{
	g_autoptr(Strings) from_hooks = plan_user_metrics(plan);

	strings_set(metrics, strings_vector(from_hooks));
	FOR_EACH(struct cell, cell, plan->cells)
		JSON_FOR_EACH_KEY(name, cell->job.figures)
			strings_add_once(metrics, name);
	if (machine_has_own_target(plan->machine))
		strings_add_all(metrics, ARGV("host_cpu_us_per_io", "target_cpu_us_per_io"));
	for (const char *const *event = ini_words(plan->perf_events); event && *event; event++)
		strings_add(metrics, "perf.%s_per_io", *event);
}

static void describe_cells(struct setup *setup, const struct plan *plan,
			   const struct setup *identity)
{
	for (guint i = 0; i < plan->cells->len; i++) {
		struct cell_facts *facts = describe_cell(plan, plan->cells->pdata[i]);

		strings_set(facts->conditions,
			    strings_vector(
				    ((struct cell_facts *)identity->cells->pdata[i])->conditions));
		g_ptr_array_add(setup->cells, facts);
	}
}

static void add_variant(struct setup *setup, const struct machine *machine, guint index,
			const struct variant_facts *identity, const struct watch *watch)
{
	struct variant_facts *variant;

	if (setup_find_variant(setup, identity->name))
		return;
	variant = describe_variant(machine, index);
	strings_set(variant->conditions, strings_vector(identity->conditions));
	describe_changes(variant, machine, index, watch);
	g_ptr_array_add(setup->variants, variant);
}

static bool changes_what_is_measured(const struct plan *plan, const char *override)
{
	g_autofree char *pattern =
		g_strdup_printf("(%s|device|matrix|placement|workload|(layer|case).*)\\..*",
				plan->workload->section);

	return matches(pattern, override) && !matches("\\w+\\.(runtime|ramp_time)=.*", override);
}

/* An experiment's title speaks of the experiment as its file has it. */
static char *true_title(const struct plan *plan)
{
	if (ini_find(plan->overrides, "experiment", "title"))
		return g_strdup(plan->title);
	FOR_EACH(char, override, plan->request->overrides)
		if (changes_what_is_measured(plan, override) &&
		    !matches("device\\.(path|pci)=.*", override))
			return g_strdup_printf("A variation of the experiment %s",
					       plan->experiment);
	if ((plan->pasted->len && !streq(plan->experiment, AUTO_EXPERIMENT)) ||
	    (!plan->pasted->len && plan->of_modprobe->len))
		return g_strdup_printf("A variation of the experiment %s", plan->experiment);
	if (plan->request->cell)
		return g_strdup_printf("%s, only at %s", plan->title, plan->request->cell);
	return g_strdup(plan->title);
}

static void identify_source(struct setup *setup, const struct machine *machine)
{
	const struct kernel *baseline = kernel_on(machine, 0);
	g_autofree char *config = baseline ? kernel_config(baseline) : NULL;
	g_autofree char *hash = NULL;

	if (!baseline)
		return;
	hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, config, -1);
	g_free(setup->config_hash);
	setup->config_hash = g_strndup(hash, strlen(baseline->facts->identity));
	if (!machine->builder->source->commit)
		text_set(&setup->source_hash, machine->builder->source->identity);
}

void describe_run(struct setup *setup, const struct machine *machine, const struct setup *identity,
		  const Watches *watches)
{
	const struct plan *plan = machine->plan;

	strings_set(setup->conditions, strings_vector(identity->conditions));
	if (!setup->cells->len)
		describe_cells(setup, plan, identity);
	for (guint i = 0; i < plan->variants->len; i++)
		add_variant(setup, machine, i, identity->variants->pdata[i], watches->pdata[i]);
	identify_source(setup, machine);
	list_device_settings(setup->device_settings, plan);
	record_show(setup, SHOWN_FOR_RUNS);
	g_free(setup->title);
	setup->title = true_title(plan);
	text_set(&setup->layout, plan->has_steps ? "columns" : plan->layout);
	text_set(&setup->experiment, plan->experiment);
	text_set(&setup->machine, plan->machine->name);
	setup->steps = plan->has_steps;
	setup->profiled = plan->collect && g_strv_contains(ini_words(plan->collect), "profile");
	setup->measures_noise = plan->measures_noise && setup->variants->len == 2;
	if (plan->metrics)
		strings_set(setup->metrics, ini_words(plan->metrics));
	else if (plan->workload->counts_operations)
		strings_set(setup->metrics, ARGV("ops_per_s", "disk_requests_per_io"));
	else if (plan->workload->runs_to_its_end)
		strings_set(setup->metrics, ARGV("elapsed_s"));
	list_extra_metrics(setup->extra_metrics, plan);
}
