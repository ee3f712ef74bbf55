// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/changed_moves.h"

#include "model/tally.h"

static bool add_names(GHashTable *names, const struct variant_facts *variant)
{
	if (!variant)
		return false;
	FOR_EACH(struct function_facts, function, variant->functions)
		g_hash_table_add(names, function->name);
	FOR_EACH(char, name, variant->former_functions)
		g_hash_table_add(names, name);
	FOR_EACH(char, name, variant->other_callees)
		g_hash_table_add(names, name);
	return true;
}

/* A report may take another baseline than the run had. Then that has changes too. */
GHashTable *changed_functions(const struct run *run, const char *variant)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	if (!add_names(names, setup_find_variant(run->setup, variant)) ||
	    !add_names(names, setup_find_variant(run->setup, run->baseline)))
		return NULL;
	return g_steal_pointer(&names);
}

double moves_in(const struct measurement *measurement, GHashTable *functions, double stored)
{
	bool has_parts = false;
	double sum = 0;

	FOR_EACH(struct sample, sample, measurement->samples) {
		if (!is_part_of_moves(sample->metric))
			continue;
		has_parts = true;
		if (g_hash_table_contains(functions, sample->metric + strlen(MOVES_IN_PREFIX)))
			sum += sample->value;
	}
	return has_parts ? sum : stored;
}
