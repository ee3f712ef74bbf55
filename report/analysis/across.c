// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/across.h"

#include "model/identity.h"
#include "model/measurement.h"
#include "lib/process.h"

static void compare_texts(Strings *differences, const char *what, const char *first,
			  const char *second)
{
	if (!streq(first, second))
		strings_add(differences, "the %s (%s against %s)", what, first ?: "unknown",
			    second ?: "unknown");
}

static void compare_counts(Strings *differences, const char *what, int first, int second)
{
	if (first != second)
		strings_add(differences, "the %s (%d against %d)", what, first, second);
}

static void list_own_options(Strings *differences, const struct cell_facts *cell,
			     const struct cell_facts *other)
{
	FOR_EACH(char, option, cell->options) {
		g_autofree char *text = g_strdup_printf("fio's options (only one has %s)", option);

		if (!strings_have(other->options, option))
			strings_add_once(differences, text);
	}
}

static void compare_cells(Strings *differences, const struct cell_facts *a,
			  const struct cell_facts *b)
{
	list_own_options(differences, a, b);
	list_own_options(differences, b, a);
	if (differences->len)
		return;
	compare_texts(differences, "device", a->device, b->device);
	compare_texts(differences, "placement", a->placement, b->placement);
}

static void compare_environments(Strings *differences, const struct environment *a,
				 const struct environment *b)
{
	if (!a || !b) {
		compare_texts(differences, "machine's type", a ? a->type : NULL,
			      b ? b->type : NULL);
		return;
	}
	compare_texts(differences, "machine's type", a->type, b->type);
	compare_texts(differences, "machine's emulated", a->emulated ? "true" : "false",
		      b->emulated ? "true" : "false");
	compare_texts(differences, "machine's arch", a->arch, b->arch);
	compare_texts(differences, "machine's cpu", a->cpu, b->cpu);
	compare_counts(differences, "machine's cpus", a->cpus, b->cpus);
	compare_counts(differences, "machine's nodes", a->nodes, b->nodes);
	compare_texts(differences, "machine's drive", a->drive, b->drive);
	compare_texts(differences, "machine's nic", a->nic, b->nic);
	compare_texts(differences, "machine's fio", a->workload_version, b->workload_version);
}

static const char *method_of(const struct setup *setup)
{
	if (!setup->cells->len || !streq(setup->clock, CLOCK_COUNTED))
		return NULL;
	return ((struct cell_facts *)setup->cells->pdata[0])->kind ? "fio's measured time" :
								     "fio's ramp";
}

/* For what has no identity: a pack, an import, or a run of an earlier release. */
static void compare_descriptions(Strings *differences, const struct setup *a, const struct setup *b)
{
	FOR_EACH(struct cell_facts, cell, a->cells) {
		const struct cell_facts *other = setup_find_cell(b, cell->name);

		if (other)
			compare_cells(differences, cell, other);
	}
	if (a->device_settings->len && b->device_settings->len)
		conditions_compare(differences, a->device_settings, b->device_settings,
				   POOL_AS_ONE);
	compare_texts(differences, "clock", a->clock, b->clock);
	if (method_of(a) && method_of(b))
		compare_texts(differences, "window", method_of(a), method_of(b));
}

static Strings *machines_of(const struct run *run)
{
	Strings *machines = strings_new();

	FOR_EACH(struct measurement, measurement, run->measurements)
		strings_add_once(machines, measurement->machine);
	strings_sort(machines);
	return machines;
}

static Strings *differences_of(const struct run *a, const struct run *b, bool *same_machines)
{
	g_autoptr(Strings) first = machines_of(a);
	g_autoptr(Strings) second = machines_of(b);
	g_autofree char *first_names = strings_join(first, " and ");
	g_autofree char *second_names = strings_join(second, " and ");
	bool have_identities = setup_has_identity(a->setup) && setup_has_identity(b->setup);
	Strings *differences = have_identities ?
				       identity_differences(a->setup, b->setup, POOL_ACROSS_RUNS) :
				       strings_new();

	if (!have_identities)
		compare_descriptions(differences, a->setup, b->setup);
	if (!streq(first_names, second_names)) {
		strings_add(differences, "the machine ('%s' against '%s')", first_names,
			    second_names);
		*same_machines = false;
	}
	compare_environments(differences, a->setup->environment, b->setup->environment);
	return differences;
}

static char *full_name(const struct run *run, const char *variant)
{
	return g_strdup_printf("%" G_GINT64_FORMAT ":%s", run->id, variant);
}

/* Rounds are numbered on, so that samples pair only within their own run. */
static void take_over(struct run *joined, struct run *run, bool is_first, bool same_machines)
{
	int offset = 0;

	FOR_EACH(struct measurement, measurement, joined->measurements)
		offset = MAX(offset, measurement->round);
	FOR_EACH(char, name, run->variants)
		strings_take(joined->variants, full_name(run, name));
	FOR_EACH(struct variant_facts, variant, run->setup->variants) {
		struct variant_facts *renamed = record_copy(variant);
		g_autofree char *name = full_name(run, variant->name);

		text_set(&renamed->name, name);
		g_ptr_array_add(joined->setup->variants, renamed);
	}
	FOR_EACH(struct cell_facts, cell, run->setup->cells)
		if (!setup_find_cell(joined->setup, cell->name))
			g_ptr_array_add(joined->setup->cells, record_copy(cell));
	FOR_EACH(struct measurement, measurement, run->measurements) {
		g_autofree char *name = measurement->variant;

		measurement->variant = full_name(run, name);
		measurement->round += offset;
		if (!same_machines)
			*measurement->machine = '\0';
	}
	FOR_EACH(char, warning, run->setup->warnings)
		strings_add(joined->setup->warnings, "run %" G_GINT64_FORMAT ": %s", run->id,
			    warning);
	FOR_EACH(char, lack, run->setup->lacks)
		strings_add_once(joined->setup->lacks, lack);
	strings_add_all(joined->setup->lost, strings_vector(run->setup->lost));
	if (!is_first)
		joined->setup->missing_shards += setup_missing_shards(run->setup);
	g_ptr_array_extend_and_steal(joined->measurements, run->measurements);
	run->measurements = g_ptr_array_new();
	if (!streq(run->state, RUN_FINISHED))
		run_set_state(joined, run->state);
}

/* The first run's, less what holds only for its own variants. */
static struct setup *joined_setup(const struct setup *first)
{
	struct setup *setup = record_copy(first);

	g_ptr_array_set_size(setup->variants, 0);
	g_ptr_array_set_size(setup->reproduce, 0);
	g_clear_pointer(&setup->repetition, record_free);
	strings_clear(setup->warnings);
	strings_clear(setup->lost);
	setup->extended = true;
	setup->measures_noise = false;
	setup->steps = false;
	record_show(setup, SHOWN_FOR_JOINS);
	return setup;
}

static bool check_named_once(const Runs *runs, GError **error)
{
	FOR_EACH(struct run, run, runs)
		FOR_EACH(struct run, other, runs)
			if (other != run && other->id == run->id)
				return fail_input(error,
						  "run %" G_GINT64_FORMAT
						  " is named twice; name each run once",
						  run->id);
	return true;
}

struct run *runs_join(const Runs *runs, const Strings *known_differences, bool force,
		      GError **error)
{
	const struct run *first = runs->pdata[0];
	g_autoptr(Run) joined = run_new();
	bool same_machines = true;

	if (!check_named_once(runs, error))
		return NULL;
	record_free(joined->setup);
	joined->setup = joined_setup(first->setup);
	if (known_differences->len && !force) {
		fail_input(error, "the runs measured other jobs: %s; --force compares them anyway",
			   strings_vector(known_differences)[0]);
		return NULL;
	}
	strings_add_all(joined->setup->warnings, strings_vector(known_differences));
	for (guint i = 1; i < runs->len; i++) {
		const struct run *run = runs->pdata[i];
		g_autoptr(Strings) differences = differences_of(first, run, &same_machines);
		g_autofree char *list = strings_join(differences, "; ");
		g_autofree char *text = g_strdup_printf("runs %" G_GINT64_FORMAT
							" and %" G_GINT64_FORMAT " differ in %s",
							first->id, run->id, list);

		if (differences->len && !force) {
			fail_input(error, "%s; --force compares them anyway", text);
			return NULL;
		}
		if (differences->len)
			strings_add(joined->setup->warnings, "%s", text);
	}
	joined->baseline = full_name(first, first->baseline);
	run_set_state(joined, RUN_FINISHED);
	FOR_EACH(struct run, run, runs)
		take_over(joined, run, run == first, same_machines);
	return g_steal_pointer(&joined);
}

static void compare_kernels(Strings *differences, const struct setup *a, const struct setup *b)
{
	FOR_EACH(struct variant_facts, variant, a->variants) {
		const struct variant_facts *other = setup_find_variant(b, variant->name);

		if (!variant->kernel || !other || !other->kernel)
			continue;
		compare_texts(differences, "release", variant->kernel->release,
			      other->kernel->release);
		compare_texts(differences, "compiler", variant->kernel->compiler,
			      other->kernel->compiler);
		compare_texts(differences, "base commit", kernel_facts_commit(variant->kernel),
			      kernel_facts_commit(other->kernel));
		return;
	}
}

Strings *setups_differences(const struct setup *packed, const struct setup *repeated)
{
	Strings *differences = strings_new();

	compare_descriptions(differences, packed, repeated);
	compare_counts(differences, "number of cells", (int)packed->cells->len,
		       (int)repeated->cells->len);
	FOR_EACH(char, override, repeated->overrides)
		if (!strings_have(packed->overrides, override))
			strings_add(differences, "--set %s", override);
	compare_kernels(differences, packed, repeated);
	compare_texts(differences, "tarball's hash", packed->source_hash, repeated->source_hash);
	compare_texts(differences, "config's hash", packed->config_hash, repeated->config_hash);

	compare_texts(differences, "version of patchbench", packed->version, repeated->version);
	compare_environments(differences, packed->environment, repeated->environment);
	if (packed->environment && repeated->environment)
		compare_texts(differences, "version of QEMU", packed->environment->qemu,
			      repeated->environment->qemu);
	return differences;
}
