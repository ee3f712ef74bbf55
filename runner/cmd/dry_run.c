// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/dry_run.h"

#include "lib/interrupt.h"
#include "lib/process.h"
#include "lib/units.h"
#include "runner/cmd/command.h"
#include "runner/device/device.h"
#include "runner/kernel/build.h"
#include "runner/plan/needs.h"
#include "runner/plan/order.h"
#include "runner/plan/tuning.h"
#include <stdio.h>

#define MOST_ROUNDS_SHOWN 8

static const char *describe_kernel(const struct builder *builder, const struct variant *variant)
{
	if (!builder)
		return "on the running kernel";
	return builder_has(builder, variant) ? "cached" : "to be built";
}

static void print_variant(const struct plan *plan, const struct builder *builder,
			  const struct variant *variant)
{
	const struct cell *first = plan->cells->pdata[0];
	g_autoptr(Ini) tuning = plan_tuning(plan, plan->machine, variant, first, NULL);

	print_text("%s: %s (%s)\n", variant == plan->variants->pdata[0] ? "baseline" : "variant",
		   variant->name, describe_kernel(builder, variant));
	if (variant->base)
		print_text("  base: %s\n", variant->base);
	FOR_EACH(struct patch, patch, variant->patches)
		print_text("  %s\n", patch->path);
	FOR_EACH(struct ini_entry, entry, variant->settings) {
		if (matches("kconfig|cmdline", entry->section))
			print_text("  %s: %s = %s\n", entry->section, entry->key, entry->value);
	}
	FOR_EACH(struct ini_entry, entry, tuning)
		if (!ini_find(first->point, entry->section, entry->key))
			print_text("  %s: %s = %s\n", entry->section, entry->key, entry->value);
}

static void print_cell(const struct plan *plan, const struct cell *cell)
{
	g_autofree char *device = device_describe(cell, cell->machine);
	g_autofree char *queues = queue_counts_to_text(device_spec_queues(&cell->device, 0));
	g_autofree char *placement = placement_describe(&cell->placement);
	g_autoptr(Strings) paths = device_typical_paths(cell);
	bool is_held = cell->device.is_given && !cell->device.layers->len;
	g_autoptr(Strings) argv = NULL;
	g_autofree char *command = NULL;

	argv = cell->job.kind->command(&cell->job, &cell->placement,
				       is_held ? ARGV(HELD_PATH) : strings_vector(paths), 1);
	command = argv_to_text(strings_vector(argv));
	print_text("\ncell %s\n  %s", cell->name, device);
	if (cell->device.shared_keys & KEY_IO_QUEUES)
		print_text("; %s default/read/poll queues", queues);
	print_text("\n  %s\n  %s\n", placement, command);
	if (cell->device.opens_path)
		print_text("  descriptor %d is %s\n", HELD_FD,
			   plan->machine->pci ?: plan->machine->path);
}

static void print_order(const struct plan *plan)
{
	int count = (int)plan->variants->len;

	putchar('\n');
	for (int round = 1; round <= MIN(plan->rounds, MOST_ROUNDS_SHOWN); round++) {
		print_text("round %d:", round);
		for (int position = 0; position < count; position++)
			print_text(" %s",
				   ((struct variant *)plan->variants
					    ->pdata[order_variant_at(count, round, position)])
					   ->name);
		putchar('\n');
	}
	if (plan->rounds > MOST_ROUNDS_SHOWN)
		print_text("and so on, to round %d\n", plan->rounds);
	if (plan->max_rounds > plan->rounds)
		print_text("then more until the gate is decided, up to %d\n", plan->max_rounds);
}

static const struct builder *first_builder(const struct machine *host)
{
	FOR_EACH_SIDE(side, host)
		if (side->builder)
			return side->builder;
	return NULL;
}

static double seconds_for_boots(const struct plan *plan, int boots)
{
	int turns = (boots + plan->machine->parallel - 1) / plan->machine->parallel;

	return turns * plan_seconds_per_boot(plan);
}

static void print_plan(const struct machine *host)
{
	const struct plan *plan = host->plan;
	const struct builder *builder = first_builder(host);
	const struct machine_spec *machine = plan->machine;
	g_autoptr(Cells) firm = plan_firm_cells(plan);
	int boots = plan->rounds * (int)plan->variants->len;
	g_autofree char *building =
		format_duration(builder ? builder_seconds(builder, plan->variants) : 0);
	g_autofree char *measuring = format_duration(seconds_for_boots(plan, boots));

	print_text("experiment: %s (%s)\n", plan->experiment, plan->title);
	print_text("machine: %s (%s; CPUs: %d, nodes: %d; %s clock; %d at a time)\n", machine->name,
		   machine->kind->name, machine->cpus, machine->nodes,
		   machine->counts_instructions ? CLOCK_COUNTED : CLOCK_REAL, machine->parallel);
	for (const struct machine *side = host; side && side->spec->boot_method;
	     side = side->target)
		print_text("%s: %s\n", side == host ? "boot" : "target's boot",
			   side->builder ? side->spec->boot_method : "none");
	if (builder)
		print_text("kernel: %s with %s\ncompiler: %s\n", builder->source->label,
			   builder->kconfig.label, builder->compiler.version);
	FOR_EACH(struct variant, variant, plan->variants)
		print_variant(plan, builder, variant);
	if (plan->search)
		print_text("\nthe patches apply; the cells below are candidates, of which a search "
			   "measures a few\n");
	FOR_EACH(struct cell, cell, firm)
		print_cell(plan, cell);
	if (plan->search) {
		print_text("\nwith the microbenchmarks there are %u cells; those that run the "
			   "changed lines are measured\n",
			   plan->cells->len);
		print_order(plan);
		print_text("\ntime estimate: %s to build, and some minutes to search and measure\n",
			   building);
		return;
	}
	print_order(plan);
	print_text("\ntime estimate: %s to build, %s for %d boots and %u measurements\n", building,
		   measuring, boots, boots * plan->cells->len);
}

bool dry_run(const struct machine *host, GError **error)
{
	interrupt_catch();
	if (!machine_try_variants(host, error))
		return false;
	print_plan(host);
	return true;
}

void print_time_of_bisection(const struct machine *host, int comparisons)
{
	const struct plan *plan = host->plan;
	double building = host->builder ? builder_seconds(host->builder, plan->variants) : 0;
	/* The good end is measured once where its figures can be reused. */
	bool reuses = plan->machine->counts_instructions && !plan->request->no_reuse;
	int sides = reuses ? comparisons + 1 : 2 * comparisons;
	g_autofree char *total = format_duration(building +
						 (comparisons - 1) * INCREMENTAL_BUILD_SECONDS +
						 seconds_for_boots(plan, sides * plan->rounds));

	print_text("that compares the ends; the whole bisection takes about %d comparisons, and %s "
		   "or more if commits change headers\n",
		   comparisons, total);
}

static void print_patched_files(const struct variant *variant)
{
	FOR_EACH(struct patch, patch, variant->patches) {
		const Strings *files = patch_files(patch, NULL);
		g_autofree char *list = files ? strings_join(files, " ") : NULL;

		print_remark("  %s is built with %s, which changes %s\n", variant->name,
			     patch->path, list ?: "nothing that git can read");
	}
}

void print_what_pack_runs(const struct machine *host, const struct setup *packed)
{
	const struct plan *plan = host->plan;
	const struct builder *builder = first_builder(host);
	g_autoptr(Strings) programs = plan_own_programs(plan);
	g_autofree char *list = strings_join(programs, ", ");

	print_remark("building a patch runs its Makefiles on this host, %s:\n",
		     builder && !builder->is_sandboxed ? "as you" : "in a sandbox");
	FOR_EACH(struct variant, variant, plan->variants)
		print_patched_files(variant);
	print_remark("  machine '%s' then runs %s%s%s in %u cell%s\n", plan->machine->name,
		     plan->workload->name, *list ? ", " : "", list, plan->cells->len,
		     plural(plan->cells->len));
	if (builder && packed->source_hash &&
	    !streq(packed->source_hash, builder->source->identity))
		print_remark(
			"warning: the pack was measured on a tarball whose SHA-256 starts with %s, "
			"and %s is another; --kernel chooses the source\n",
			packed->source_hash, builder->source->label);
}
