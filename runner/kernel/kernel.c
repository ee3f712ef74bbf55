// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/kernel.h"

#include "lib/file.h"
#include "model/cache.h"
#include "lib/process.h"
#include "runner/kernel/kconfig.h"
#include "model/setup_json.h"
#include "runner/kernel/sandbox.h"

char *kernel_dir(const char *identity)
{
	char *dir = path_join(cache_dir(), "kernels", identity);

	cache_touch(dir);
	return dir;
}

struct kernel *kernel_open(const char *identity)
{
	g_autofree char *dir = kernel_dir(identity);
	g_autofree char *path = path_join(dir, KERNEL_FACTS);
	g_autofree char *image = path_join(dir, KERNEL_IMAGE);
	g_autoptr(json_t) stored = json_load_file(path, 0, NULL);
	g_autoptr(KernelFacts) facts = record_from_json(&kernel_facts_type, stored);
	struct kernel *kernel;

	if (!facts || !facts->release || !facts->build_id || !file_exists(image))
		return NULL;

	text_set(&facts->identity, identity);
	kernel = g_new(struct kernel, 1);
	kernel->image = g_steal_pointer(&image);
	kernel->modules_dir = path_join(dir, "lib/modules", facts->release);
	kernel->facts = g_steal_pointer(&facts);
	kernel->image_symbols = g_ptr_array_new();
	return kernel;
}

void kernel_free(void *pointer)
{
	struct kernel *kernel = pointer;

	if (!kernel)
		return;
	g_free(kernel->image);
	g_free(kernel->modules_dir);
	record_free(kernel->facts);
	g_ptr_array_unref(kernel->image_symbols);
	g_free(kernel);
}

bool kernel_same_image(const struct kernel *a, const struct kernel *b)
{
	return same_file(a->image, b->image);
}

void kernel_list_changed_modules(const struct kernel *a, const struct kernel *b, Strings *names)
{
	g_autofree char *order = path_join(b->modules_dir, "modules.dep");
	g_autofree char *text = read_file_or_null(order);
	g_auto(GStrv) lines = split_lines(text);

	for (char **line = lines; *line; line++) {
		g_autofree char *file = g_strndup(*line, strcspn(*line, ":"));
		g_autofree char *first = path_join(a->modules_dir, file);
		g_autofree char *second = path_join(b->modules_dir, file);
		g_autofree char *name = module_name_of(file);

		if (!same_file(first, second))
			strings_add_once(names, name);
	}
}

bool kernel_same_code(const struct kernel *a, const struct kernel *b)
{
	g_autoptr(Strings) changed = strings_new();

	if (!kernel_same_image(a, b))
		return false;
	kernel_list_changed_modules(a, b, changed);
	kernel_list_changed_modules(b, a, changed);
	return !changed->len;
}

char *module_name_of(const char *path)
{
	char *name = g_path_get_basename(path);

	name[strcspn(name, ".")] = '\0';
	return g_strdelimit(name, "-", '_');
}

Strings *kernel_module_files(const struct kernel *kernel, const char *name)
{
	g_autofree char *path = path_join(kernel->modules_dir, "modules.dep");
	g_autofree char *text = read_file_or_null(path);
	g_auto(GStrv) lines = split_lines(text);
	Strings *files = strings_new();

	for (char **line = lines; *line && !files->len; line++) {
		g_auto(GStrv) words = split_on(*line, ": ");
		g_autofree char *found = words[0] ? module_name_of(words[0]) : NULL;

		for (guint i = g_strv_length(words); streq(found, name) && i--;)
			if (path_stays_inside(words[i]))
				strings_add(files, "%s/%s", kernel->modules_dir, words[i]);
	}
	return files;
}

char *kernel_config(const struct kernel *kernel)
{
	g_autofree char *dir = kernel_dir(kernel->facts->identity);
	g_autofree char *path = path_join(dir, KERNEL_CONFIG);

	return read_file_or_null(path) ?: g_strdup("");
}

bool kernel_has_symbol(const struct kernel *kernel, const char *symbol)
{
	g_autofree char *config = kernel_config(kernel);
	g_autofree char *value = kconfig_value(config, symbol);

	return value;
}

bool kernel_has_module(const struct kernel *kernel, const char *name)
{
	g_autoptr(Strings) files = kernel_module_files(kernel, name);

	return files->len;
}

char *elf_build_id(const char *path, GError **error)
{
	g_autofree char *notes = process_output(ARGV("readelf", "--notes", path), error);
	char *id = first_match("Build ID: ([0-9a-f]+)", notes);

	if (notes && !id)
		fail_broken(error,
			    "%s has no build ID, so no boot could prove that it runs; remove what "
			    "takes --build-id from the linker's flags",
			    path);
	return id;
}
