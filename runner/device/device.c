// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/device/device.h"

#include "runner/device/helpers.h"
#include "runner/device/layer/stack.h"

struct device *device_set_up(const struct cell *cell, struct device_end host,
			     struct device_end target, GError **error)
{
	g_autoptr(Device) device = g_new(struct device, 1);
	bool is_own_target = host.boot == target.boot;

	*device = (struct device){ .host = { host.boot, ini_new() },
				   .cell = cell,
				   .spec = &cell->device,
				   .machine = host.boot->spec,
				   .paths = strings_new(),
				   .counters = strings_new(),
				   .disks = strings_new(),
				   .granted = strings_new(),
				   .attributes = strings_new(),
				   .levels = levels_new(),
				   .files = strings_new(),
				   .node = -1,
				   .cgroup_counts = g_string_new(NULL),
				   .log = g_string_new(NULL) };
	device->target = (struct device_end){ target.boot,
					      is_own_target ? g_ptr_array_ref(device->host.tuning) :
							      ini_new() };
	ini_overlay(device->host.tuning, host.tuning, NULL);
	ini_overlay(device->target.tuning, target.tuning, NULL);
	if (device->spec->is_given && device->machine->pci &&
	    !end_load(&device->host, "nvme", error))
		return NULL;
	if (!device->spec->kind->set_up(device, error) || !stack_set_up(device, error))
		return NULL;
	return g_steal_pointer(&device);
}

void device_free(struct device *device)
{
	g_ptr_array_unref(device->host.tuning);
	g_ptr_array_unref(device->target.tuning);
	g_ptr_array_unref(device->paths);
	g_ptr_array_unref(device->counters);
	g_ptr_array_unref(device->disks);
	g_ptr_array_unref(device->granted);
	g_ptr_array_unref(device->attributes);
	g_ptr_array_unref(device->levels);
	g_ptr_array_unref(device->files);
	g_free(device->cgroup);
	g_string_free(device->cgroup_counts, TRUE);
	g_free(device->interrupts);
	g_string_free(device->log, TRUE);
	g_free(device);
}

char *device_describe(const struct cell *cell, const struct machine_spec *machine)
{
	const struct device_spec *spec = &cell->device;
	const struct device_kind *kind = spec->kind;
	g_autofree char *own = kind->describe ? kind->describe(spec, machine) : NULL;
	GString *text = g_string_new(own ?: kind->description);

	if (machine->nodes > 1 && cell_has_nic(cell, machine))
		g_string_append_printf(text, " (%sNIC on node %d)", machine->target ? "" : "idle ",
				       spec->node);
	if (machine->nodes > 1 && kind->has_node)
		g_string_append_printf(text, " on node %d", spec->node);
	if (spec->count > 1)
		g_string_append_printf(text, " (%d disks)", spec->count);
	if (spec->layers->len)
		g_string_append_printf(text, " under %s", spec->stack);
	return g_string_free(text, FALSE);
}

Strings *device_typical_paths(const struct cell *cell)
{
	const char *top = cell->device.kind->typical_path;
	Strings *paths = strings_new();

	FOR_EACH(struct layer_spec, layer, cell->device.layers)
		top = layer->kind->typical_path ?: top;
	for (int i = 0; i < cell->device.top.paths; i++)
		strings_add(paths, top, i);
	return paths;
}
