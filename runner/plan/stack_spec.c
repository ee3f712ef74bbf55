// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/stack_spec.h"

#define MAX_LAYERS 8

static void layer_spec_free(void *pointer)
{
	struct layer_spec *layer = pointer;

	g_free(layer->keys);
	g_free(layer);
}

static const struct layer_kind *find_kind(const struct kinds *kinds, const char *name,
					  const Ini *ini, GError **error)
{
	g_autoptr(Strings) known = strings_new();
	g_autofree char *advice = NULL;

	FOR_EACH_KIND(layer_kind, kind, kinds->layers) {
		if (streq(kind->name, name))
			return kind;
		strings_add(known, "%s", kind->name);
	}
	strings_add(known, NO_LAYER);
	advice = suggest_name(name, strings_vector(known));
	fail_device_key(ini, "stack", error, "unknown layer '%s'; %s", name, advice);
	return NULL;
}

static bool add_layer(struct device_spec *device, const struct layer_kind *kind, const Ini *ini,
		      GError **error)
{
	g_autofree char *section = g_strconcat(LAYER_SECTION_PREFIX, kind->name, NULL);
	struct layer_spec *layer = g_new(struct layer_spec, 1);

	*layer = (struct layer_spec){ kind, g_malloc0(kind->own_keys.size) };
	g_ptr_array_add(device->layers, layer);
	return settings_read(ini, section, kind->own_keys.settings, layer->keys, error);
}

/* The first layer that joins disks says how many, and the largest wish for a size holds. */
static void take_defaults(struct device_spec *device, const Ini *ini)
{
	gint64 size = 0;
	int count = 0;

	FOR_EACH(struct layer_spec, layer, device->layers) {
		size = MAX(size, layer->kind->usual_size);
		count = count ?: layer->kind->least_disks;
	}
	if (size && !ini_find(ini, "device", "size"))
		device->size = size;
	if (count && !ini_find(ini, "device", "count") && (device->kind->shared_keys & KEY_COUNT))
		device->count = count;
}

bool stack_spec_read(struct device_spec *device, const struct kinds *kinds, const Ini *ini,
		     GError **error)
{
	g_auto(GStrv) names = g_strsplit(device->stack, "+", -1);

	device->layers = g_ptr_array_new_with_free_func(layer_spec_free);
	if (streq(device->stack, NO_LAYER))
		return true;
	if (g_strv_length(names) > MAX_LAYERS)
		return fail_device_key(ini, "stack", error, "a stack has at most %d layers",
				       MAX_LAYERS);
	for (char **name = names; *name; name++) {
		const struct layer_kind *kind = find_kind(kinds, g_strstrip(*name), ini, error);

		if (!kind || !add_layer(device, kind, ini, error))
			return false;
	}
	take_defaults(device, ini);
	return true;
}

static const char *describe_offer(enum offer offer)
{
	if (offer == OFFER_FILE)
		return "a file";
	return offer == OFFER_DISK ? "a disk" : "a zoned disk";
}

static bool check_offer(const struct device_spec *device, const struct layer_kind *kind,
			const Ini *ini, GError **error)
{
	const char *remedy = "choose a device that is not zoned";

	if (kind->takes & device->top.offer)
		return true;
	if (device->top.offer == OFFER_FILE)
		remedy = "put loop between the two";
	else if (device->top.offer == OFFER_DISK)
		remedy = "put a filesystem under it";
	return fail_device_key(ini, "stack", error, "%s cannot go on %s; %s", kind->name,
			       describe_offer(device->top.offer), remedy);
}

static bool check_disk_count(const struct device_spec *device, const struct layer_kind *kind,
			     const Ini *ini, GError **error)
{
	const char *remedy = "choose a type that has a count";

	if (device->top.paths >= kind->least_disks)
		return true;
	if (device->top.paths < device->count * device->subsystems)
		remedy = "a layer under it has joined them, so take one of the two out";
	else if (device->shared_keys & KEY_COUNT)
		remedy = "raise count";
	else if (device->shared_keys & KEY_SUBSYSTEMS)
		remedy = "raise subsystems";
	return fail_device_key(ini, "stack", error, "%s takes at least %d disks, and gets %d; %s",
			       kind->name, kind->least_disks, device->top.paths, remedy);
}

static bool fit_layer(struct device_spec *device, const struct layer_spec *layer, const Ini *ini,
		      GError **error)
{
	const struct layer_kind *kind = layer->kind;
	bool is_last = layer == device->layers->pdata[device->layers->len - 1];

	if (!kind->gives && !is_last)
		return fail_device_key(ini, "stack", error,
				       "nothing can go on %s; move it to the end", kind->name);
	if (!check_offer(device, kind, ini, error) || !check_disk_count(device, kind, ini, error))
		return false;
	if (kind->fit && !kind->fit(device, layer, ini, error))
		return false;
	if (kind->gives)
		device->top.offer = kind->gives;
	if (kind->least_disks)
		device->top.paths = 1;
	return true;
}

const struct layer_kind *stack_first_keeping_data(const struct device_spec *device)
{
	FOR_EACH(struct layer_spec, layer, device->layers)
		if (layer->kind->keeps_data)
			return layer->kind;
	return NULL;
}

bool stack_has_filesystem(const struct device_spec *device)
{
	FOR_EACH(struct layer_spec, layer, device->layers)
		if (layer->kind->gives == OFFER_FILE)
			return true;
	return false;
}

/* Under a filesystem the disks stay sparse, and each holds at most a copy of the file. */
static bool check_memory(const struct device_spec *device, const Ini *ini,
			 const struct machine_spec *machine, GError **error)
{
	gint64 each = stack_has_filesystem(device) ? device->top.bytes : device->size;

	if (device->is_given || each * device->count * device->subsystems <= machine->memory / 2)
		return true;
	return fail_device_key(ini, "stack", error,
			       "its data would take more than half of the memory of machine '%s'; "
			       "lower size, count or file_size",
			       machine->name);
}

bool stack_spec_fit(struct device_spec *device, const Ini *ini, const struct machine_spec *machine,
		    GError **error)
{
	device->top = (struct stack_top){ .offer = device->is_zoned ? OFFER_ZONED_DISK : OFFER_DISK,
					  .paths = device->count * device->subsystems,
					  .bytes = device->size };
	FOR_EACH(struct layer_spec, layer, device->layers) {
		if (layer->kind->only_in_guest && !machine->is_guest)
			return fail_device_key(ini, "stack", error,
					       "%s would disturb a real machine's other users; "
					       "measure it in a guest",
					       layer->kind->name);
		if (!fit_layer(device, layer, ini, error))
			return false;
	}
	if (!stack_first_keeping_data(device))
		return true;
	device->discards_data = false;
	return check_memory(device, ini, machine->target ?: machine, error);
}
