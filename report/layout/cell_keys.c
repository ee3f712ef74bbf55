// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/cell_keys.h"

#define FREE_LABEL_HEADING "cell"

static const char *heading_of(const char *key)
{
	if (streq(key, "qd"))
		return "QD";
	if (streq(key, "device.type"))
		return "device";
	return g_str_has_prefix(key, "device.") ? key + strlen("device.") : key;
}

/* False for a free label. */
static bool split_cell(const char *cell, Strings *headings, Strings *values)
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

void cell_keys_add_columns(struct block *table, const Strings *cells)
{
	g_autoptr(Strings) common = NULL;
	bool agree = true;

	if (cells->len == 1 && streq(cells->pdata[0], "default"))
		return;
	FOR_EACH(char, cell, cells) {
		g_autoptr(Strings) headings = strings_new();
		g_autoptr(Strings) values = strings_new();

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

/* NULL for a free label. */
static char *joined_headings(const char *cell)
{
	g_autoptr(Strings) headings = strings_new();
	g_autoptr(Strings) values = strings_new();

	return split_cell(cell, headings, values) ? strings_join(headings, ";") : NULL;
}

StringLists *cells_by_matrix(const Strings *cells)
{
	StringLists *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autofree char *earlier = NULL;

	FOR_EACH(char, cell, cells) {
		g_autofree char *headings = joined_headings(cell);

		if (!groups->len || g_strcmp0(headings, earlier))
			g_ptr_array_add(groups, strings_new());
		strings_add(groups->pdata[groups->len - 1], "%s", cell);
		text_set(&earlier, headings);
	}
	return groups;
}

Strings *cell_keys_add_row(struct block *table, const char *cell)
{
	g_autoptr(Strings) headings = strings_new();
	Strings *row = table_add_row(table);

	if (table->key_count == 1 &&
	    streq(((struct column *)table->columns->pdata[0])->heading, FREE_LABEL_HEADING))
		strings_add(row, "%s", cell);
	else if (table->key_count)
		split_cell(cell, headings, row);
	return row;
}

char *cell_in_brief(const char *cell)
{
	g_autoptr(Strings) headings = strings_new();
	g_autoptr(Strings) values = strings_new();
	GString *text;

	if (!split_cell(cell, headings, values))
		return g_strdup(cell);
	text = g_string_new(NULL);
	for (guint i = 0; i < headings->len; i++) {
		const char *heading = headings->pdata[i];
		bool speaks_for_itself = matches("rw|pattern|bs|placement|device|engine|ioengine",
						 heading);

		g_string_append_printf(text, "%s%s%s%s", i ? " " : "",
				       speaks_for_itself ? "" : heading,
				       speaks_for_itself ? "" : "=",
				       (const char *)values->pdata[i]);
	}
	return g_string_free(text, FALSE);
}

static bool all_have(const Strings *cells, const char *pair)
{
	FOR_EACH(char, cell, cells)
		if (!cell_has(cell, pair))
			return false;
	return true;
}

char *cell_label_among(const char *cell, const Strings *cells)
{
	g_auto(GStrv) pairs = split_on(cell, ";");
	GString *label = g_string_new(NULL);

	for (char **pair = pairs; *pair; pair++) {
		g_autofree char *word = first_match("^[^=]*=([A-Za-z].*|\\d+[kKmM])$", *pair);
		g_autofree char *key = first_match("^(?:[^=]*\\.)?([^=]*=.*)$", *pair);

		if (all_have(cells, *pair) || streq(*pair, "hipri=0"))
			continue;
		if (g_str_has_prefix(*pair, "batch=") && pair > pairs &&
		    g_str_has_prefix(pair[-1], "qd="))
			g_string_append_printf(label, "/%s", *pair + strlen("batch="));
		else if (g_str_has_prefix(*pair, "qd="))
			g_string_append_printf(label, "%sQD%s", label->len ? " " : "",
					       *pair + strlen("qd="));
		else if (streq(*pair, "hipri=1"))
			list_append(label, " ", "hipri");
		else if (word && !matches("yes|no|on|off|none", word))
			list_append(label, " ", word);
		else
			list_append(label, " ", key ?: *pair);
	}
	if (!label->len)
		g_string_assign(label, cell);
	return g_string_free(label, FALSE);
}

static const struct pattern_part {
	const char *keys, *prefix, *usual;
} pattern_parts[] = {
	{ "bs|blocksize", "" },
	{ "rw|pattern|readwrite", "" },
	{ "qd|iodepth", "q", "1" },
	{ "jobs|numjobs", "j", "1" },
};

/* The cell's own keys, and then the options that it was run with. */
static char *known_of(const struct run *run, const char *cell)
{
	const struct cell_facts *facts = setup_find_cell(run->setup, cell);
	GString *pairs = g_string_new(cell);

	if (facts)
		FOR_EACH(char, option, facts->options)
			g_string_append_printf(pairs, ";%s", option);
	return g_string_free(pairs, FALSE);
}

char *cell_pattern(const struct run *run, const char *cell)
{
	g_autofree char *known = known_of(run, cell);
	g_auto(GStrv) pairs = split_on(cell, ";");
	g_autoptr(GString) named = g_string_new(NULL);
	GString *pattern;

	if (!strchr(known, '='))
		return g_strdup(cell);
	pattern = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(pattern_parts); i++) {
		g_autofree char *regex = g_strdup_printf("(?:^|;)(?:fio\\.)?(?:%s)=([^;]*)",
							 pattern_parts[i].keys);
		g_autofree char *value = first_match(regex, known);

		if (!value && !streq(known, cell))
			value = g_strdup(pattern_parts[i].usual);
		if (value)
			g_string_append_printf(pattern, "%s%s%s", pattern->len ? "-" : "",
					       pattern_parts[i].prefix, value);
		g_string_append_printf(named, "(fio\\.)?(%s)=.*|", pattern_parts[i].keys);
	}
	g_string_append(named, "default|hipri=0|device\\.subsystems=1");
	for (char **pair = pairs; *pair; pair++) {
		g_autofree char *brief = matches(named->str, *pair) ? NULL : cell_in_brief(*pair);
		g_autoptr(GString) part = g_string_new(streq(brief, "hipri=1") ? "hipri" : brief);

		g_string_replace(part, "subsystems=", "s", 1);
		if (brief)
			list_append(pattern, "-", part->str);
	}
	return g_string_free(pattern, FALSE);
}
