// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules of kbuild's Makefiles, as far as they tie an object to a symbol. */
#include "runner/coverage/symbols.h"

#include "runner/kernel/kconfig.h"

#define MOST_STEPS 16

/* "nvme-tcp-$(CONFIG_X)" for "nvme-tcp-$(CONFIG_X) += tcp.o"; NULL if no list has @target. */
static char *list_holding(const char *makefile, const char *target)
{
	g_autoptr(GString) joined = g_string_new(makefile);
	g_autofree char *escaped = g_regex_escape_string(target, -1);
	g_autofree char *pattern = g_strdup_printf(
		"^\\s*([\\w-]+-(?:y|m|objs|\\$[({]CONFIG_\\w+[)}]))\\s*[+:]?=(?:.*\\s)?%s(?:\\s|$)",
		escaped);

	g_string_replace(joined, "\\\n", " ", 0);
	return first_match(pattern, joined->str);
}

/* The block layer's and io_uring's own files are no modules, but for the I/O schedulers. */
static bool is_likely_module(const char *file, const char *list)
{
	return g_str_has_prefix(list, "obj-") &&
	       matches("(drivers|fs)/.*/.*|block/.*(iosched|bfq|deadline).*", file);
}

static void note_symbol(Strings *lacking, const char *list, const char *file, const char *config)
{
	g_autofree char *symbol = first_match("CONFIG_(\\w+)", list);
	g_autofree char *value = symbol ? kconfig_value(config, symbol) : NULL;
	g_autofree char *setting = NULL;

	if (!symbol || value)
		return;
	setting = g_strconcat(symbol, is_likely_module(file, list) ? "=m" : "=y", NULL);
	strings_add_once(lacking, setting);
}

Strings *symbols_lacking_for_file(const char *file, const char *config, struct source_reader reader)
{
	g_autofree char *dir = g_path_get_dirname(file);
	g_autofree char *stem = first_match("([^/]+)\\.(?:c|S|rs)$", file);
	g_autofree char *target = g_strconcat(stem ?: "", ".o", NULL);
	Strings *lacking = strings_new();

	for (int step = 0; step < MOST_STEPS && !streq(dir, "."); step++) {
		g_autofree char *path = g_strconcat(dir, "/Makefile", NULL);
		g_autofree char *makefile = reader.read(path, reader.data);
		g_autofree char *list = list_holding(makefile ?: "", target);
		g_autofree char *owner = first_match("^(.*)-(?:y|m|objs|\\$.*)$", list);
		g_autofree char *inner = g_steal_pointer(&target);
		g_autofree char *folder = g_path_get_basename(dir);
		g_autofree char *parent = g_path_get_dirname(dir);

		note_symbol(lacking, list, file, config);
		/* It is a part of a larger object, which the same Makefile lists. */
		if (owner && !matches("obj|lib", owner)) {
			target = g_strconcat(owner, ".o", NULL);
			continue;
		}
		/* A Makefile may also list the objects of a folder that has none. */
		target = g_strconcat(folder, "/", list || makefile ? "" : inner, NULL);
		text_set(&dir, parent);
	}
	return lacking;
}
