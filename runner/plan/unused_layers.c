// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/unused_layers.h"

#include "runner/plan/config_file.h"
#include "runner/plan/stack_spec.h"

static bool has_layer(const struct cell *cell, const char *section)
{
	FOR_EACH(struct layer_spec, layer, cell->device.layers)
		if (streq(layer->kind->name, section + strlen(LAYER_SECTION_PREFIX)))
			return true;
	return false;
}

static bool is_unused(const struct plan *plan, const char *section)
{
	if (!g_str_has_prefix(section, LAYER_SECTION_PREFIX))
		return false;
	FOR_EACH(struct cell, cell, plan->cells)
		if (has_layer(cell, section))
			return false;
	return true;
}

static bool refuse(const struct ini_entry *entry, GError **error)
{
	return fail_input(error,
			  "%s: no cell has the %s, so %s would change nothing; put it in stack in "
			  "[device], or remove the key",
			  entry->origin, entry->section, entry->key);
}

static bool check_axes(struct plan *plan, const struct cell *cell, GError **error)
{
	FOR_EACH(struct cell_key, key, cell->keys) {
		g_auto(GStrv) parts = g_str_has_prefix(key->name ?: "", "layer") ?
					      config_split_key(key->name) :
					      NULL;
		const struct ini_entry *entry =
			parts && parts[1] ? ini_find(cell->settings, parts[0], parts[1]) : NULL;
		g_autofree char *note = NULL;

		if (!entry || has_layer(cell, entry->section))
			continue;
		if (is_unused(plan, entry->section))
			return refuse(entry, error);
		note = g_strdup_printf(
			"%s: the cells without the %s are the same for each value of %s",
			entry->origin, entry->section, entry->key);
		strings_add_once(plan->notes, note);
	}
	return true;
}

bool plan_check_layer_keys(struct plan *plan, GError **error)
{
	/* A search, or --cell, may have left out the cells that had it. */
	bool is_narrowed = plan->only_cells || plan->request->cell;

	FOR_EACH(struct cell, cell, plan->cells)
		if (!check_axes(plan, cell, error))
			return false;
	FOR_EACH(struct ini_entry, entry, plan->overrides)
		if (!is_narrowed && is_unused(plan, entry->section))
			return refuse(entry, error);
	FOR_EACH(struct ini_entry, entry, plan->file)
		if (!is_narrowed && !entry->key && is_unused(plan, entry->section))
			strings_add(plan->notes,
				    "%s: no cell has the %s, so this section changes nothing",
				    entry->origin, entry->section);
	return true;
}
