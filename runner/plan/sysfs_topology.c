// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/sysfs_topology.h"

#include "collectors/proc_text.h"
#include "lib/text.h"

#define CPU_DIR "/sys/devices/system/cpu"
#define NODE_DIR "/sys/devices/system/node"

static Cpuset *list_in(const json_t *files, const char *format, ...) G_GNUC_PRINTF(2, 3);
static Cpuset *list_in(const json_t *files, const char *format, ...)
{
	g_autofree char *path = NULL;
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	path = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	text = g_strdup(json_get_text(files, path) ?: "");
	return cpuset_parse(g_strstrip(text));
}

static void add_group(GPtrArray *groups, Cpuset *group, int cpu, const Cpuset *online)
{
	if (group)
		hwloc_bitmap_and(group, group, online);
	if (group && hwloc_bitmap_first(group) == cpu)
		g_ptr_array_add(groups, group);
	else
		hwloc_bitmap_free(group);
}

/* Caches are numbered from the innermost. */
static Cpuset *last_cache(const json_t *files, int cpu)
{
	Cpuset *cache = NULL;

	for (int index = 9; !cache && index >= 0; index--)
		cache = list_in(files, CPU_DIR "/cpu%d/cache/index%d/shared_cpu_list", cpu, index);
	return cache;
}

static void add_nodes(struct topology *topology, const json_t *files)
{
	g_autoptr(Cpuset) ids = list_in(files, NODE_DIR "/online");
	g_autoptr(Cpuset) with_memory = list_in(files, NODE_DIR "/has_memory");

	if (!ids) {
		hwloc_bitmap_copy(topology_add_node(topology, 0, true)->cpus, topology->cpus);
		return;
	}
	CPUSET_FOR_EACH(id, ids) {
		struct node *node = topology_add_node(
			topology, id, !with_memory || hwloc_bitmap_isset(with_memory, id));
		g_autoptr(Cpuset) cpus = list_in(files, NODE_DIR "/node%d/cpulist", id);
		g_autofree char *row = g_strdup_printf(NODE_DIR "/node%d/distance", id);
		int column = 0;

		if (cpus)
			hwloc_bitmap_and(node->cpus, cpus, topology->cpus);
		CPUSET_FOR_EACH(other, ids) {
			double distance = nth_number(json_get_text(files, row), column++);

			if (distance > 0 && distance < G_MAXINT)
				node_set_distance(node, other, (int)distance);
		}
	}
}

struct topology *topology_from_sysfs(const char *text)
{
	g_autoptr(json_t) files = split_files(text);
	g_autoptr(Cpuset) online = list_in(files, CPU_DIR "/online");
	struct topology *topology;

	if (!online)
		return NULL;
	topology = topology_new();
	hwloc_bitmap_copy(topology->cpus, online);
	CPUSET_FOR_EACH(cpu, online) {
		add_group(topology->cores,
			  list_in(files, CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu), cpu,
			  online);
		add_group(topology->caches, last_cache(files, cpu), cpu, online);
	}
	add_nodes(topology, files);
	return topology;
}
