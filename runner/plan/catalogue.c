// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/catalogue.h"

#include "lib/file.h"
#include "model/paths.h"
#include "runner/plan/matrix.h"
#include "runner/plan/microbenchmarks.h"

#define CATALOGUE "configs/microbenchmarks.ini"
#define LINES "lines"
#define MOST_DEPTH 8

static void gather_lines(Ini *lines, const Ini *catalogue, const char *name, int depth)
{
	g_autofree char *section = g_strconcat(CASE_SECTION_PREFIX, name, NULL);
	const char *like = ini_value(catalogue, section, "like");

	if (like && depth < MOST_DEPTH)
		gather_lines(lines, catalogue, like, depth + 1);
	INI_FOR_EACH(line, catalogue, section)
		ini_set(lines, LINES, line->key, line->raw, line->origin);
}

/* The rows that @words name. The last word that speaks of one decides. */
static GHashTable *rows_listed(const Microbenchmarks *all, const Ini *catalogue,
			       const char *const *words)
{
	GHashTable *listed = g_hash_table_new(NULL, NULL);

	for (; words && *words; words++) {
		const char *word = *words + (**words == '-');
		g_autoptr(GPatternSpec) pattern = g_pattern_spec_new(word);
		g_autoptr(GHashTable) set =
			rows_listed(all, catalogue, ini_words(ini_find(catalogue, "sets", word)));

		FOR_EACH(struct microbenchmark, row, all) {
			if (!streq(word, row->family) && !g_hash_table_contains(set, row) &&
			    !g_pattern_spec_match_string(pattern, row->name))
				continue;
			if (word == *words)
				g_hash_table_add(listed, row);
			else
				g_hash_table_remove(listed, row);
		}
	}
	return listed;
}

static bool is_offered(const struct microbenchmark *row, const char *const *offers)
{
	unsigned int place = g_strv_contains(offers, "files") ? ON_FILES :
			     g_strv_contains(offers, "zones") ? ON_ZONES :
								ON_DISKS;

	return row->traits & place &&
	       (!(row->traits & POLLS) || g_strv_contains(offers, "polls")) &&
	       (!(row->traits & PASSES_THROUGH) || g_strv_contains(offers, "commands"));
}

/* Those that change the machine come last, since what follows them may not find it as it was. */
static char *list_names(const Microbenchmarks *all, const Ini *catalogue, const Ini *lines)
{
	g_autoptr(GHashTable) listed = rows_listed(all, catalogue,
						   ini_words(ini_find(lines, LINES, "run")));
	const char *const *offers = ini_words(ini_find(lines, LINES, "offers"));
	GString *names = g_string_new(NULL);

	for (int changes_machine = 0; changes_machine <= 1; changes_machine++)
		FOR_EACH(struct microbenchmark, row, all)
			if (!!(row->traits & IN_GUEST) == changes_machine &&
			    g_hash_table_contains(listed, row) && is_offered(row, offers))
				list_append(names, " ", row->name);
	return g_string_free(names, FALSE);
}

static void add_case(Ini *experiment, const Microbenchmarks *all, const Ini *catalogue,
		     const struct ini_entry *head)
{
	const char *own_name = head->section + strlen(CASE_SECTION_PREFIX);
	g_autofree char *name = g_strconcat(MICRO_CASE_PREFIX, own_name, NULL);
	g_autofree char *section = g_strconcat(CASE_SECTION_PREFIX, name, NULL);
	g_autofree char *matrix = g_strconcat(FURTHER_MATRIX_PREFIX, name, NULL);
	g_autoptr(Ini) lines = ini_new();
	g_autofree char *names = NULL;

	gather_lines(lines, catalogue, own_name, 0);
	names = list_names(all, catalogue, lines);
	ini_set(experiment, section, "workload.type", "micro", head->origin);
	FOR_EACH(struct ini_entry, line, lines)
		if (strchr(line->key, '.'))
			ini_set(experiment, section, line->key, line->raw, line->origin);
	ini_set(experiment, matrix, CASE_AXIS, name, head->origin);
	ini_set(experiment, matrix, MICRO_NAME_AXIS, names, head->origin);
}

bool catalogue_add_to(Ini *experiment, GError **error)
{
	g_autofree char *path = path_join(shipped_dir(), CATALOGUE);
	const Microbenchmarks *all = microbenchmarks(error);
	g_autoptr(Ini) catalogue = all ? ini_load(path, error) : NULL;

	if (!catalogue)
		return false;
	FOR_EACH(struct ini_entry, entry, catalogue)
		if (!entry->key && g_str_has_prefix(entry->section, CASE_SECTION_PREFIX))
			add_case(experiment, all, catalogue, entry);
	return true;
}

bool catalogue_is_named(const char *cell_option)
{
	g_autoptr(CellKeys) keys = cell_keys_wanted(cell_option ?: "");

	return cell_keys_value(keys, MICRO_NAME_AXIS);
}

bool catalogue_is_wanted(const char *cell_option)
{
	g_autoptr(CellKeys) keys = cell_keys_wanted(cell_option ?: "");

	return catalogue_is_named(cell_option) ||
	       matches("(.*,)?" MICRO_CASE_PREFIX ".*", cell_keys_value(keys, CASE_AXIS));
}

char *catalogue_add_twin(Ini *experiment, const CellKeys *keys, const char *files)
{
	char *section = g_strdup_printf(FURTHER_MATRIX_PREFIX "%s %s on two CPUs",
					cell_keys_value(keys, CASE_AXIS),
					cell_keys_value(keys, MICRO_NAME_AXIS));

	FOR_EACH(struct cell_key, key, keys)
		ini_set(experiment, section, key->name, key->value, CATALOGUE);
	ini_set(experiment, section, "machine.cpus", "2", CATALOGUE);
	ini_set(experiment, section, MICRO_FILES_AXIS, files, CATALOGUE);
	return section;
}
