// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/facts/device_settings.h"

#include "lib/file.h"
#include "lib/settings.h"
#include "runner/plan/stack_spec.h"

/* @all has, under each key, an object whose keys are its values. */
static void note(json_t *all, const char *owner, const char *key, const char *value)
{
	g_autofree char *name = owner ? g_strconcat(owner, ".", key, NULL) : g_strdup(key);

	if (value)
		json_member_object(json_member_object(all, name), value);
}

/* With the defaults, which are ours and no tool's, so a reader cannot know them. */
static void note_layer(json_t *all, const struct cell *cell, const struct layer_kind *layer)
{
	g_autofree char *section = g_strconcat(LAYER_SECTION_PREFIX, layer->name, NULL);

	for (const struct setting *key = layer->own_keys.settings; key && key->key; key++)
		note(all, layer->name, key->key,
		     ini_value(cell->settings, section, key->key) ?: key->fallback);
}

static void note_cell(json_t *all, const struct cell *cell)
{
	g_autofree char *size = g_strdup_printf("%lldM", cell->device.size / MIB);

	if (!cell->device.is_given)
		note(all, NULL, "size", size);
	FOR_EACH(struct ini_entry, entry, cell->settings) {
		if (!entry->key)
			continue;
		/* The report has those in words, or as they were granted. */
		if (streq(entry->section, "device") &&
		    !matches("type|stack|size|count|\\w+_queues", entry->key))
			note(all, NULL, entry->key, entry->value);
		if (matches("queue|module|sysctl", entry->section))
			note(all, NULL, entry->key, entry->value);
	}
	FOR_EACH(struct layer_spec, layer, cell->device.layers)
		note_layer(all, cell, layer->kind);
}

static json_t *settings_of_cell(const struct cell *cell)
{
	json_t *own = json_object();

	note_cell(own, cell);
	return own;
}

/* Otherwise a setting of one cell would read as if it held for all. */
static char *describe_scope(const char *key, const Cells *cells, const json_t *by_cell)
{
	const struct cell *last = NULL;
	size_t count = 0;

	FOR_EACH(struct cell, cell, cells) {
		if (!json_object_get(json_object_get(by_cell, cell->name), key))
			continue;
		count++;
		last = cell;
	}
	if (count == json_object_size(by_cell))
		return g_strdup("");
	if (count == 1 && cell_keys_value(last->keys, CASE_AXIS))
		return g_strdup_printf(" (only %s)", cell_keys_value(last->keys, CASE_AXIS));
	return g_strdup_printf(" (%zu of %zu cells)", count, json_object_size(by_cell));
}

void list_device_settings(Strings *lines, const struct plan *plan)
{
	g_autoptr(json_t) all = json_object();
	g_autoptr(json_t) by_cell = json_object();

	FOR_EACH(struct cell, cell, plan->cells) {
		note_cell(all, cell);
		json_object_set_new(by_cell, cell->name, settings_of_cell(cell));
	}
	strings_clear(lines);
	JSON_FOR_EACH_KEY(key, all) {
		g_autoptr(GString) values = g_string_new(NULL);
		g_autofree char *scope = describe_scope(key, plan->cells, by_cell);

		JSON_FOR_EACH_KEY(value, json_object_get(all, key))
			list_append(values, "|", value);
		strings_add(lines, "%s=%s%s", key, values->str, scope);
	}
}
