// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/device_spec.h"

#include "lib/file.h"
#include "lib/units.h"
#include "runner/plan/stack_spec.h"

#define MAX_QUEUES 8192
#define MAX_IOPS 100000000

static const struct setting shared_settings[] = {
	SETTING(device_spec, type, SETTING_TEXT),
	SETTING(device_spec, stack, SETTING_TEXT, NO_LAYER),
	SETTING(device_spec, size, SETTING_SIZE, "256M", MIB, 1024LL * 1024 * MIB),
	SETTING(device_spec, latency, SETTING_DURATION, "0", 0, G_TIME_SPAN_SECOND),
	SETTING(device_spec, irq_gap, SETTING_DURATION, "0", 0, G_TIME_SPAN_SECOND),
	SETTING(device_spec, max_iops, SETTING_INT, "0", 0, MAX_IOPS),
	SETTING(device_spec, io_queues, SETTING_INT, NULL, 1, MAX_QUEUES),
	SETTING(device_spec, write_queues, SETTING_INT, "0", 0, MAX_QUEUES),
	SETTING(device_spec, poll_queues, SETTING_INT, "0", 0, MAX_QUEUES),
	SETTING(device_spec, queue_size, SETTING_INT, NULL, 16, 1024),
	SETTING(device_spec, subsystems, SETTING_INT, "1", 1, MAX_SUBSYSTEMS),
	SETTING(device_spec, count, SETTING_INT, "1", 1, MAX_DISKS),
	SETTING(device_spec, queue_limits, SETTING_TEXT),
	SETTING(device_spec, node, SETTING_INT, NULL, 0, 15),
	{ 0 },
};

const char *device_spec_name(const struct device_spec *device)
{
	return device->kind->name ?: device->kind->description;
}

/* An experiment names no machine, so where it has no type, the machine decides. */
static bool is_meant(const struct device_kind *kind, const char *type,
		     const struct machine_spec *machine)
{
	if (type)
		return streq(type, kind->name);
	if (!machine->path && !machine_has_foreign_target(machine))
		return false;
	return machine->target ? kind->is_default_for_target : kind->is_default_for_path;
}

static bool choose_kind(struct device_spec *device, const struct kinds *kinds, const Ini *ini,
			const struct machine_spec *machine, GError **error)
{
	const char *type = ini_value(ini, "device", "type");
	const char *origin = setting_origin(ini, "device", "type");
	g_autoptr(Strings) known = strings_new();
	g_autofree char *names = NULL;

	FOR_EACH_KIND(device_kind, kind, kinds->devices) {
		if (is_meant(kind, type, machine)) {
			device->kind = kind;
			return true;
		}
		if (kind->name)
			strings_add(known, "%s", kind->name);
	}
	if (type) {
		names = suggest_name(type, strings_vector(known));
		return fail_input(error, "%s: type = %s: unknown value; %s", origin, type, names);
	}
	names = strings_join(known, " ");
	return fail_input(error,
			  "%s: the experiment needs a type in [device] (%s), or the machine a path",
			  origin, names);
}

/* A key that a kind would ignore is refused: the table would claim what was never measured. */
static bool refuse_key(const struct device_spec *device, const Ini *ini, const char *key,
		       GError **error)
{
	return fail_device_key(ini, key, error,
			       "%s%s has no such thing; remove the key, or choose another type",
			       device_spec_name(device), device->circumstance ?: "");
}

static const struct setting *find_in_any_kind(const struct kinds *kinds, const char *key)
{
	FOR_EACH_KIND(device_kind, kind, kinds->devices)
		if (setting_find(kind->own_keys.settings, key))
			return setting_find(kind->own_keys.settings, key);
	return NULL;
}

static bool check_keys_exist(const struct kinds *kinds, const Ini *ini, GError **error)
{
	g_autoptr(Strings) known = strings_new();

	settings_list_keys(shared_settings, known);
	FOR_EACH_KIND(device_kind, kind, kinds->devices)
		settings_list_keys(kind->own_keys.settings, known);
	return settings_check_keys(ini, "device", known, error);
}

/* Another kind's key may stand, as in a matrix over several types, if it changes nothing. */
static bool read_keys(struct device_spec *device, const struct kinds *kinds, const Ini *ini,
		      GError **error)
{
	const struct own_keys *own = &device->kind->own_keys;

	INI_FOR_EACH(entry, ini, "device") {
		const struct setting *foreign = find_in_any_kind(kinds, entry->key);

		if (foreign && !setting_find(own->settings, entry->key) &&
		    !setting_is_usual(foreign, entry->value))
			return refuse_key(device, ini, entry->key, error);
	}
	device->keys = g_malloc0(own->size);
	return settings_read_known(ini, "device", shared_settings, device, error) &&
	       settings_read_known(ini, "device", own->settings, device->keys, error);
}

static bool check_shared_keys(const struct device_spec *device, const Ini *ini, GError **error)
{
	const struct {
		const char *name;
		enum device_key bit;
		bool is_used;
	} keys[] = {
		{ "latency", KEY_LATENCY, device->latency },
		{ "irq_gap", KEY_PACE, device->irq_gap },
		{ "max_iops", KEY_PACE, device->max_iops },
		{ "io_queues", KEY_IO_QUEUES, ini_find(ini, "device", "io_queues") },
		{ "queue_size", KEY_QUEUE_SIZE, device->queue_size },
		{ "write_queues", KEY_WRITE_QUEUES, device->write_queues },
		{ "poll_queues", KEY_POLL_QUEUES, device->poll_queues },
		{ "subsystems", KEY_SUBSYSTEMS, device->subsystems > 1 },
		{ "count", KEY_COUNT, device->count > 1 },
		{ "queue_limits", KEY_QUEUE_LIMITS, device->queue_limits },
		{ "node", KEY_NODE, ini_find(ini, "device", "node") },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (keys[i].is_used && !(device->shared_keys & keys[i].bit))
			return refuse_key(device, ini, keys[i].name, error);
	return true;
}

static bool read_limits(struct device_spec *device, const Ini *ini, GError **error)
{
	g_auto(GStrv) words = split_on(device->queue_limits, ", \t");
	int count = (int)g_strv_length(words);

	if (count > 1 && count != device->subsystems)
		return fail_device_key(ini, "queue_limits", error,
				       "expected one limit, or one for each of the %d subsystems",
				       device->subsystems);
	for (int i = 0; count && i < device->subsystems; i++) {
		gint64 limit;

		if (!parse_integer(words[i % count], &limit) || limit < 1 ||
		    limit > MAX_QUEUE_LIMIT)
			return fail_device_key(ini, "queue_limits", error,
					       "a limit is from 1 to %d", MAX_QUEUE_LIMIT);
		device->limits[i] = (int)limit;
	}
	return true;
}

static bool check_queue_count(const Ini *ini, const char *key, int count,
			      const struct machine_spec *machine, GError **error)
{
	if (count <= machine->cpus)
		return true;
	return fail_device_key(
		ini, key, error,
		"the kernel grants at most one per CPU, and machine '%s' has %d; ask for no more",
		machine->name, machine->cpus);
}

static bool check_fits(const struct device_spec *device, const Ini *ini,
		       const struct machine_spec *machine, GError **error)
{
	if (!topology_node(machine->topology, device->node))
		return fail_device_key(ini, "node", error,
				       "machine '%s' has no node %d; \"patchbench topo --machine\" "
				       "lists its nodes",
				       machine->name, device->node);
	return check_queue_count(ini, "io_queues", device->io_queues, machine, error) &&
	       check_queue_count(ini, "write_queues", device->write_queues, machine, error) &&
	       check_queue_count(ini, "poll_queues", device->poll_queues, machine, error);
}

/* The guest too looks at a drive before each use. */
static const struct needs needs_of_passed_drive = { .programs = "blkid", .packages = "util-linux" };

static bool fit_to_machine(struct device_spec *device, const Ini *ini,
			   const struct machine_spec *machine, GError **error)
{
	if (machine->target && !device->kind->uses_network)
		return fail_device_key(ini, "type", error,
				       "machine '%s' has a [target], and %s uses no network; "
				       "choose another type or machine",
				       machine->name, device_spec_name(device));
	device->shared_keys = device->kind->shared_keys;
	if (device->kind->fit && !device->kind->fit(device, ini, machine, error))
		return false;
	if (device->is_given && machine->pci)
		device->more_needs = &needs_of_passed_drive;
	if ((device->opens_path || device->exports_path) && !machine->path)
		return fail_device_key(
			ini, "type", error,
			"this takes a drive, and machine '%s' has no path in [device]; give it one",
			machine->name);
	return true;
}

/* Poll queues are granted last, so a queue for each of very many CPUs would leave them none. */
static void leave_room_for_polling(struct device_spec *device, const Ini *ini)
{
	int room = device->kind->most_queues - device->write_queues - device->poll_queues;

	if (!ini_find(ini, "device", "io_queues") && device->poll_queues && room > 0)
		device->io_queues = MIN(device->io_queues, room);
}

bool device_spec_read(struct device_spec *device, const struct kinds *kinds, const Ini *ini,
		      const struct machine_spec *machine, GError **error)
{
	*device = (struct device_spec){ .io_queues = machine->cpus, .node = machine->device_node };
	if (!check_keys_exist(kinds, ini, error) ||
	    !choose_kind(device, kinds, ini, machine, error) ||
	    !read_keys(device, kinds, ini, error))
		return false;
	if (!stack_spec_read(device, kinds, ini, error) ||
	    !fit_to_machine(device, ini, machine, error))
		return false;
	leave_room_for_polling(device, ini);
	return check_shared_keys(device, ini, error) && read_limits(device, ini, error) &&
	       check_fits(device, ini, machine, error) &&
	       stack_spec_fit(device, ini, machine, error);
}

void device_spec_clear(struct device_spec *device)
{
	g_clear_pointer(&device->keys, g_free);
	g_clear_pointer(&device->layers, g_ptr_array_unref);
}

/* As the host shares out what the target offers: reads first, poll queues last. */
struct queue_counts device_spec_queues(const struct device_spec *device, int subsystem)
{
	int most = device->kind->most_queues ?: MAX_QUEUES;
	int left = device->limits[subsystem] ?: most;
	bool separate_reads = device->write_queues && device->io_queues < left;
	struct queue_counts counts = { .read = separate_reads ? device->io_queues : 0 };

	counts.plain = MIN(separate_reads ? device->write_queues : device->io_queues,
			   left - counts.read);
	counts.poll = MIN(device->poll_queues, left - counts.read - counts.plain);
	return counts;
}

char *queue_counts_to_text(struct queue_counts counts)
{
	return g_strdup_printf("%d/%d/%d", counts.plain, counts.read, counts.poll);
}
