// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/cell_keys.h"

#include "lib/text.h"

CellKeys *cell_keys_new(void)
{
	return g_ptr_array_new_with_free_func(record_free);
}

void cell_keys_add(CellKeys *keys, const char *name, const char *value)
{
	struct cell_key *key = record_new(&cell_key_type);

	key->name = g_strdup(name);
	key->value = g_strdup(value);
	g_ptr_array_add(keys, key);
}

CellKeys *cell_keys_copy(const CellKeys *keys)
{
	CellKeys *copy = cell_keys_new();

	FOR_EACH(struct cell_key, key, keys)
		cell_keys_add(copy, key->name, key->value ?: "");
	return copy;
}

const char *cell_keys_value(const CellKeys *keys, const char *name)
{
	FOR_EACH(struct cell_key, key, keys)
		if (streq(key->name, name))
			return key->value;
	return NULL;
}

bool cell_keys_are_label(const CellKeys *keys)
{
	return cell_keys_value(keys, NULL);
}

char *cell_keys_name(const CellKeys *keys)
{
	GString *name = g_string_new(NULL);

	FOR_EACH(struct cell_key, key, keys)
		g_string_append_printf(name, "%s%s%s%s", name->len ? ";" : "", key->name ?: "",
				       key->name ? "=" : "", key->value);
	return g_string_free(name, FALSE);
}

static CellKeys *read_pairs(const char *text, const char *separators)
{
	g_auto(GStrv) pairs = split_on(text, separators);
	CellKeys *keys = cell_keys_new();

	for (char **pair = pairs; *pair; pair++) {
		g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);

		if (!sides[1] || !*sides[0]) {
			g_ptr_array_set_size(keys, 0);
			cell_keys_add(keys, NULL, text);
			break;
		}
		cell_keys_add(keys, sides[0], sides[1]);
	}
	return keys;
}

CellKeys *cell_keys_from_label(const char *label)
{
	return read_pairs(label, ";");
}

/* Blanks part keys too, unless they can only be in a value. */
CellKeys *cell_keys_wanted(const char *option)
{
	g_autoptr(CellKeys) keys = read_pairs(option, "; ");

	return cell_keys_are_label(keys) ? read_pairs(option, ";") : g_steal_pointer(&keys);
}

/* A comma may also be a part of the value, as in fio's bs=4k,8k. */
bool cell_value_is_among(const char *value, const char *wanted)
{
	g_auto(GStrv) values = split_on(wanted, ",");

	return value &&
	       (streq(value, wanted) || g_strv_contains((const char *const *)values, value));
}

bool cell_keys_match(const CellKeys *keys, const CellKeys *wanted)
{
	FOR_EACH(struct cell_key, key, wanted)
		if (!cell_value_is_among(cell_keys_value(keys, key->name), key->value))
			return false;
	return true;
}
