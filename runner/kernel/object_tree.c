// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/object_tree.h"

#include <stdio.h>
#include <sys/stat.h>

#include "lib/file.h"
#include "lib/process.h"
#include "lib/text.h"
#include "runner/kernel/sandbox.h"

/* These lie beside the object tree, where no build reaches them. */
#define SET_ASIDE ".set-aside"
#define MAKE_RUNS ".make-runs"
#define COPY_TIMEOUT_S 3600

static gint64 change_time(const struct stat *status)
{
	return status->st_ctim.tv_sec * G_USEC_PER_SEC + status->st_ctim.tv_nsec / 1000;
}

/* ccache has those that were whole. */
static void remove_files_since(const char *dir, gint64 start)
{
	g_autoptr(GDir) entries = g_dir_open(dir, 0, NULL);
	const char *name;

	while (entries && (name = g_dir_read_name(entries))) {
		g_autofree char *path = path_join(dir, name);
		struct stat status;

		if (lstat(path, &status))
			continue;
		if (S_ISDIR(status.st_mode))
			remove_files_since(path, start);
		else if (change_time(&status) >= start)
			remove(path);
	}
}

bool object_tree_recover(const char *objects, GError **error)
{
	g_autofree char *set_aside = g_strconcat(objects, SET_ASIDE, NULL);
	g_autofree char *mark = g_strconcat(objects, MAKE_RUNS, NULL);
	struct stat status;

	if (is_dir(set_aside)) {
		sandbox_sweep(objects);
		remove_tree(objects);
		remove(mark);
		return move_file(set_aside, objects, error);
	}
	if (!stat(mark, &status))
		remove_files_since(objects, change_time(&status));
	remove(mark);
	return make_dirs(objects, error);
}

bool object_tree_use_copy(const char *objects, GError **error)
{
	g_autofree char *set_aside = g_strconcat(objects, SET_ASIDE, NULL);
	g_auto(Process) copy = {
		.argv = ARGV("cp", "--archive", "--reflink=auto", "--", set_aside, objects),
		.timeout_s = COPY_TIMEOUT_S,
	};

	return move_file(objects, set_aside, error) && process_check(&copy, error);
}

bool object_tree_begin_make(const char *objects, GError **error)
{
	g_autofree char *mark = g_strconcat(objects, MAKE_RUNS, NULL);

	return write_file(mark, "", -1, error);
}

void object_tree_end_make(const char *objects)
{
	g_autofree char *mark = g_strconcat(objects, MAKE_RUNS, NULL);

	remove(mark);
}

char *object_tree_original(const char *objects, const char *file)
{
	g_autofree char *original = g_strconcat(objects, SET_ASIDE "/", file, NULL);
	g_autofree char *built = path_join(objects, file);

	return same_file(original, built) ? g_steal_pointer(&original) : g_steal_pointer(&built);
}
