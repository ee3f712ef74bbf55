// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/command.h"
#include "runner/plan/location.h"
#include "runner/tasks/look.h"

static struct {
	char *machine, *device;
	char **placements;
} flags;

static void print_nodes(const struct topology *topology)
{
	g_autofree char *all = cpuset_describe(topology->cpus);

	print_text("%s; cores: %u; last-level caches: %u\n", all, topology->cores->len,
		   topology->caches->len);
	FOR_EACH(struct node, node, topology->nodes) {
		g_autofree char *cpus = cpuset_describe(node->cpus);

		print_text("node %d: %s%s", node->id, cpus, node->has_memory ? "" : ", no memory");
		if (node_distance(node, node)) {
			fputs("; distances", stdout);
			FOR_EACH(struct node, other, topology->nodes)
				print_text(" %d", node_distance(node, other));
		}
		putchar('\n');
	}
}

static void print_device(const struct topology *topology, const char *name, const Cpuset *cpus)
{
	g_autoptr(Cpuset) nodes = topology_nodes_of(topology, cpus);
	g_autofree char *list = cpuset_to_list(nodes);

	print_text("%s: node %s\n", name, *list ? list : "unknown");
}

static bool print_placement(const struct landmarks *landmarks, const char *words, GError **error)
{
	g_autoptr(GError) cause = NULL;
	g_autoptr(Cpuset) cpus = location_cpus(landmarks, words, &cause);
	g_autofree char *list = cpus ? cpuset_to_list(cpus) : NULL;

	if (!cpus && error)
		return fail_input(error, "%s: %s", words, cause->message);
	print_text("  %-16s%s%s\n", words,
		   cpus ? "CPUs " : "impossible: ", cpus ? list : cause->message);
	return true;
}

static bool print_placements(const struct topology *topology, const char *device,
			     const Cpuset *near, GError **error)
{
	struct landmarks landmarks = { topology, near, hwloc_bitmap_first(topology->cpus) };

	print_text("\nplacements for %s, with the worker on CPU %d:\n", device,
		   landmarks.worker_cpu);
	for (char **words = flags.placements; words && *words; words++)
		if (!print_placement(&landmarks, *words, error))
			return false;
	if (flags.placements)
		return true;
	for (const char *const *words =
		     ARGV("near", "far", "unpinned", "worker", "worker-sibling", "worker-cache");
	     *words; words++)
		print_placement(&landmarks, *words, NULL);
	FOR_EACH(struct node, node, topology->nodes) {
		g_autofree char *words = g_strdup_printf("node:%d", node->id);

		print_placement(&landmarks, words, NULL);
	}
	return true;
}

static bool show_machine(const char *name, GError **error)
{
	g_autoptr(MachineSpec) spec = look_at_machine(name, console_progress(), error);
	const Cpuset *near;

	if (!spec)
		return false;
	if (flags.device)
		return fail_input(error, "--device: a machine's file says which drive or NIC "
					 "counts; leave the flag out");
	near = topology_node(spec->topology, spec->device_node)->cpus;
	print_nodes(spec->topology);
	print_device(spec->topology, "drive and NIC", near);
	return print_placements(spec->topology, "its devices", near, error);
}

static bool show_hardware(const char *xml_path, GError **error)
{
	g_autoptr(Topology) topology = topology_load(xml_path, error);
	g_autoptr(Strings) names = strings_new();
	const struct attached_device *chosen = NULL;

	if (!topology)
		return false;
	FOR_EACH(struct attached_device, device, topology->devices) {
		g_autofree char *path = g_strconcat("/dev/", device->name, NULL);
		g_autofree char *first_namespace = g_strconcat(flags.device ?: "", "n1", NULL);

		strings_add(names, "%s", device->name);
		if (!chosen && (!flags.device || streq(flags.device, device->name) ||
				streq(flags.device, path) || streq(first_namespace, device->name)))
			chosen = device;
	}
	if (flags.device && !chosen) {
		g_autofree char *advice = suggest_name(flags.device, strings_vector(names));

		return fail_input(error, "there is no drive or NIC '%s'; %s", flags.device, advice);
	}
	print_nodes(topology);
	FOR_EACH(struct attached_device, device, topology->devices)
		print_device(topology, device->name, device->cpus);
	return print_placements(topology, chosen ? chosen->name : "a device without a node",
				chosen ? chosen->cpus : topology->cpus, error);
}

static enum exit_status topo(const char *const *arguments, GError **error)
{
	if (arguments[0] && flags.machine)
		fail_input(error, "give either a file or --machine");
	else if (flags.machine)
		show_machine(flags.machine, error);
	else
		show_hardware(arguments[0], error);
	return STATUS_DONE;
}

static const GOptionEntry options[] = {
	OPTION_TEXT("machine", &flags.machine, "NAME",
		    "a machine, in place of this host or a file from lstopo"),
	OPTION_TEXT("device", &flags.device, "NAME",
		    "the drive or NIC that near and far refer to (the first)"),
	OPTION_TEXTS("placement", &flags.placements, "WORDS", "resolve only this placement"),
	{ 0 },
};

const struct command topo_command = {
	.name = "topo",
	.arguments = "[TOPOLOGY.xml]",
	.summary = "show a topology, and what each placement resolves to",
	.example = "patchbench topo --machine qemu-4node --placement near:0",
	.options = options,
	.most_arguments = 1,
	.run = topo,
};
