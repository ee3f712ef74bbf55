// SPDX-License-Identifier: GPL-2.0-or-later
/* The keys of a QEMU guest, and the topology that they describe. */
#include "runner/machine/qemu/keys.h"

#include "lib/file.h"
#include "lib/process.h"
#include "lib/settings.h"
#include "lib/units.h"
#include "runner/tally/protocol.h"
#include "runner/machine/qemu/command.h"

#define LOCAL_DISTANCE 10
#define REMOTE_DISTANCE 20
#define BOOT_SECONDS 5
/* This host's seconds for each second on the counted clock. */
#define USUAL_COUNTED_SLOWDOWN 4
#define USUAL_SHARED_SLOWDOWN 25
#define WORST_COUNTED_SLOWDOWN 300

static const struct setting settings[] = {
	SETTING(guest_keys, clock, SETTING_TEXT, "real", .choices = "real counted"),
	SETTING(guest_keys, accel, SETTING_TEXT, "auto", .choices = "auto kvm tcg"),
	SETTING(guest_keys, cpu_model, SETTING_TEXT),
	SETTING(guest_keys, pin, SETTING_TEXT, "auto", .choices = "auto yes no"),
	SETTING(guest_keys, cpus, SETTING_INT, "2", 1, 128),
	SETTING(guest_keys, threads_per_core, SETTING_INT, "1", 1, 8),
	SETTING(guest_keys, nodes, SETTING_INT, "1", 1, 16),
	SETTING(guest_keys, device_node, SETTING_INT, "0", 0, 15),
	SETTING(guest_keys, memoryless, SETTING_TEXT),
	SETTING(guest_keys, distances, SETTING_TEXT),
	SETTING(guest_keys, memory, SETTING_SIZE, "1G", 512 * MIB, 1024LL * 1024 * MIB),
	SETTING(guest_keys, boot_timeout, SETTING_DURATION, "120s", G_TIME_SPAN_SECOND,
		G_TIME_SPAN_HOUR),
	SETTING(guest_keys, parallel, SETTING_INT, NULL, 1, 1024),
	{ 0 },
};

static bool use_real_clock(struct machine_spec *machine, GError **error)
{
	machine->feels_host_load = true;
	if (guest_keys_of(machine)->parallel > 1)
		return fail_machine_key(machine, "parallel", error,
					"guests on the real clock would disturb each other; only "
					"counted ones run side by side, so remove parallel");
	return true;
}

static bool use_counted_clock(struct machine_spec *machine, GError **error)
{
	const struct guest_keys *keys = guest_keys_of(machine);

	machine->counts_instructions = true;
	machine->shares_clock = machine->cpus > 1;
	machine->parallel = keys->parallel ?: (int)g_get_num_processors();
	machine->usual_slowdown = USUAL_COUNTED_SLOWDOWN;
	machine->worst_slowdown = WORST_COUNTED_SLOWDOWN;
	if (machine->shares_clock)
		machine->usual_slowdown = USUAL_SHARED_SLOWDOWN;
	if (machine->cpus > TALLY_MOST_CPUS)
		return fail_machine_key(
			machine, "cpus", error,
			"a counted guest has at most %d CPUs, since they take turns on "
			"one thread; ask for fewer",
			TALLY_MOST_CPUS);
	if (streq(keys->pin, "yes"))
		return fail_machine_key(
			machine, "pin", error,
			"a counted guest gives the same figures wherever it runs; remove pin");
	if (streq(keys->accel, "kvm"))
		return fail_machine_key(
			machine, "accel", error,
			"only emulation can count instructions, and KVM cannot; remove accel");
	return true;
}

static void add_groups(Cpusets *groups, int cpus, int size)
{
	for (int first = 0; first < cpus; first += size) {
		Cpuset *group = hwloc_bitmap_alloc();

		hwloc_bitmap_set_range(group, first, first + size - 1);
		g_ptr_array_add(groups, group);
	}
}

static bool read_distances(struct machine_spec *machine, GError **error)
{
	g_auto(GStrv) all = guest_keys_of(machine)->distances ?
				    split_on(guest_keys_of(machine)->distances, " \t,") :
				    NULL;
	char **words = all;

	if (words && (int)g_strv_length(words) != machine->nodes * machine->nodes)
		return fail_machine_key(machine, "distances", error,
					"%d nodes need %d distances, row by row", machine->nodes,
					machine->nodes * machine->nodes);
	FOR_EACH(struct node, node, machine->topology->nodes) {
		for (int to = 0; to < machine->nodes; to++) {
			gint64 distance = to == node->id ? LOCAL_DISTANCE : REMOTE_DISTANCE;

			if (words &&
			    (!parse_integer(*words++, &distance) || distance < LOCAL_DISTANCE ||
			     distance > 254 || (distance == LOCAL_DISTANCE) != (to == node->id)))
				return fail_machine_key(
					machine, "distances", error,
					"a node is 10 from itself, and 11 to 254 from another");
			node_set_distance(node, to, (int)distance);
		}
	}
	return true;
}

/* A guest has a socket, with a cache, for each node. Every boot is checked against this. */
static bool build_topology(struct machine_spec *machine, GError **error)
{
	g_autoptr(Cpuset) memoryless = guest_keys_of(machine)->memoryless ?
					       cpuset_parse(guest_keys_of(machine)->memoryless) :
					       hwloc_bitmap_alloc();
	struct topology *topology = machine->topology = topology_new();

	if (machine->cpus % (machine->nodes * guest_keys_of(machine)->threads_per_core))
		return fail_machine_key(machine, "cpus", error,
					"%d CPUs do not divide into %d nodes with %d threads per "
					"core; make cpus a multiple of both",
					machine->cpus, machine->nodes,
					guest_keys_of(machine)->threads_per_core);
	if (!memoryless || hwloc_bitmap_last(memoryless) >= machine->nodes ||
	    hwloc_bitmap_weight(memoryless) == machine->nodes)
		return fail_machine_key(
			machine, "memoryless", error,
			"memoryless lists some of the nodes 0 to %d, such as 0,2, but not all",
			machine->nodes - 1);
	if (machine->device_node >= machine->nodes)
		return fail_machine_key(machine, "device_node", error,
					"the machine has no node %d; nodes count from 0",
					machine->device_node);
	hwloc_bitmap_set_range(topology->cpus, 0, machine->cpus - 1);
	add_groups(topology->cores, machine->cpus, guest_keys_of(machine)->threads_per_core);
	add_groups(topology->caches, machine->cpus, machine->cpus / machine->nodes);
	for (int id = 0; id < machine->nodes; id++)
		hwloc_bitmap_copy(
			topology_add_node(topology, id, !hwloc_bitmap_isset(memoryless, id))->cpus,
			topology->caches->pdata[id]);
	return read_distances(machine, error);
}

bool guest_read_keys(struct machine_spec *machine, GError **error)
{
	struct guest_keys *keys = g_new0(struct guest_keys, 1);

	machine->keys = keys;
	if (!machine_read_keys(machine, settings, keys, error))
		return false;
	machine->cpus = keys->cpus;
	machine->nodes = keys->nodes;
	machine->device_node = keys->device_node;
	machine->memory = keys->memory;
	machine->is_guest = true;
	machine->is_emulated = streq(keys->clock, "counted") || streq(keys->accel, "tcg") ||
			       qemu_kvm_obstacle();
	machine->boot_seconds = BOOT_SECONDS;
	if (streq(keys->clock, "counted"))
		return use_counted_clock(machine, error) && build_topology(machine, error);
	return use_real_clock(machine, error) && build_topology(machine, error);
}
