// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/kconfig.h"

#include "lib/file.h"
#include "lib/linux_version.h"
#include "model/paths.h"

#define MAX_CONFIG_BYTES (8 * MIB)
#define ONLY "# only: "

static char *read_fragment(const char *name, GError **error)
{
	g_autofree char *path = find_named("kernel config", "configs/kernel", name, ".config",
					   error);

	return path ? read_text_input(path, MAX_CONFIG_BYTES, error) : NULL;
}

static char *read_shipped(bool has_all_stacks, GError **error)
{
	g_autofree char *guest = read_fragment("guest", error);
	g_autofree char *storage = guest && has_all_stacks ? read_fragment("storage", error) : NULL;

	if (!guest || (has_all_stacks && !storage))
		return NULL;
	return g_strjoin("\n", guest, storage, NULL);
}

/* Kconfig only warns of a line that it cannot read, and builds a kernel without it. */
static bool check_lines(const char *text, const char *path, GError **error)
{
	g_autoptr(GRegex) well_formed = g_regex_new("^(#.*|CONFIG_\\w+=.*|\\s*)$", 0, 0, NULL);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	for (int i = 0; lines[i]; i++)
		if (!g_regex_match(well_formed, lines[i], 0, NULL))
			return fail_input(error, "%s:%d: expected CONFIG_NAME=VALUE or a comment",
					  path, i + 1);
	return strstr(text, "CONFIG_") ||
	       fail_input(error,
			  "%s: there are no CONFIG_ lines in it; give --config a kernel's .config",
			  path);
}

static char *required_lines(const struct kconfig_choice *choice, bool is_shipped, GError **error)
{
	g_autofree char *of_guest = is_shipped || choice->use == KERNEL_FOR_GUEST ?
					    read_fragment("required", error) :
					    g_strdup("");
	g_autofree char *of_other = of_guest && !is_shipped ? read_fragment("distribution", error) :
							      g_strdup("");
	g_autofree char *common = NULL;
	g_autofree char *for_box = NULL;

	if (!of_guest || !of_other)
		return NULL;
	common = g_strconcat(of_guest, is_shipped ? "" : "\n", of_other, NULL);
	if (choice->use != KERNEL_FOR_BOOTING_A_BOX)
		return g_strconcat(common, "\n\n", NULL);
	for_box = read_fragment("box", error);
	if (!for_box)
		return NULL;
	return g_strconcat(common, "\n", for_box, "\n",
			   "CONFIG_LOCALVERSION=\"" BOX_RELEASE_SUFFIX "\"\n",
			   "# CONFIG_LOCALVERSION_AUTO is not set\n", NULL);
}

/* Kconfig would quietly make a config for one architecture into one for another. */
static bool check_arch(const struct kconfig *kconfig, GError **error)
{
	g_autofree char *line = first_match(
		"^(CONFIG_(X86_64|X86_32|ARM64|ARM|PPC|RISCV|S390|LOONGARCH)=y)$", kconfig->base);

	if (kconfig->from_tinyconfig ? streq(kconfig->arch->name, "x86_64") :
				       !line || streq(line, kconfig->arch->symbol))
		return true;
	return fail_input(error, "%s is for another architecture (%s), and the machine is %s",
			  kconfig->label, line ?: "x86_64", kconfig->arch->name);
}

bool kconfig_load(struct kconfig *kconfig, const struct kconfig_choice *choice, GError **error)
{
	const char *path = choice->path;

	kconfig->arch = choice->arch;
	kconfig->from_tinyconfig = !path && !choice->text;
	kconfig->is_trimmed = !kconfig->from_tinyconfig && choice->use == KERNEL_FOR_GUEST;
	if (path) {
		kconfig->label = g_path_get_basename(path);
		kconfig->base = read_text_input(path, MAX_CONFIG_BYTES, error);
	} else if (choice->text) {
		kconfig->label = g_strdup("the box's config");
		kconfig->base = g_strdup(choice->text);
	} else {
		kconfig->label = g_strdup("guest.config");
		kconfig->base = read_shipped(choice->has_all_stacks, error);
	}
	if (!kconfig->base || !check_lines(kconfig->base, path ?: kconfig->label, error) ||
	    !check_arch(kconfig, error))
		return false;
	kconfig->required = required_lines(choice, kconfig->from_tinyconfig, error);
	return kconfig->required;
}

void kconfig_clear(struct kconfig *kconfig)
{
	g_free(kconfig->base);
	g_free(kconfig->required);
	g_free(kconfig->label);
}

char *kconfig_for_version(const char *text, int version)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	GString *kept = g_string_new(NULL);
	bool applies = true;

	for (char **line = lines; *line; line++) {
		const char *range = g_str_has_prefix(*line, ONLY) ? *line + strlen(ONLY) : NULL;

		if (!**line)
			applies = true;
		else if (range && linux_range_is_valid(range))
			applies = linux_range_holds(range, version);
		if (applies)
			g_string_append_printf(kept, "%s\n", *line);
	}
	return g_string_free(kept, FALSE);
}

/*
 * Each symbol's last value; "n" for one that is not set. Unless it is raw, each match would check
 * the rest of the text for UTF-8.
 */
static GHashTable *read_symbols(const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new("^(?:# )?(CONFIG_\\w+)(?:=(.*)| is not set)$",
					      G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	GHashTable *symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_hash_table_insert(symbols, g_match_info_fetch(match, 1),
				    g_match_info_get_match_count(match) > 2 ?
					    g_match_info_fetch(match, 2) :
					    g_strdup("n"));
	return symbols;
}

char *kconfig_value(const char *config, const char *symbol)
{
	g_autoptr(GHashTable) symbols = read_symbols(config);
	g_autofree char *name = g_strconcat("CONFIG_", symbol, NULL);
	const char *value = g_hash_table_lookup(symbols, name);

	return streq(value, "n") ? NULL : g_strdup(value);
}

Strings *kconfig_lost_lines(const char *asked, const char *config)
{
	g_autoptr(GHashTable) wanted = read_symbols(asked);
	g_autoptr(GHashTable) present = read_symbols(config);
	Strings *lost = strings_new();
	void *symbol, *value;
	GHashTableIter iterator;

	g_hash_table_iter_init(&iterator, wanted);
	while (g_hash_table_iter_next(&iterator, &symbol, &value)) {
		const char *actual = g_hash_table_lookup(present, symbol);

		if (actual ? !streq(actual, value) : !streq(value, "n") && !streq(value, "\"\""))
			strings_add(lost, "%s=%s", (char *)symbol, (char *)value);
	}
	strings_sort(lost);
	return lost;
}
