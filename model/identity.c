// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/identity.h"

#include "lib/process.h"
#include "lib/text.h"

/* How the fields start that may differ. */
static const char *const *unheeded(enum pooling pooling)
{
	static const char *const fields[][6] = {
		[POOL_AS_ONE] = { NULL },
		[POOL_SHARDS] = { "tool." },
		[POOL_SIDE_BY_SIDE] = { "tool.", "machine.", "target.", "build." },
		[POOL_ACROSS_RUNS] = { "tool.", "check.", "shards." },
	};

	return fields[pooling];
}

void conditions_add(Strings *conditions, const char *field, const char *value)
{
	if (value)
		strings_add(conditions, "%s=%s", field, value);
}

static GHashTable *by_field(const Strings *conditions, enum pooling pooling)
{
	GHashTable *values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	FOR_EACH(char, condition, conditions) {
		size_t length = strcspn(condition, "=");
		bool matters = condition[length];

		for (const char *const *start = unheeded(pooling); *start; start++)
			matters &= !g_str_has_prefix(condition, *start);
		if (matters)
			g_hash_table_insert(values, g_strndup(condition, length),
					    condition + length + 1);
	}
	return values;
}

void conditions_compare(Strings *differences, const Strings *a, const Strings *b,
			enum pooling pooling)
{
	g_autoptr(GHashTable) first = by_field(a, pooling);
	g_autoptr(GHashTable) second = by_field(b, pooling);
	g_autoptr(Strings) both = strings_of(strings_vector(a));

	strings_add_all(both, strings_vector(b));
	FOR_EACH(char, condition, both) {
		g_autofree char *field = g_strndup(condition, strcspn(condition, "="));
		const char *one = g_hash_table_lookup(first, field);
		const char *other = g_hash_table_lookup(second, field);
		g_autofree char *text = NULL;

		if (streq(one, other))
			continue;
		text = g_strdup_printf("%s (%s against %s)", field, one ?: "not set",
				       other ?: "not set");
		strings_add_once(differences, text);
	}
}

bool conditions_agree(const Strings *a, const Strings *b, enum pooling pooling)
{
	g_autoptr(Strings) differences = strings_new();

	conditions_compare(differences, a, b, pooling);
	return a->len && !differences->len;
}

static void list_own_cells(Strings *differences, const struct setup *setup,
			   const struct setup *other)
{
	FOR_EACH(struct cell_facts, cell, setup->cells) {
		if (setup_find_cell(other, cell->name))
			continue;
		strings_add(differences, "the cells (only one has %s)", cell->name);
		return;
	}
}

Strings *identity_differences(const struct setup *a, const struct setup *b, enum pooling pooling)
{
	Strings *differences = strings_new();

	conditions_compare(differences, a->conditions, b->conditions, pooling);
	FOR_EACH(struct cell_facts, cell, a->cells) {
		const struct cell_facts *other = setup_find_cell(b, cell->name);

		if (other)
			conditions_compare(differences, cell->conditions, other->conditions,
					   pooling);
	}
	if (pooling == POOL_ACROSS_RUNS)
		return differences;
	list_own_cells(differences, a, b);
	list_own_cells(differences, b, a);
	FOR_EACH(struct variant_facts, variant, a->variants) {
		const struct variant_facts *other = setup_find_variant(b, variant->name);
		g_autoptr(Strings) own = strings_new();

		if (other)
			conditions_compare(own, variant->conditions, other->conditions, pooling);
		FOR_EACH(char, difference, own)
			strings_add(differences, "%s's %s", variant->name, difference);
	}
	return differences;
}
