// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/tasks/clean.h"

#include "lib/file.h"
#include "lib/process.h"
#include "lib/text.h"
#include "model/cache.h"

#include <ftw.h>
#include <stdio.h>

#define OPEN_FOLDERS 32
/* $PATCHBENCH_CACHE could name a folder with other things in it, so only our own names are touched.
 */
#define ENTRY_NAME "[0-9a-f]{20}(\\..*)?"

/* nftw() passes nothing of ours to its callback. */
static gint64 tree_bytes;

struct entry {
	char *path;
	gint64 bytes;
	double last_use;
};

static int add_size(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	tree_bytes += type == FTW_NS ? 0 : status->st_blocks * 512;
	return 0;
}

static void entry_clear(void *entry)
{
	g_free(((struct entry *)entry)->path);
}

static int compare_use(const void *a, const void *b)
{
	const struct entry *first = a, *second = b;

	return (first->last_use > second->last_use) - (first->last_use < second->last_use);
}

static gint64 list_entries(GArray *entries, const char *folder)
{
	g_autofree char *dir = path_join(cache_dir(), folder);
	g_autoptr(Strings) names = list_dir(dir);
	gint64 total = 0;

	FOR_EACH(char, name, names) {
		g_autofree char *path = path_join(dir, name);
		struct stat status;
		struct entry entry;

		if (!matches(ENTRY_NAME, name) || lstat(path, &status))
			continue;
		tree_bytes = 0;
		nftw(path, add_size, OPEN_FOLDERS, FTW_PHYS);
		entry = (struct entry){ g_steal_pointer(&path), tree_bytes,
					(double)status.st_mtim.tv_sec +
						(double)status.st_mtim.tv_nsec / 1e9 };
		g_array_append_val(entries, entry);
		total += tree_bytes;
	}
	return total;
}

/* Renamed first, so that what a kill leaves of it is never taken for whole. */
static bool remove_entry(const char *path)
{
	g_autofree char *doomed = g_strconcat(path, ".removing", NULL);

	remove_tree(doomed);
	if (!cache_give_up(path, doomed))
		return false;
	remove_tree(doomed);
	return true;
}

void clean_cache(gint64 limit, struct cleaning *result)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));

	*result = (struct cleaning){ 0 };

	g_array_set_clear_func(entries, entry_clear);
	for (const char *const *folder = ARGV("kernels", "sources", "objects", "initramfs",
					      "downloads", "recipes", "hashes");
	     *folder; folder++)
		result->kept_bytes += list_entries(entries, *folder);
	g_array_sort(entries, compare_use);
	for (guint i = 0; i < entries->len && (result->kept_bytes > limit || !limit); i++) {
		const struct entry *oldest = &g_array_index(entries, struct entry, i);

		if (!remove_entry(oldest->path))
			continue;
		result->kept_bytes -= oldest->bytes;
		result->removed_bytes += oldest->bytes;
	}
}
