// SPDX-License-Identifier: GPL-2.0-or-later
/* The object tree also holds what other configs have built, so only what was linked counts. */
#include "runner/kernel/objects.h"

#include "lib/file.h"
#include "lib/process.h"
#include "runner/kernel/kernel.h"
#include "runner/kernel/sandbox.h"
#include "runner/kernel/object_tree.h"

#include <unistd.h>

#define KEPT_DIR "objects"
#define KEPT_LIST "objects.list"

static void object_free(void *pointer)
{
	struct object *object = pointer;

	g_free(object->path);
	g_free(object->binary);
	g_free(object);
}

static void add_objects(Objects *objects, const char *list, const char *binary)
{
	g_auto(GStrv) paths = split_words(list);

	for (char **path = paths; *path; path++) {
		struct object *object;

		if (!path_stays_inside(*path))
			continue;
		object = g_new(struct object, 1);
		*object = (struct object){ g_strdup(*path), g_strdup(binary) };
		g_ptr_array_add(objects, object);
	}
}

static bool add_image(Objects *objects, const char *tree, GError **error)
{
	g_autoptr(Strings) archives = list_dir(tree);

	/* Part of lib/ is in an archive of its own. */
	for (guint i = 0; i < archives->len; i++) {
		g_autofree char *dir = archives->pdata[i];

		archives->pdata[i] = path_join(dir, "built-in.a");
	}
	strings_add(archives, "lib/lib.a");
	FOR_EACH(char, archive, archives) {
		g_autofree char *path = path_join(tree, archive);
		g_auto(Process) ar = { .argv = ARGV("ar", "t", archive), .dir = tree };

		if (!file_exists(path))
			continue;
		if (!process_check(&ar, error))
			return false;
		add_objects(objects, ar.output->str, BINARY_OF_IMAGE);
	}
	return true;
}

static void add_modules(Objects *objects, const char *tree)
{
	g_autofree char *order_path = path_join(tree, "modules.order");
	g_autofree char *order = read_file_or_null(order_path);
	g_auto(GStrv) modules = split_words(order);

	for (char **module = modules; *module; module++) {
		g_autofree char *stem = first_match("^(.*)\\.k?o$", *module);
		g_autofree char *list_path = g_strdup_printf("%s/%s.mod", tree, stem ?: "");
		g_autofree char *list = path_stays_inside(*module) ? read_file_or_null(list_path) :
								     NULL;
		g_autofree char *name = module_name_of(*module);

		add_objects(objects, list, name);
	}
}

char *object_record(const struct kbuild *kbuild, const char *path)
{
	g_autofree char *dir = g_path_get_dirname(path);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *record = g_strdup_printf("%s/%s/.%s.cmd", kbuild->objects, dir, name);

	return read_file_or_null(record);
}

Objects *objects_linked(const struct kbuild *kbuild, GError **error)
{
	g_autoptr(Objects) objects = g_ptr_array_new_with_free_func(object_free);

	if (!add_image(objects, kbuild->objects, error))
		return NULL;
	add_modules(objects, kbuild->objects);
	return g_steal_pointer(&objects);
}

bool objects_keep(const struct kbuild *kbuild, const Objects *objects, const char *dir,
		  GError **error)
{
	g_autoptr(GString) list = g_string_new(NULL);
	g_autofree char *list_path = path_join(dir, KEPT_LIST);

	FOR_EACH(struct object, object, objects) {
		g_autofree char *built = object_tree_original(kbuild->objects, object->path);
		g_autofree char *kept = path_join(dir, KEPT_DIR, object->path);
		g_autofree char *parent = g_path_get_dirname(kept);

		g_string_append_printf(list, "%s %s\n", object->path, object->binary);
		if (!make_dirs(parent, error))
			return false;
		if (link(built, kept) && !file_exists(kept) && !copy_file(built, kept, error))
			return false;
	}
	return write_file(list_path, list->str, -1, error);
}

Objects *objects_kept(const struct kernel *kernel)
{
	g_autofree char *dir = kernel_dir(kernel->facts->identity);
	g_autofree char *path = path_join(dir, KEPT_LIST);
	g_autofree char *list = read_file_or_null(path);
	g_auto(GStrv) words = split_words(list);
	Objects *objects = g_ptr_array_new_with_free_func(object_free);

	for (char **word = words; word[0] && word[1]; word += 2)
		add_objects(objects, word[0], word[1]);
	return objects;
}

char *object_kept_path(const struct kernel *kernel, const char *path)
{
	g_autofree char *dir = kernel_dir(kernel->facts->identity);

	return path_join(dir, KEPT_DIR, path);
}
