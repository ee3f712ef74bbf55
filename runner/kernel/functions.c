// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/functions.h"

#include "lib/file.h"
#include "runner/kernel/object_code.h"

#define LIST_FILE "functions"
/* Each line has these words. */
enum { BINARY, OBJECT, NAME, HASH, USE, TARGETS, WORDS };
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
	g_autoptr(HashesByObject) targets = g_ptr_array_new_with_free_func(hashes_free);
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *list_path = path_join(dir, LIST_FILE);

	FOR_EACH(struct object, object, objects) {
		g_autofree char *path = path_join(kbuild->objects, object->path);

		g_ptr_array_add(targets, json_object());
		g_ptr_array_add(all,
				object_code_hashes(path, used, targets->pdata[targets->len - 1]));
	}
	for (guint i = 0; i < objects->len; i++) {
		const struct object *object = objects->pdata[i];
		json_t *hashes = all->pdata[i];

		JSON_FOR_EACH_KEY(name, hashes) {
			g_string_append_printf(text, "%s %s %s %s %s ", object->binary,
					       object->path, name, json_get_text(hashes, name),
					       g_hash_table_contains(used, name) ? "used" : UNUSED);
			JSON_FOR_EACH_KEY(target, json_object_get(targets->pdata[i], name))
				g_string_append_printf(text, "%s,", target);
			g_string_append_c(text, '\n');
		}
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

/* Each is "CALLER CALLEE". Adds the names of all its functions to the set @functions. */
static GHashTable *calls_from(const struct kernel *kernel, GHashTable *callers,
			      GHashTable *functions)
{
	GHashTable *calls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_auto(GStrv) lines = read_list(kernel);

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) words = g_strsplit(*line, " ", WORDS);
		g_auto(GStrv) targets = NULL;

		if (g_strv_length(words) < WORDS)
			continue;
		g_hash_table_add(functions, g_strdup(words[NAME]));
		targets = split_on(
			g_hash_table_contains(callers, words[NAME]) ? words[TARGETS] : "", ",");
		for (char **target = targets; *target; target++)
			g_hash_table_add(calls, g_strconcat(words[NAME], " ", *target, NULL));
	}
	return calls;
}

void functions_list_other_callees(Strings *callees, GHashTable *changed,
				  const struct kernel *baseline, const struct kernel *kernel)
{
	g_autoptr(GHashTable) unlisted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							       NULL);
	g_autoptr(GHashTable) before = calls_from(baseline, changed, unlisted);
	g_autoptr(GHashTable) after = calls_from(kernel, changed, unlisted);
	GHashTable *sides[] = { before, after };

	for (int side = 0; side < 2; side++) {
		GHashTableIter walk;
		void *call;

		for (g_hash_table_iter_init(&walk, sides[side]);
		     g_hash_table_iter_next(&walk, &call, NULL);) {
			const char *callee = strchr(call, ' ') + 1;

			if (!g_hash_table_contains(sides[!side], call) &&
			    !g_hash_table_contains(changed, callee) &&
			    g_hash_table_remove(unlisted, callee))
				strings_add(callees, "%s", callee);
		}
	}
	strings_sort(callees);
}
