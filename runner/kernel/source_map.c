// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/source_map.h"

#include "lib/file.h"
#include "lib/process.h"
#include "runner/plan/file_map.h"

#define SOURCES_FILE "sources.json"
#define EXCERPT_DIR "source"
#define ORIGINALS_DIR "originals"

struct mapping {
	const struct kbuild *kbuild;
	char *tree; /* with a slash at its end */
	GHashTable *paths; /* every one that was seen, to its array in the map or to NULL */
	json_t *map;
};

static void add_use(struct mapping *mapping, const char *written, const char *binary)
{
	json_t *binaries;

	if (!g_hash_table_lookup_extended(mapping->paths, written, NULL, (void **)&binaries)) {
		g_autofree char *plain = g_canonicalize_filename(written, "/");

		if (is_storage_code(plain + 1) && !json_object_get(mapping->map, plain + 1))
			json_object_set_new(mapping->map, plain + 1, json_array());
		binaries = json_object_get(mapping->map, plain + 1);
		g_hash_table_insert(mapping->paths, g_strdup(written), binaries);
	}
	/* One binary's objects come together. */
	if (binaries &&
	    !streq(json_string_value(json_array_get(binaries, json_array_size(binaries) - 1)),
		   binary))
		json_array_append_new(binaries, json_string(binary));
}

/* The record has the source and each header at the end of a line. */
static void add_object(struct mapping *mapping, const char *object, const char *binary)
{
	g_autofree char *text = object_record(mapping->kbuild, object);
	char *after_command = text ? strchr(text, '\n') : NULL;

	for (char *line = after_command, *end; line; line = end) {
		char *file;

		end = strchr(++line, '\n');
		if (end)
			*end = '\0';
		file = strstr(line, mapping->tree);
		if (!file)
			continue;
		file += strlen(mapping->tree);
		file[strcspn(file, " ")] = '\0';
		add_use(mapping, file, binary);
	}
}

static bool keep_source(const struct kbuild *kbuild, const char *path, const char *dir,
			GError **error)
{
	g_autofree char *from = path_join(kbuild->build_tree->source_dir, path);
	g_autofree char *to = path_join(dir, EXCERPT_DIR, path);

	return !file_exists(from) || file_exists(to) || copy_file(from, to, error);
}

static bool keep_makefiles(const struct kbuild *kbuild, const char *file, const char *dir,
			   GError **error)
{
	for (const char *slash = file; (slash = strchr(slash + 1, '/'));) {
		g_autofree char *makefile = g_strdup_printf("%.*s/Makefile", (int)(slash - file),
							    file);

		if (!keep_source(kbuild, makefile, dir, error))
			return false;
	}
	return true;
}

/* A file that is absent on one side is kept as an empty one. */
static bool keep_side(const char *from_dir, const char *file, const char *to_dir, GError **error)
{
	g_autofree char *from = path_join(from_dir, file);
	g_autofree char *to = path_join(to_dir, file);

	return file_exists(from) ? copy_file(from, to, error) : write_file(to, "", -1, error);
}

static bool keep_patched_files(const struct kbuild *kbuild, const struct variant *variant,
			       const char *dir, GError **error)
{
	g_autofree char *originals = build_tree_originals(kbuild->build_tree);
	g_autofree char *kept_originals = path_join(dir, ORIGINALS_DIR);
	g_autofree char *kept = path_join(dir, EXCERPT_DIR);

	FOR_EACH(struct patch, patch, variant->patches) {
		const Strings *files = patch_files(patch, error);

		if (!files)
			return false;
		FOR_EACH(char, file, files)
			if (!keep_side(kbuild->build_tree->source_dir, file, kept, error) ||
			    !keep_side(originals, file, kept_originals, error) ||
			    !keep_makefiles(kbuild, file, dir, error))
				return false;
	}
	return true;
}

bool source_map_write(const struct kbuild *kbuild, const Objects *objects,
		      const struct variant *variant, const char *dir, GError **error)
{
	g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *real = realpath(kbuild->build_tree->source_dir, NULL);
	g_autofree char *tree = g_strconcat(real ?: kbuild->build_tree->source_dir, "/", NULL);
	g_autoptr(json_t) map = json_object();
	struct mapping mapping = { kbuild, tree, paths, map };
	g_autofree char *path = path_join(dir, SOURCES_FILE);
	g_autofree char *text = NULL;

	if (!keep_patched_files(kbuild, variant, dir, error))
		return false;
	FOR_EACH(struct object, object, objects)
		add_object(&mapping, object->path, object->binary);
	text = json_to_text(map, JSON_COMPACT);
	return write_file(path, text, -1, error);
}

static char *path_in(const struct kernel *kernel, const char *name, const char *inside)
{
	g_autofree char *dir = kernel_dir(kernel->facts->identity);

	return path_join(dir, name, inside);
}

bool source_map_exists(const struct kernel *kernel)
{
	g_autofree char *path = path_in(kernel, SOURCES_FILE, NULL);

	return file_exists(path);
}

json_t *source_map_read(const struct kernel *kernel)
{
	g_autofree char *path = path_in(kernel, SOURCES_FILE, NULL);

	return json_load_file(path, 0, NULL) ?: json_object();
}

char *kernel_source_file(const struct kernel *kernel, const struct source *source,
			 const struct kernel *other, const char *path)
{
	g_autofree char *kept_path = path_in(kernel, EXCERPT_DIR, path);
	g_autofree char *original = path_in(other, ORIGINALS_DIR, path);
	g_autofree char *blob = g_strconcat(source->commit ?: "", ":", path, NULL);
	g_auto(Process) git = { .argv = ARGV("git", "--git-dir", source->path, "cat-file", "blob",
					     blob) };

	if (file_exists(kept_path))
		return read_file_or_null(kept_path);
	if (!source->commit)
		return read_file_or_null(original);
	return process_check(&git, NULL) ? g_strdup(git.output->str) : NULL;
}
