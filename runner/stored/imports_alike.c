// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/stored/imports_alike.h"

#include "collectors/collector.h"
#include "collectors/import/fio_cells.h"

/* NULL for samples that came as CSV. */
static struct fio_group *read_group(struct db *db, struct measurement *measurement, GError **error)
{
	g_autoptr(FioGroups) groups = NULL;
	const char *text;

	if (!db_load_evidence(db, measurement, error))
		return NULL;
	text = evidence_text(measurement, "fio", "json");
	if (text)
		groups = fio_groups_of_evidence(text);
	json_object_clear(measurement->evidence);
	return groups && groups->len ? g_ptr_array_steal_index(groups, 0) : NULL;
}

/* @firsts has the group of each cell in the first run's baseline, which this fills or compares
 * with. */
static bool compare_run(struct db *db, const struct run *run, bool is_first, GHashTable *firsts,
			Strings *differences, GError **error)
{
	g_autofree char *name = g_strdup_printf("run %" G_GINT64_FORMAT, run->id);

	FOR_EACH(struct measurement, measurement, run->measurements) {
		const struct fio_group *first = g_hash_table_lookup(firsts, measurement->cell);
		g_autoptr(GError) failure = NULL;
		struct fio_group *group;

		if (measurement->round != 1 ||
		    (is_first ? !streq(measurement->variant, run->baseline) : !first))
			continue;
		group = read_group(db, measurement, &failure);
		if (failure) {
			g_propagate_error(error, g_steal_pointer(&failure));
			return false;
		}
		if (group && is_first) {
			g_hash_table_insert(firsts, measurement->cell, group);
		} else if (group) {
			fio_groups_compare(first, "the first run", group, name, differences);
			fio_group_free(group);
		}
	}
	return true;
}

Strings *imports_differences(struct db *db, const Runs *runs, GError **error)
{
	g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
							     fio_group_free);
	g_autoptr(Strings) differences = strings_new();

	FOR_EACH(struct run, run, runs)
		if (!run->setup->cells->len &&
		    !compare_run(db, run, run == runs->pdata[0], firsts, differences, error))
			return NULL;
	return g_steal_pointer(&differences);
}
