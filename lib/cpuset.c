// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/cpuset.h"

#include "lib/text.h"

#define HIGHEST_CPU 65535

Cpuset *cpuset_parse(const char *list)
{
	g_auto(GStrv) ranges = g_strsplit(list, ",", -1);
	g_autoptr(Cpuset) set = hwloc_bitmap_alloc();

	for (char **range = ranges; *range; range++) {
		g_auto(GStrv) ends = g_strsplit(*range, "-", 2);
		guint64 first, last;

		if (!ends[0] ||
		    !g_ascii_string_to_unsigned(ends[0], 10, 0, HIGHEST_CPU, &first, NULL) ||
		    !g_ascii_string_to_unsigned(ends[1] ?: ends[0], 10, first, HIGHEST_CPU, &last,
						NULL))
			return NULL;
		hwloc_bitmap_set_range(set, first, (int)last);
	}
	return ranges[0] ? g_steal_pointer(&set) : NULL;
}

Cpuset *cpuset_of(int cpu)
{
	Cpuset *set = hwloc_bitmap_alloc();

	hwloc_bitmap_only(set, cpu);
	return set;
}

char *cpuset_to_list(const Cpuset *set)
{
	size_t size = hwloc_bitmap_list_snprintf(NULL, 0, set) + 1;
	char *list = g_malloc0(size);

	hwloc_bitmap_list_snprintf(list, size, set);
	return list;
}

json_t *cpuset_to_json(const Cpuset *set)
{
	json_t *numbers = json_array();

	if (set)
		CPUSET_FOR_EACH(cpu, set)
			json_array_append_new(numbers, json_integer(cpu));
	return numbers;
}

char *cpuset_describe(const Cpuset *set)
{
	g_autofree char *list = cpuset_to_list(set);

	if (!*list)
		return g_strdup("no CPUs");
	return g_strdup_printf("CPU%s %s", hwloc_bitmap_weight(set) > 1 ? "s" : "", list);
}

char *cpuset_to_mask(const Cpuset *set)
{
	GString *mask = g_string_new(NULL);

	for (int group = MAX(hwloc_bitmap_last(set), 0) / 32; group >= 0; group--) {
		guint32 bits = 0;

		for (int bit = 0; bit < 32; bit++)
			bits |= (guint32)hwloc_bitmap_isset(set, group * 32 + bit) << bit;
		g_string_append_printf(mask, mask->len ? ",%08x" : "%x", bits);
	}
	return g_string_free(mask, FALSE);
}
