// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/build_tree.h"

#include "lib/file.h"
#include "lib/interrupt.h"
#include "model/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static bool take_lock(struct build_tree *build_tree, struct progress *progress, GError **error)
{
	g_autofree char *path = path_join(build_tree->dir, "lock");

	build_tree->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	for (bool told = false; build_tree->lock < 0 || flock(build_tree->lock, LOCK_EX | LOCK_NB);
	     told = true) {
		if (errno != EWOULDBLOCK)
			return fail_broken(error, "cannot lock %s: %s", path, g_strerror(errno));
		if (!told)
			progress_note(progress, "waiting for another build in %s", build_tree->dir);
		if (!pause_for(G_TIME_SPAN_SECOND / 5, error))
			return false;
	}
	return true;
}

/* Makes one file in the folder @to what it is in the folder @from, absent included. */
static bool mirror_file(const struct build_tree *build_tree, const char *from, const char *to,
			const char *name, GError **error)
{
	g_autofree char *source = path_join(build_tree->dir, from, name);
	g_autofree char *target = path_join(build_tree->dir, to, name);

	if (file_exists(source))
		return same_file(source, target) || copy_file(source, target, error);
	unlink(target);
	return true;
}

static bool mirror(const struct build_tree *build_tree, const char *from, const char *to,
		   GError **error)
{
	FOR_EACH(char, name, build_tree->touched)
		if (!mirror_file(build_tree, from, to, name, error))
			return false;
	return true;
}

static bool save_touched(const struct build_tree *build_tree, GError **error)
{
	g_autofree char *path = path_join(build_tree->dir, "touched");
	g_autofree char *list = strings_join(build_tree->touched, "\n");

	return write_file(path, list, -1, error);
}

bool build_tree_lay_out(struct build_tree *build_tree, const struct source *source,
			struct progress *progress, GError **error)
{
	g_autofree char *stamp = path_join(build_tree->dir, "identity");
	g_autofree char *present = read_file_or_null(stamp);

	build_tree->label = source->label;
	if (streq(present, source->identity) && is_dir(build_tree->source_dir))
		return true;
	remove(stamp);
	if (!mirror(build_tree, "originals", "tree", error))
		return false;
	g_ptr_array_unref(build_tree->touched);
	build_tree->touched = strings_new();
	return save_touched(build_tree, error) &&
	       source_lay_out(source, build_tree->source_dir, progress, error) &&
	       write_file(stamp, source->identity, -1, error);
}

static void load_touched(struct build_tree *build_tree)
{
	g_autofree char *path = path_join(build_tree->dir, "touched");
	g_autofree char *list = read_file_or_null(path);
	g_auto(GStrv) names = split_lines(list);

	strings_add_all(build_tree->touched, (const char *const *)names);
}

struct build_tree *build_tree_open(const struct source *source, struct progress *progress,
				   GError **error)
{
	g_autoptr(BuildTree) build_tree = g_new(struct build_tree, 1);

	*build_tree = (struct build_tree){ g_strdup(source->slot), path_join(source->slot, "tree"),
					   -1, strings_new() };
	if (strpbrk(build_tree->dir, " \t:")) {
		fail_input(error,
			   "the kernel cannot be built in a path with a blank or a colon (%s); set "
			   "PATCHBENCH_CACHE",
			   build_tree->dir);
		return NULL;
	}
	cache_touch(build_tree->dir);
	if (!make_dirs(build_tree->dir, error) || !take_lock(build_tree, progress, error))
		return NULL;

	load_touched(build_tree);
	return g_steal_pointer(&build_tree);
}

void build_tree_close(struct build_tree *build_tree)
{
	if (build_tree->lock >= 0)
		close(build_tree->lock);
	g_free(build_tree->dir);
	g_free(build_tree->source_dir);
	g_ptr_array_unref(build_tree->touched);
	g_free(build_tree);
}

/* Through a link, one file would have two names, or a patch could reach outside the tree. */
static bool check_plain_path(const struct build_tree *build_tree, const char *name, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(name, "/", -1);
	g_autoptr(GString) path = g_string_new(build_tree->source_dir);

	for (char **part = parts; *part; part++) {
		g_string_append_printf(path, "/%s", *part);
		if (!**part || streq(*part, ".") || streq(*part, "..") || strchr(*part, '\n') ||
		    g_file_test(path->str, G_FILE_TEST_IS_SYMLINK))
			return fail_broken(error,
					   "'%s' is outside the source, or behind a symbolic link; "
					   "take that file out of the patch",
					   name);
	}
	return !is_dir(path->str) || fail_broken(error,
						 "'%s' is a folder in this kernel, and the patch "
						 "takes it for a file; rebase the patch",
						 name);
}

static bool save_originals(struct build_tree *build_tree, struct patch *patch, GError **error)
{
	const Strings *names = patch_files(patch, error);

	if (!names)
		return false;
	FOR_EACH(char, name, names) {
		if (strings_have(build_tree->touched, name))
			continue;
		if (!check_plain_path(build_tree, name, error))
			return fail_within(error, "%s does not apply: ", patch->path);
		if (!mirror_file(build_tree, "tree", "originals", name, error))
			return false;
		strings_add(build_tree->touched, "%s", name);
	}
	return save_touched(build_tree, error);
}

bool build_tree_try(struct build_tree *build_tree, const struct variant *variant, GError **error)
{
	g_autofree char *staging = path_join(build_tree->dir, "staging");

	FOR_EACH(struct patch, patch, variant->patches)
		if (!save_originals(build_tree, patch, error))
			return false;
	remove_tree(staging);
	if (!make_dirs(staging, error) || !mirror(build_tree, "originals", "staging", error))
		return false;
	FOR_EACH(struct patch, patch, variant->patches)
		if (!patch_apply(patch, staging, error))
			return false;
	return true;
}

bool build_tree_switch(struct build_tree *build_tree, const struct variant *variant, GError **error)
{
	return build_tree_try(build_tree, variant, error) &&
	       mirror(build_tree, "staging", "tree", error);
}

char *build_tree_originals(const struct build_tree *build_tree)
{
	return path_join(build_tree->dir, "originals");
}
