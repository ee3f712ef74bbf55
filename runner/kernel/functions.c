// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/functions.h"

#include "lib/file.h"
#include "runner/kernel/object_code.h"

/* Raise its number when the same code would get another name or hash. */
#define LIST_FILE "functions-1"
/* Each line has these words. */
enum { BINARY, OBJECT, NAME, HASH, USE, WORDS };
#define UNUSED "unused"

DEFINE_LIST(HashesByObject, json_t)

static void hashes_free(void *hashes)
{
	json_decref(hashes);
}

bool functions_write(const struct kbuild *kbuild, const Objects *objects, const char *dir,
		     GError **error)
{
	g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(HashesByObject) all = g_ptr_array_new_with_free_func(hashes_free);
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *list_path = path_join(dir, LIST_FILE);

	FOR_EACH(struct object, object, objects) {
		g_autofree char *path = path_join(kbuild->objects, object->path);

		g_ptr_array_add(all, object_code_hashes(path, used));
	}
	for (guint i = 0; i < objects->len; i++) {
		const struct object *object = objects->pdata[i];
		json_t *hashes = all->pdata[i];

		JSON_FOR_EACH_KEY(name, hashes)
			g_string_append_printf(text, "%s %s %s %s %s\n", object->binary,
					       object->path, name, json_get_text(hashes, name),
					       g_hash_table_contains(used, name) ? "used" : UNUSED);
	}
	return write_file(list_path, text->str, -1, error);
}

static char *list_path_of(const struct kernel *kernel)
{
	g_autofree char *dir = kernel_dir(kernel->facts->identity);

	return path_join(dir, LIST_FILE);
}

static GStrv read_list(const struct kernel *kernel)
{
	g_autofree char *path = list_path_of(kernel);
	g_autofree char *text = read_file_or_null(path);

	return split_lines(text);
}

/* Where a function lies is no part of it, so one that moves to another file is the same. */
static char *code_key(char **words)
{
	return g_strconcat(words[NAME], " ", words[HASH], NULL);
}

static struct function_facts *describe_function(char **words)
{
	struct function_facts *function = function_facts_new();
	g_autofree char *stem = first_match("^(.*)\\.o$", words[OBJECT]);

	function->name = g_strdup(words[NAME]);
	function->binary = g_strdup(words[BINARY]);
	function->file = g_strconcat(stem ?: words[OBJECT], ".c", NULL);
	return function;
}

void functions_list_changed(FunctionFactsList *changed, const struct kernel *baseline,
			    const struct kernel *kernel)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_auto(GStrv) before = read_list(baseline);
	g_auto(GStrv) after = read_list(kernel);

	if (!*before)
		return;
	for (char **line = before; *line; line++) {
		g_auto(GStrv) words = g_strsplit(*line, " ", WORDS);

		if (g_strv_length(words) < WORDS)
			continue;
		g_hash_table_add(known, g_strdup(words[NAME]));
		g_hash_table_add(known, code_key(words));
	}
	for (char **line = after; *line; line++) {
		g_auto(GStrv) words = g_strsplit(*line, " ", WORDS);
		g_autofree char *key = g_strv_length(words) < WORDS ? NULL : code_key(words);

		if (!key || g_hash_table_contains(known, key))
			continue;
		if (g_hash_table_contains(known, words[NAME]) || !streq(words[USE], UNUSED))
			g_ptr_array_add(changed, describe_function(words));
	}
}
