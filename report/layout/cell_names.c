// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/cell_names.h"

#define FREE_LABEL_HEADING "cell"

static const char *heading_of(const char *key)
{
	if (streq(key, "qd"))
		return "QD";
	if (streq(key, "device.type"))
		return "device";
	return g_str_has_prefix(key, "device.") ? key + strlen("device.") : key;
}

static bool is_batch_of_depth(const CellKeys *keys, guint index)
{
	return index && index < keys->len &&
	       streq(((struct cell_key *)keys->pdata[index])->name, "batch") &&
	       streq(((struct cell_key *)keys->pdata[index - 1])->name, "qd");
}

/* False for a free label. */
static bool as_columns(const CellKeys *keys, Strings *headings, Strings *values)
{
	if (cell_keys_are_label(keys))
		return false;
	for (guint i = 0; i < keys->len; i++) {
		const struct cell_key *key = keys->pdata[i];
		const struct cell_key *batch = is_batch_of_depth(keys, i + 1) ? keys->pdata[++i] :
										NULL;

		strings_add(headings, "%s%s", heading_of(key->name), batch ? "/batch" : "");
		strings_add(values, "%s%s%s", key->value, batch ? "/" : "",
			    batch ? batch->value : "");
	}
	return true;
}

void cell_keys_add_columns(struct block *table, const struct comparison *comparison,
			   const Strings *cells)
{
	g_autoptr(Strings) common = NULL;
	bool agree = true;

	table->cell_keys = comparison->keys;
	if (cells->len == 1 && streq(cells->pdata[0], "default"))
		return;
	FOR_EACH(char, cell, cells) {
		g_autoptr(Strings) headings = strings_new();
		g_autoptr(Strings) values = strings_new();

		agree &= as_columns(comparison_keys(comparison, cell), headings, values) &&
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
static char *joined_headings(const CellKeys *keys)
{
	g_autoptr(Strings) headings = strings_new();
	g_autoptr(Strings) values = strings_new();

	return as_columns(keys, headings, values) ? strings_join(headings, ";") : NULL;
}

StringLists *cells_by_matrix(const struct comparison *comparison)
{
	StringLists *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autofree char *earlier = NULL;

	FOR_EACH(char, cell, comparison->cells) {
		g_autofree char *headings = joined_headings(comparison_keys(comparison, cell));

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
		as_columns(g_hash_table_lookup(table->cell_keys, cell), headings, row);
	return row;
}

char *cell_in_brief(const CellKeys *keys)
{
	g_autoptr(Strings) headings = strings_new();
	g_autoptr(Strings) values = strings_new();
	GString *text;

	if (!as_columns(keys, headings, values))
		return cell_keys_name(keys);
	text = g_string_new(NULL);
	for (guint i = 0; i < headings->len; i++) {
		const char *heading = headings->pdata[i];
		bool speaks_for_itself =
			matches("rw|pattern|bs|placement|device|engine|ioengine|name", heading);

		g_string_append_printf(text, "%s%s%s%s", i ? " " : "",
				       speaks_for_itself ? "" : heading,
				       speaks_for_itself ? "" : "=",
				       (const char *)values->pdata[i]);
	}
	return g_string_free(text, FALSE);
}

static bool all_have(const struct comparison *comparison, const struct cell_key *key)
{
	FOR_EACH(char, cell, comparison->cells)
		if (!streq(cell_keys_value(comparison_keys(comparison, cell), key->name),
			   key->value))
			return false;
	return true;
}

static bool is_key(const struct cell_key *key, const char *name, const char *value)
{
	return streq(key->name, name) && streq(key->value, value);
}

static char *key_in_short(const struct cell_key *key)
{
	const char *dot = key->name ? strrchr(key->name, '.') : NULL;

	if (streq(key->name, "qd"))
		return g_strconcat("QD", key->value, NULL);
	if (is_key(key, "hipri", "1"))
		return g_strdup("hipri");
	if (!key->name || matches("(?!(yes|no|on|off|none)$)[A-Za-z].*|\\d+[kKmM]", key->value))
		return g_strdup(key->value);
	return g_strconcat(dot ? dot + 1 : key->name, "=", key->value, NULL);
}

char *cell_label_among(const struct comparison *comparison, const char *cell)
{
	const CellKeys *keys = comparison_keys(comparison, cell);
	GString *label = g_string_new(NULL);

	for (guint i = 0; i < keys->len; i++) {
		const struct cell_key *key = keys->pdata[i];
		g_autofree char *word = key_in_short(key);

		if (all_have(comparison, key) || is_key(key, "hipri", "0"))
			continue;
		if (is_batch_of_depth(keys, i))
			g_string_append_printf(label, "/%s", key->value);
		else
			list_append(label, " ", word);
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

static bool is_of_part(const struct cell_key *key, const struct pattern_part *part)
{
	g_autofree char *names = g_strdup_printf("(fio\\.)?(%s)", part->keys);

	return matches(names, key->name);
}

/* From the cell's own keys, or else from the options that it was run with. */
static char *value_of_part(const struct pattern_part *part, const CellKeys *keys,
			   const struct cell_facts *facts)
{
	g_autofree char *option = g_strdup_printf("\\A(?:%s)=(.*)", part->keys);

	FOR_EACH(struct cell_key, key, keys)
		if (is_of_part(key, part))
			return g_strdup(key->value);
	if (!facts || !facts->options->len)
		return NULL;
	FOR_EACH(char, assignment, facts->options) {
		char *value = first_match(option, assignment);

		if (value)
			return value;
	}
	return g_strdup(part->usual);
}

/* NULL for a key that the pattern has already, or that says what is usual. */
static char *rest_of_pattern(const struct cell_key *key)
{
	g_autoptr(CellKeys) alone = cell_keys_new();

	for (size_t i = 0; i < G_N_ELEMENTS(pattern_parts); i++)
		if (is_of_part(key, &pattern_parts[i]))
			return NULL;
	if (is_key(key, NULL, "default") || is_key(key, "hipri", "0") ||
	    is_key(key, "device.subsystems", "1"))
		return NULL;
	if (is_key(key, "hipri", "1"))
		return g_strdup("hipri");
	if (streq(key->name, "device.subsystems"))
		return g_strconcat("s", key->value, NULL);
	cell_keys_add(alone, key->name, key->value);
	return cell_in_brief(alone);
}

char *cell_pattern(const struct comparison *comparison, const char *cell)
{
	const CellKeys *keys = comparison_keys(comparison, cell);
	const struct cell_facts *facts = setup_find_cell(comparison->run->setup, cell);
	GString *pattern;

	if (cell_keys_are_label(keys) && !(facts && facts->options->len))
		return g_strdup(cell);
	pattern = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(pattern_parts); i++) {
		g_autofree char *value = value_of_part(&pattern_parts[i], keys, facts);

		if (value)
			g_string_append_printf(pattern, "%s%s%s", pattern->len ? "-" : "",
					       pattern_parts[i].prefix, value);
	}
	FOR_EACH(struct cell_key, key, keys) {
		g_autofree char *rest = rest_of_pattern(key);

		if (rest)
			list_append(pattern, "-", rest);
	}
	return g_string_free(pattern, FALSE);
}

/* NULL for a key that says nothing to such a reader. */
static char *key_in_words(const struct cell_key *key)
{
	char *stack = streq(key->name, "case") ?
			      first_match("\\A(?:micro-)?(.+?)(?:-smp)?\\z", key->value) :
			      NULL;

	if (is_key(key, "hipri", "0") || is_key(key, "machine.cpus", "1") ||
	    is_key(key, "files", "each") || is_key(key, NULL, "default"))
		return NULL;
	if (is_key(key, "hipri", "1"))
		return g_strdup("polled");
	if (streq(key->name, "machine.cpus"))
		return g_strdup_printf("%s CPUs", key->value);
	return is_key(key, "files", "shared") ? g_strdup("1 file") : stack ?: key_in_short(key);
}

/* A case that is called "disk-large" does not say of which driver. */
static void append_stack(GString *label, const char *stack, const struct cell_facts *facts)
{
	g_autofree char *trait = first_match("\\Adisk(-.*|)\\z", stack);
	g_autofree char *driver = trait && facts ? first_match("\\A(\\S+)", facts->device) : NULL;

	list_append(label, " on ", driver ?: stack);
	g_string_append(label, driver ? trait : "");
}

char *cell_in_words(const struct comparison *comparison, const char *cell)
{
	const CellKeys *keys = comparison_keys(comparison, cell);
	GString *label = g_string_new(NULL);
	g_autoptr(Strings) remarks = strings_new();
	g_autofree char *stack = NULL;

	for (guint i = 0; i < keys->len; i++) {
		const struct cell_key *key = keys->pdata[i];
		g_autofree char *word = key_in_words(key);

		if (is_batch_of_depth(keys, i))
			g_string_append_printf(label, "/%s", key->value);
		else if (word && matches("machine\\.cpus|files", key->name))
			strings_take(remarks, g_steal_pointer(&word));
		else if (word && !stack && matches("case|device\\.type", key->name))
			stack = g_steal_pointer(&word);
		else if (word)
			list_append(label, " ", word);
	}
	if (stack)
		append_stack(label, stack, setup_find_cell(comparison->run->setup, cell));
	FOR_EACH(char, remark, remarks)
		list_append(label, ", ", remark);
	return g_string_free(label, FALSE);
}
