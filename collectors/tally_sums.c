// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/tally_sums.h"

#include <math.h>

#include "collectors/tally.h"
#include "lib/cpuset.h"

static void add_sum(const struct derivation *from, const json_t *sums, const char *name)
{
	g_autofree char *metric = g_strconcat(name, "_per_io", NULL);

	if (!measurement_find(from->measurement, metric))
		measurement_add(from->measurement, metric, json_get_figure(sums, name) / from->ios,
				NULL);
}

static void add_drive(const struct derivation *from, const json_t *sums, bool has_cpus,
		      bool has_nodes)
{
	double interrupts = json_get_figure(sums, "device_irqs");

	add_sum(from, sums, "doorbells");
	add_sum(from, sums, "device_irqs");
	add_sum(from, sums, "polled_completions");
	if (!measurement_find(from->measurement, "ios_per_irq"))
		measurement_add(from->measurement, "ios_per_irq",
				interrupts ? from->ios / interrupts : NAN,
				interrupts ? NULL : "the device raised no interrupts");
	if (has_cpus)
		add_sum(from, sums, "ring_lines");
	if (has_nodes) {
		add_sum(from, sums, "far_ring_lines");
		add_sum(from, sums, "drive_far_lines");
	}
}

/* The two ends of a fabric are told apart by their CPUs. */
static void add_cpus(const struct derivation *from, const json_t *sums)
{
	const char *list = json_get_text(from->context, "target_cpus");
	g_autoptr(Cpuset) target = list ? cpuset_parse(list) : NULL;
	const char *missing = json_get_bool(from->context, "target_is_shared") ?
				      "the target has no CPU of its own" :
				      NULL;
	double of_initiator = 0, of_target = 0;

	for (int cpu = 0;; cpu++) {
		g_autofree char *name = g_strdup_printf("cpu%d_kernel_insns", cpu);

		if (!json_object_get(sums, name))
			break;
		add_sum(from, sums, name);
		*(target && hwloc_bitmap_isset(target, cpu) ? &of_target : &of_initiator) +=
			json_get_figure(sums, name) / from->ios;
	}
	if (!target)
		return;
	measurement_add(from->measurement, "initiator_insns_per_io", of_initiator, missing);
	measurement_add(from->measurement, "target_insns_per_io", of_target, missing);
}

void tally_derive_sums(const struct derivation *from)
{
	g_autoptr(json_t) sums = json_loads(
		evidence_text(from->measurement, TALLY_COLLECTOR, "sums") ?: "", 0, NULL);
	bool has_cpus = json_get_bool(from->context, "shared_clock");
	bool has_nodes = json_object_size(json_object_get(from->context, "nodes")) > 1;

	if (!sums)
		return;
	if (json_get_bool(from->context, "counted_drive"))
		add_drive(from, sums, has_cpus, has_nodes);
	if (has_cpus)
		add_cpus(from, sums);
	if (has_nodes)
		add_sum(from, sums, "far_memory_lines");
}
