// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/cell_keys.h"

#define FREE_LABEL_HEADING "cell"

static const char *heading_of(const char *key)
{
	if (streq(key, "qd"))
		return "QD";
	return g_str_has_prefix(key, "device.") && !streq(key, "device.type") ?
		       key + strlen("device.") :
	       streq(key, "device.type") ? "device" :
					   key;
}

/* False for a free label. */
static bool split_cell(const char *cell, GPtrArray *headings, GPtrArray *values)
{
	g_auto(GStrv) pairs = split_on(cell, ";");

	for (char **pair = pairs; *pair; pair++) {
		g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
		bool with_batch = streq(sides[0], "qd") && pair[1] &&
				  g_str_has_prefix(pair[1], "batch=");

		if (!sides[1] || !*sides[0])
			return false;
		strings_add(headings, "%s%s", heading_of(sides[0]), with_batch ? "/batch" : "");
		strings_add(values, "%s%s%s", sides[1], with_batch ? "/" : "",
			    with_batch ? pair[1] + strlen("batch=") : "");
		pair += with_batch;
	}
	return true;
}

void cell_keys_add_columns(struct block *table, const GPtrArray *cells)
{
	g_autoptr(GPtrArray) common = NULL;
	bool agree = true;

	if (cells->len == 1 && streq(cells->pdata[0], "default"))
		return;
	FOR_EACH(char, cell, cells) {
		g_autoptr(GPtrArray) headings = strings_new();
		g_autoptr(GPtrArray) values = strings_new();

		agree &= split_cell(cell, headings, values) &&
			 (!common ||
			  g_strv_equal(strings_vector(common), strings_vector(headings)));
		common = common ?: g_ptr_array_ref(headings);
	}
	if (!agree)
		table_add_column(table, FREE_LABEL_HEADING, ALIGN_LEFT);
	for (guint i = 0; agree && common && i < common->len; i++)
		table_add_column(table, common->pdata[i], ALIGN_LEFT);
	table->key_count = table->columns->len;
}

GPtrArray *cell_keys_add_row(struct block *table, const char *cell)
{
	g_autoptr(GPtrArray) headings = strings_new();
	GPtrArray *row = table_add_row(table);

	if (table->key_count == 1 &&
	    streq(((struct column *)table->columns->pdata[0])->heading, FREE_LABEL_HEADING))
		strings_add(row, "%s", cell);
	else if (table->key_count)
		split_cell(cell, headings, row);
	return row;
}
