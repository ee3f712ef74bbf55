// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/workshop.h"

#include "lib/file.h"
#include "lib/interrupt.h"
#include "lib/paths.h"
#include "runner/kernel/patching.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static bool take_lock(struct workshop *workshop, struct progress *progress, GError **error)
{
	g_autofree char *path = path_join(workshop->dir, "lock");

	workshop->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	for (bool told = false; workshop->lock < 0 || flock(workshop->lock, LOCK_EX | LOCK_NB);
	     told = true) {
		if (errno != EWOULDBLOCK)
			return fail_broken(error, "cannot lock %s: %s", path, g_strerror(errno));
		if (!told)
			progress_note(progress, "waiting for another build in %s", workshop->dir);
		if (!pause_for(G_TIME_SPAN_SECOND / 5, error))
			return false;
	}
	return true;
}

/* Makes one file in the folder @to what it is in the folder @from, absent included. */
static bool mirror_file(const struct workshop *workshop, const char *from, const char *to,
			const char *name, GError **error)
{
	g_autofree char *source = path_join(workshop->dir, from, name);
	g_autofree char *target = path_join(workshop->dir, to, name);

	if (file_exists(source))
		return same_file(source, target) || copy_file(source, target, error);
	unlink(target);
	return true;
}

static bool mirror(const struct workshop *workshop, const char *from, const char *to,
		   GError **error)
{
	FOR_EACH(char, name, workshop->touched)
		if (!mirror_file(workshop, from, to, name, error))
			return false;
	return true;
}

static bool save_touched(const struct workshop *workshop, GError **error)
{
	g_autofree char *path = path_join(workshop->dir, "touched");
	g_autofree char *list = strings_join(workshop->touched, "\n");

	return write_file(path, list, -1, error);
}

bool workshop_lay_out(struct workshop *workshop, const struct source *source,
		      struct progress *progress, GError **error)
{
	g_autofree char *stamp = path_join(workshop->dir, "identity");
	g_autofree char *present = read_file_or_null(stamp);

	workshop->label = source->label;
	if (streq(present, source->identity) && is_dir(workshop->tree))
		return true;
	remove(stamp);
	if (!mirror(workshop, "originals", "tree", error))
		return false;
	g_ptr_array_unref(workshop->touched);
	workshop->touched = strings_new();
	return save_touched(workshop, error) &&
	       source_lay_out(source, workshop->tree, progress, error) &&
	       write_file(stamp, source->identity, -1, error);
}

static void load_touched(struct workshop *workshop)
{
	g_autofree char *path = path_join(workshop->dir, "touched");
	g_autofree char *list = read_file_or_null(path);
	g_auto(GStrv) names = split_lines(list);

	strings_add_all(workshop->touched, (const char *const *)names);
}

struct workshop *workshop_open(const struct source *source, struct progress *progress,
			       GError **error)
{
	g_autoptr(Workshop) workshop = g_new(struct workshop, 1);

	*workshop = (struct workshop){ g_strdup(source->slot), path_join(source->slot, "tree"), -1,
				       strings_new() };
	if (strpbrk(workshop->dir, " \t:")) {
		fail_input(error,
			   "the kernel cannot be built in a path with a blank or a colon (%s); set "
			   "PATCHBENCH_CACHE",
			   workshop->dir);
		return NULL;
	}
	if (!make_dirs(workshop->dir, error) || !take_lock(workshop, progress, error))
		return NULL;
	cache_touch(workshop->dir);
	load_touched(workshop);
	return g_steal_pointer(&workshop);
}

void workshop_close(struct workshop *workshop)
{
	if (workshop->lock >= 0)
		close(workshop->lock);
	g_free(workshop->dir);
	g_free(workshop->tree);
	g_ptr_array_unref(workshop->touched);
	g_free(workshop);
}

/* Through a link, one file would have two names, or a patch could reach outside the tree. */
static bool check_plain_path(const struct workshop *workshop, const char *name, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(name, "/", -1);
	g_autoptr(GString) path = g_string_new(workshop->tree);

	for (char **part = parts; *part; part++) {
		g_string_append_printf(path, "/%s", *part);
		if (!**part || streq(*part, ".") || streq(*part, "..") || strchr(*part, '\n') ||
		    g_file_test(path->str, G_FILE_TEST_IS_SYMLINK))
			return fail_broken(error,
					   "'%s' is outside the source, or behind a symbolic link",
					   name);
	}
	return !is_dir(path->str) || fail_broken(error, "'%s' is a folder", name);
}

static bool save_originals(struct workshop *workshop, const struct patch *patch, GError **error)
{
	g_autoptr(GPtrArray) names = patch_files(patch, workshop->dir, error);

	if (!names)
		return false;
	FOR_EACH(char, name, names) {
		if (strings_have(workshop->touched, name))
			continue;
		if (!check_plain_path(workshop, name, error))
			return fail_within(error, "%s does not apply: ", patch->path);
		if (!mirror_file(workshop, "tree", "originals", name, error))
			return false;
		strings_add(workshop->touched, "%s", name);
	}
	return save_touched(workshop, error);
}

bool workshop_try(struct workshop *workshop, const struct variant *variant, GError **error)
{
	g_autofree char *staging = path_join(workshop->dir, "staging");

	FOR_EACH(struct patch, patch, variant->patches)
		if (!save_originals(workshop, patch, error))
			return false;
	remove_tree(staging);
	if (!make_dirs(staging, error) || !mirror(workshop, "originals", "staging", error))
		return false;
	FOR_EACH(struct patch, patch, variant->patches)
		if (!patch_apply(patch, staging, error))
			return false;
	return true;
}

bool workshop_switch(struct workshop *workshop, const struct variant *variant, GError **error)
{
	return workshop_try(workshop, variant, error) && mirror(workshop, "staging", "tree", error);
}
