// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/cell_selection.h"

#include "runner/plan/config_file.h"

struct selection {
	const struct workload_kind *workload;
	Strings *axes;
};

/* A switch that is not set is off. */
static const char *setting_of(const struct selection *selection, const struct cell *cell,
			      const char *key)
{
	g_auto(GStrv) parts = config_split_key(key);
	g_autoptr(Ini) spelt = ini_new();
	const struct ini_entry *main_name;

	if (parts[1] && !streq(parts[0], selection->workload->section))
		return ini_value(cell->settings, parts[0], parts[1]);
	job_set_key(selection->workload, spelt, parts[1] ?: key, NULL, "");
	main_name = spelt->pdata[0];
	return ini_value(cell->settings, main_name->section, main_name->key) ?:
		       streq(main_name->key, "hipri")			     ? "0" :
									       NULL;
}

static const char *value_of(const struct selection *selection, const struct cell *cell,
			    const char *key)
{
	if (!key || strings_have(selection->axes, key))
		return cell_keys_value(cell->keys, key);
	return setting_of(selection, cell, key);
}

static bool any_has(const struct selection *selection, const Cells *cells, const char *key,
		    const char *value)
{
	FOR_EACH(struct cell, cell, cells)
		if (streq(value_of(selection, cell, key), value))
			return true;
	return false;
}

/* Where a cell has bs=4k,8k, that is what is meant, and not its two parts. */
static void keep_those_with(const struct selection *selection, Cells *cells,
			    const struct cell_key *key)
{
	bool is_whole = any_has(selection, cells, key->name, key->value);

	for (guint i = cells->len; i--;) {
		const char *value = value_of(selection, cells->pdata[i], key->name);

		if (is_whole ? !streq(value, key->value) : !cell_value_is_among(value, key->value))
			g_ptr_array_remove_index(cells, i);
	}
}

/* In qd=1,23, the first value must not hide that the second is misspelt. */
static bool check_each_value(const struct selection *selection, const Cells *cells,
			     const struct cell_key *key, GError **error)
{
	g_auto(GStrv) values = split_on(key->value, ",");

	if (any_has(selection, cells, key->name, key->value))
		return true;
	for (char **value = values; *value; value++)
		if (!any_has(selection, cells, key->name, *value))
			return fail_input(error,
					  "no cell has %s=%s with the rest; leave that value out",
					  key->name ?: "", *value);
	return true;
}

bool cells_select(Cells *cells, const char *option, const struct workload_kind *workload,
		  GError **error)
{
	g_autofree char *example = g_strdup(((struct cell *)cells->pdata[0])->name);
	g_autoptr(CellKeys) wanted = cell_keys_wanted(option);
	g_autoptr(Strings) axes = strings_new();
	struct selection selection = { workload, axes };

	FOR_EACH(struct cell, cell, cells)
		FOR_EACH(struct cell_key, key, cell->keys)
			if (key->name)
				strings_add_once(axes, key->name);
	FOR_EACH(struct cell_key, key, wanted)
		keep_those_with(&selection, cells, key);
	if (!cells->len)
		return fail_input(error,
				  "--cell %s: no cell has all that; they are named like '%s'",
				  option, example);
	FOR_EACH(struct cell_key, key, wanted)
		if (!check_each_value(&selection, cells, key, error))
			return fail_within(error, "--cell %s: ", option);
	return true;
}
