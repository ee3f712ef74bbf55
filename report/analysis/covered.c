// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/covered.h"

#include "report/analysis/reached.h"
#include "report/analysis/lines.h"

#define MOST_NAMED 3

/* One variant's changes to storage code. */
struct reach {
	ChangeFactsList *measured; /* they were in the kernel, or in a module that was loaded */
	ChangeFactsList *unmeasured;
	bool alters_code; /* one of the measured ones does */
	int other_changes;
};

static void reach_clear(struct reach *reach)
{
	g_ptr_array_unref(reach->measured);
	g_ptr_array_unref(reach->unmeasured);
}

typedef struct reach Reach;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reach, reach_clear)

/* All that was observed of @subject on @variant, each once. */
static Strings *observed_on(const struct run *run, const char *variant, const char *subject)
{
	Strings *texts = strings_new();

	FOR_EACH(struct measurement, measurement, run->measurements)
		FOR_EACH(struct observation, seen, measurement->observations)
			if (streq(seen->subject, subject) && streq(measurement->variant, variant))
				strings_add_once(texts, seen->observed);
	return texts;
}

static bool was_in_kernel(const struct change_facts *change, const Strings *loaded)
{
	FOR_EACH(char, module, change->modules)
		if (strings_have(loaded, module))
			return true;
	return change->built_in;
}

static void add_changes(struct reach *reach, const struct run *run, const char *variant)
{
	const struct variant_facts *facts = setup_find_variant(run->setup, variant);
	g_autoptr(Strings) loaded = NULL;

	if (!facts)
		return;
	loaded = observed_on(run, variant, SUBJECT_CHANGED_MODULE);
	reach->other_changes += facts->other_changes;
	FOR_EACH(struct change_facts, change, facts->changes) {
		bool is_measured = was_in_kernel(change, loaded);

		g_ptr_array_add(is_measured ? reach->measured : reach->unmeasured, change);
		reach->alters_code |= is_measured && change->alters_code;
	}
}

static struct reach reach_of(const struct run *run, const char *variant)
{
	struct reach reach = { g_ptr_array_new(), g_ptr_array_new() };

	add_changes(&reach, run, variant);
	/* A report may take another baseline than the run had. Then that has the changes. */
	if (!reach.measured->len && !reach.unmeasured->len)
		add_changes(&reach, run, run->baseline);
	return reach;
}

static char *describe_unmeasured(const struct change_facts *change)
{
	g_autofree char *modules = strings_join(change->modules, " or ");
	GString *text = g_string_new(change->file);

	if (*modules)
		g_string_append_printf(text, " is in the module %s, which no cell loaded", modules);
	else
		g_string_append(text, " has no change that this config compiles");
	if (change->remedy)
		g_string_append_printf(text, " (%s)", change->remedy);
	return g_string_free(text, FALSE);
}

static char *name_file(const struct change_facts *change)
{
	return g_strdup(change->file);
}

static char *list_changes(const ChangeFactsList *changes, const char *separator,
			  char *(*describe)(const struct change_facts *change))
{
	g_autoptr(Strings) parts = strings_new();

	for (guint i = 0; i < MIN(changes->len, MOST_NAMED); i++)
		strings_take(parts, describe(changes->pdata[i]));
	if (changes->len > MOST_NAMED)
		strings_add(parts, "and %u more", changes->len - MOST_NAMED);
	return strings_join(parts, separator);
}

char *coverage_gap(const struct run *run, const char *variant)
{
	g_auto(Reach) reach = reach_of(run, variant);
	g_autofree char *list = list_changes(reach.unmeasured, "; ", describe_unmeasured);

	if (!reach.unmeasured->len || reach.alters_code)
		return NULL;
	return g_strdup_printf("what %s changes was not measured: %s", variant, list);
}

static void say_cells(GString *text, const struct comparison *comparison)
{
	g_autoptr(GHashTable) gated = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(Strings) devices = strings_new();
	g_autofree char *list = NULL;
	int least = G_MAXINT, most = 0;

	FOR_EACH(struct row, row, comparison->rows) {
		if (!row->vote || row->estimate.method == METHOD_NONE)
			continue;
		g_hash_table_add(gated, (void *)row->cell);
		least = MIN(least, MIN(row->estimate.n, row->estimate.baseline_n));
		most = MAX(most, MIN(row->estimate.n, row->estimate.baseline_n));
	}
	FOR_EACH(struct cell_facts, cell, comparison->run->setup->cells)
		if (cell->device)
			strings_add_once(devices, cell->device);
	list = devices->len > MOST_NAMED ? g_strdup_printf("%u stacks", devices->len) :
					   strings_join(devices, " and ");
	g_string_append_printf(text, "Covered: %u cell%s", g_hash_table_size(gated),
			       plural(g_hash_table_size(gated)));
	if (*list)
		g_string_append_printf(text, " on %s", list);
	if (most > least)
		g_string_append_printf(text, ", with %d to %d samples a side", least, most);
	else if (least < G_MAXINT)
		g_string_append_printf(text, ", with %d sample%s a side", least, plural(least));
	g_string_append_c(text, '.');
}

static void say_data_check(GString *text, const struct comparison *comparison)
{
	g_autoptr(Strings) reasons = strings_new();
	bool any_intact = false, any_unchecked = false;

	FOR_EACH(char, variant, comparison->variants) {
		g_autoptr(Strings) results = observed_on(comparison->run, variant,
							 SUBJECT_DATA_CHECK);

		any_unchecked |= !results->len;
		FOR_EACH(char, result, results) {
			if (streq(result, DATA_INTACT))
				any_intact = true;
			else
				strings_add_once(reasons, result);
		}
	}
	if (any_intact && !any_unchecked && !reasons->len) {
		g_string_append(text, " Written data read back intact.");
		return;
	}
	g_string_append_printf(text, " Data was not %s",
			       any_intact ? "checked everywhere" : "checked");
	if (reasons->len)
		g_string_append_printf(text, ": %s", strings_vector(reasons)[0]);
	g_string_append_c(text, '.');
}

static void say_changes(GString *text, const struct run *run, const char *variant)
{
	const struct variant_facts *facts = setup_find_variant(run->setup, variant);
	g_auto(Reach) reach = reach_of(run, variant);
	g_autofree char *measured = list_changes(reach.measured, ", ", name_file);
	g_autofree char *unmeasured = list_changes(reach.unmeasured, ", ", name_file);

	if (*measured && reach.alters_code)
		g_string_append_printf(text, " The measured kernel had %s's change to %s.", variant,
				       measured);
	else if (*measured)
		g_string_append_printf(text,
				       " %s's change to %s leaves the compiled code as it was.",
				       variant, measured);
	if (*unmeasured)
		g_string_append_printf(text, " %s's change to %s was not measured.", variant,
				       unmeasured);
	if (*measured || *unmeasured)
		return;
	if (reach.other_changes)
		g_string_append_printf(text,
				       " %s touches no storage code, so its change was not "
				       "measured, beyond any effect on these cells.",
				       variant);
	else if (facts && facts->same_code)
		g_string_append_printf(text,
				       " %s builds to the baseline's code, so its change was "
				       "not measured.",
				       variant);
}

char *coverage_summary(const struct comparison *comparison)
{
	GString *text = g_string_new(NULL);

	say_cells(text, comparison);
	if (!comparison->run->setup->variants->len) {
		g_string_append(text,
				" The samples were imported, so nothing shows which code ran.");
		return g_string_free(text, FALSE);
	}
	if (comparison->run->measurements->len)
		say_data_check(text, comparison);
	FOR_EACH(char, variant, comparison->variants) {
		g_autofree char *reached = lines_summary(comparison->run, variant) ?:
						   reached_summary(comparison->run, variant);

		if (!lines_were_watched(comparison->run, variant))
			say_changes(text, comparison->run, variant);
		if (reached)
			list_append(text, " ", reached);
	}
	return g_string_free(text, FALSE);
}
