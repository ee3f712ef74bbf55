// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/needs.h"

#include "runner/plan/tuning.h"
#include "lib/process.h"

static void add_needs(NeedsList *all, const struct needs *needs)
{
	if (!g_ptr_array_find(all, needs, NULL))
		g_ptr_array_add(all, (void *)needs);
}

static void add_needs_of_cell(NeedsList *all, const struct plan *plan, const struct cell *cell)
{
	add_needs(all, &cell->job.kind->needs);
	if (hooks_precondition_cell(&plan->hooks, cell))
		add_needs(all, &plan->hooks.precondition->kind->needs);
	add_needs(all, &cell->device.kind->needs);
	if (cell->device.more_needs)
		add_needs(all, cell->device.more_needs);
	FOR_EACH(struct layer_spec, layer, cell->device.layers)
		add_needs(all, &layer->kind->needs);
}

NeedsList *plan_needs(const struct plan *plan)
{
	NeedsList *all = g_ptr_array_new();

	FOR_EACH(struct cell, cell, plan->cells)
		add_needs_of_cell(all, plan, cell);
	return all;
}

Cells *plan_firm_cells(const struct plan *plan)
{
	Cells *cells = g_ptr_array_new();

	FOR_EACH(struct cell, cell, plan->cells)
		if (!plan->search || !cell->job.kind->counts_operations)
			g_ptr_array_add(cells, cell);
	return cells;
}

Strings *cell_programs(const struct plan *plan, const struct cell *cell)
{
	g_autoptr(NeedsList) all = g_ptr_array_new();
	Strings *programs = hooks_programs(&plan->hooks);

	add_needs_of_cell(all, plan, cell);
	FOR_EACH(char, name, cell->job.programs)
		strings_add_once(programs, name);
	FOR_EACH(const struct needs, needs, all) {
		g_auto(GStrv) names = split_words(needs->programs);

		for (char **name = names; *name; name++)
			strings_add_once(programs, *name);
	}
	return programs;
}

Strings *plan_kconfig(const struct plan *plan, const struct machine_spec *machine)
{
	g_autoptr(NeedsList) all = plan_needs(plan);
	Strings *lines = strings_new();

	FOR_EACH(const struct needs, needs, all) {
		g_auto(GStrv) own = split_words(needs->kconfig);

		for (char **line = own; *line; line++)
			strings_add_once(lines, *line);
	}
	FOR_EACH(struct variant, variant, plan->variants) {
		g_autoptr(Schedulers) schedulers = plan_schedulers(plan, machine, variant);

		FOR_EACH(const struct scheduler, scheduler, schedulers) {
			g_autofree char *line = g_strdup_printf("CONFIG_%s=m", scheduler->symbol);

			if (!scheduler->is_built_by_default)
				strings_add_once(lines, line);
		}
	}
	strings_sort(lines);
	return lines;
}

char *needs_lacking(const NeedsList *all, bool (*has_program)(const char *name, void *data),
		    void *data)
{
	g_autoptr(Strings) programs = strings_new();
	g_autoptr(Strings) packages = strings_new();
	g_autoptr(Strings) remedies = strings_new();
	g_autofree char *program_list = NULL;
	g_autofree char *package_list = NULL;
	g_autofree char *remedy_list = NULL;

	FOR_EACH(const struct needs, needs, all) {
		g_auto(GStrv) names = split_words(needs->programs);

		for (char **name = names; *name; name++) {
			if (has_program(*name, data))
				continue;
			strings_add_once(programs, *name);
			if (needs->remedy)
				strings_add_once(remedies, needs->remedy);
			else
				strings_add_once(packages, needs->packages);
		}
	}
	if (!programs->len)
		return NULL;
	program_list = strings_join(programs, ", ");
	package_list = strings_join(packages, " ");
	if (packages->len)
		strings_add(remedies, "on Debian: apt-get install %s", package_list);
	remedy_list = strings_join(remedies, "; ");
	return g_strjoin("; ", program_list, remedy_list, NULL);
}

Strings *plan_own_programs(const struct plan *plan)
{
	Strings *programs = hooks_programs(&plan->hooks);

	FOR_EACH(struct cell, cell, plan->cells)
		FOR_EACH(char, name, cell->job.programs)
			strings_add_once(programs, name);
	return programs;
}

/* With those of each device that every config has, so that one kernel serves all of these. */
static void add_modules_of_kinds(Strings *modules, const struct plan *plan)
{
	g_autoptr(NeedsList) all = plan_needs(plan);

	FOR_EACH_KIND(device_kind, kind, plan->kinds->devices)
		if (!kind->needs.kconfig)
			add_needs(all, &kind->needs);
	FOR_EACH(const struct needs, needs, all) {
		g_auto(GStrv) names = split_words(needs->modules);

		for (char **name = names; *name; name++)
			strings_add_once(modules, *name);
	}
}

static void add_named_modules(Strings *modules, const Ini *ini, const char *section)
{
	INI_FOR_EACH(entry, ini, section) {
		g_autofree char *module = first_match("\\A([\\w-]+)\\.", entry->key);

		if (module)
			strings_add_once(modules, g_strdelimit(module, "-", '_'));
	}
}

Strings *plan_modules(const struct plan *plan, const struct machine_spec *machine)
{
	Strings *modules = strings_new();

	add_modules_of_kinds(modules, plan);
	FOR_EACH(struct variant, variant, plan->variants) {
		g_autoptr(Schedulers) schedulers = plan_schedulers(plan, machine, variant);

		FOR_EACH(const struct scheduler, scheduler, schedulers)
			strings_add_once(modules, scheduler->module);
		add_named_modules(modules, variant->settings, "cmdline");
		FOR_EACH(struct cell, cell, plan->cells) {
			g_autoptr(Ini) tuning = plan_tuning(plan, machine, variant, cell, NULL);

			add_named_modules(modules, tuning, "module");
		}
	}
	strings_sort(modules);
	return modules;
}

void plan_drop_untriable(struct plan *plan, bool (*has_program)(const char *name, void *data),
			 void *data)
{
	g_autoptr(NeedsList) all = plan_needs(plan);

	FOR_EACH(const struct needs, needs, all) {
		g_autoptr(NeedsList) one = g_ptr_array_new();
		g_autofree char *lacking = NULL;
		guint before = plan->cells->len;

		add_needs(one, needs);
		lacking = needs_lacking(one, has_program, data);
		for (guint i = plan->cells->len; lacking && i-- && plan->cells->len > 1;) {
			const struct cell *cell = plan->cells->pdata[i];
			g_autoptr(NeedsList) own = g_ptr_array_new();

			add_needs_of_cell(own, plan, cell);
			if (cell->job.kind->counts_operations && g_ptr_array_find(own, needs, NULL))
				g_ptr_array_remove_index(plan->cells, i);
		}
		if (plan->cells->len < before)
			strings_add(plan->notes,
				    "%u microbenchmarks are left out, since there is no %s",
				    before - plan->cells->len, lacking);
	}
}

Strings *cell_modules(const struct plan *plan, const struct cell *cell)
{
	const struct scheduler *scheduler =
		scheduler_find(ini_value(cell->settings, "queue", "scheduler"));
	Strings *modules = strings_of(ARGV(scheduler ? scheduler->module : NULL));
	g_autoptr(NeedsList) all = g_ptr_array_new();

	add_needs_of_cell(all, plan, cell);
	FOR_EACH(const struct needs, needs, all) {
		g_auto(GStrv) names = split_words(needs->modules);

		strings_add_all(modules, (const char *const *)names);
	}
	return modules;
}

static bool could_set_tracing_up(const Ini *ini)
{
	return ini_first(ini, "cmdline") || ini_first(ini, "sysfs") || ini_first(ini, "sysctl");
}

bool plan_may_trace(const struct plan *plan)
{
	g_autoptr(Strings) programs = plan_own_programs(plan);
	const char *const *collectors = ini_words(plan->collect);
	bool may = programs->len || plan->request->gives_shell || plan->perf_events ||
		   !collectors || g_strv_contains(collectors, "perf") ||
		   g_strv_contains(collectors, "profile") ||
		   could_set_tracing_up(plan->machine->ini);

	FOR_EACH(struct variant, variant, plan->variants)
		may |= could_set_tracing_up(variant->settings);
	FOR_EACH(struct cell, cell, plan->cells)
		may |= could_set_tracing_up(cell->settings);
	return may;
}

void plan_drop_counted_drives(struct plan *plan, const char *reason)
{
	guint before = plan->cells->len;

	for (guint i = plan->cells->len; i-- && plan->cells->len > 1;) {
		const struct cell *cell = plan->cells->pdata[i];

		if (cell->job.kind->counts_operations && cell->device.is_counted_drive)
			g_ptr_array_remove_index(plan->cells, i);
	}
	if (plan->cells->len < before)
		strings_add(plan->notes, "the microbenchmarks on nvme-pci are left out, since %s",
			    reason);
}
