// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/reached.h"

#include "model/tally.h"

#define MOST_NAMED 4

/* A report may take another baseline than the run had. Then that has the changes. */
static const struct variant_facts *side_with_changes(const struct run *run, const char *variant)
{
	const struct variant_facts *facts = setup_find_variant(run->setup, variant);

	if (facts && facts->functions->len)
		return facts;
	return setup_find_variant(run->setup, run->baseline);
}

/* Adds to the set @names those that ran. False if no measurement could tell. */
static bool gather_names(GHashTable *names, const struct run *run, const char *variant)
{
	bool can_tell = false;

	FOR_EACH(struct measurement, measurement, run->measurements) {
		if (!streq(measurement->variant, variant) || !tally_insns_of(measurement))
			continue;
		can_tell = true;
		FOR_EACH(struct observation, seen, measurement->observations)
			if (streq(seen->subject, SUBJECT_REACHED))
				g_hash_table_add(names, seen->observed);
	}
	return can_tell;
}

struct reached reached_of(const struct run *run, const char *variant)
{
	const struct variant_facts *facts = side_with_changes(run, variant);
	struct reached reached = { g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new() };
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	bool can_tell;

	if (!facts || !facts->functions->len)
		return reached;
	can_tell = gather_names(names, run, facts->name);
	FOR_EACH(struct function_facts, function, facts->functions) {
		g_autofree char *name = function_facts_full_name(function);

		if (!can_tell)
			g_ptr_array_add(reached.unknown, function);
		else if (g_hash_table_contains(names, name))
			g_ptr_array_add(reached.ran, function);
		else
			g_ptr_array_add(reached.did_not_run, function);
	}
	return reached;
}

void reached_clear(struct reached *reached)
{
	g_ptr_array_unref(reached->ran);
	g_ptr_array_unref(reached->did_not_run);
	g_ptr_array_unref(reached->unknown);
}

static char *list_names(const FunctionFactsList *functions)
{
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < MIN(functions->len, MOST_NAMED); i++)
		list_append(text, ", ", ((struct function_facts *)functions->pdata[i])->name);
	if (functions->len > MOST_NAMED)
		g_string_append_printf(text, " and %u more", functions->len - MOST_NAMED);
	return g_string_free(text, FALSE);
}

static bool has_tally(const struct run *run, const char *variant)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	return gather_names(names, run, variant);
}

static char *why_not_all_ran(const struct run *run, const char *variant)
{
	g_auto(Reached) reached = reached_of(run, variant);
	g_autofree char *missed = list_names(reached.did_not_run);

	if (!has_tally(run, variant))
		return g_strdup_printf(
			"--require-reached needs a tally, to tell which functions of %s "
			"ran; only a counted machine gives one",
			variant);
	if (*missed)
		return g_strdup_printf("--require-reached asks that all which %s changes runs in a "
				       "measured window, and this did not: %s",
				       variant, missed);
	if (!reached.ran->len)
		return g_strdup_printf(
			"--require-reached finds no function that %s changes; leave the flag out",
			variant);
	return NULL;
}

static bool has_function_of(const FunctionFactsList *functions, const char *file)
{
	FOR_EACH(struct function_facts, function, functions)
		if (streq(function->file, file))
			return true;
	return false;
}

/*
 * Functions also change with a variant's config and its other code. So where a changed file of
 * storage code has functions of its own, one of those has to run. A header has none.
 */
char *reached_gap(const struct run *run, const char *variant)
{
	const struct variant_facts *facts = side_with_changes(run, variant);
	g_auto(Reached) reached = reached_of(run, variant);
	g_autofree char *missed = list_names(reached.did_not_run);

	/* Other code may pass unmeasured, and the verdict says so. */
	if (!*missed || !facts->changes->len)
		return NULL;
	FOR_EACH(struct change_facts, change, facts->changes) {
		bool is_included = change->alters_code &&
				   !has_function_of(facts->functions, change->file);

		if (has_function_of(reached.ran, change->file) || (is_included && reached.ran->len))
			return NULL;
	}
	return g_strdup_printf(
		"no function that %s changes in storage code ran in a measured window "
		"(%s); give it an experiment that reaches one",
		variant, missed);
}

char *required_functions_gap(const struct run *run, const char *variant)
{
	return run->setup->gate && run->setup->gate->require_reached ?
		       why_not_all_ran(run, variant) :
		       NULL;
}

bool reached_any(const struct run *run, const char *variant)
{
	g_auto(Reached) reached = reached_of(run, variant);

	return reached.ran->len;
}

char *reached_summary(const struct run *run, const char *variant)
{
	g_auto(Reached) reached = reached_of(run, variant);
	g_autofree char *ran = list_names(reached.ran);
	g_autofree char *missed = list_names(reached.did_not_run);

	if (*ran && *missed)
		return g_strdup_printf("Of the functions that %s changes, these ran: %s. These did "
				       "not while I/O was measured: %s.",
				       variant, ran, missed);
	if (*ran)
		return g_strdup_printf("Every function that %s changes ran: %s.", variant, ran);
	if (*missed)
		return g_strdup_printf("No function that %s changes ran: %s.", variant, missed);
	return NULL;
}
