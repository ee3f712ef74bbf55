// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/variant.h"

#include "lib/file.h"
#include "lib/paths.h"
#include "lib/process.h"
#include "lib/settings.h"
#include "runner/plan/config_file.h"

#define MAX_PATCH_BYTES (64 * MIB)
#define MAX_ANCESTORS 32

struct header {
	const char *title, *parent, *compare_to, *alongside, *experiment, *applies_to;
};

static const struct setting header_settings[] = {
	SETTING(header, title, SETTING_TEXT),
	SETTING(header, parent, SETTING_TEXT),
	SETTING(header, compare_to, SETTING_TEXT),
	SETTING(header, alongside, SETTING_TEXT),
	SETTING(header, experiment, SETTING_TEXT),
	SETTING(header, applies_to, SETTING_TEXT, NULL, .choices = "host target both"),
	{ 0 },
};

static void patch_free(void *pointer)
{
	struct patch *patch = pointer;

	g_free(patch->path);
	g_free(patch->text);
	g_free(patch);
}

void variant_free(void *pointer)
{
	struct variant *variant = pointer;

	g_free(variant->name);
	g_free(variant->reference);
	g_free(variant->title);
	g_free(variant->compare_to);
	g_free(variant->alongside);
	g_free(variant->experiment);
	g_free(variant->applies_to);
	g_ptr_array_unref(variant->patches);
	g_ptr_array_unref(variant->settings);
	g_free(variant);
}

static bool is_patch_name(const char *name)
{
	return g_str_has_suffix(name, ".patch") || g_str_has_suffix(name, ".diff");
}

static bool add_patch(struct variant *variant, const char *path, GError **error)
{
	g_autofree char *text = read_text_input(path, MAX_PATCH_BYTES, error);
	struct patch *patch;

	if (!text)
		return false;
	if (!strstr(text, "\n@@ -") && !strstr(text, "\nrename from "))
		return g_str_has_suffix(path, "cover-letter.patch") ||
		       fail_input(error,
				  "%s: there is no diff in it; expected the output of \"git "
				  "diff\", \"git format-patch\" or \"diff -u\"",
				  path);
	patch = g_new(struct patch, 1);
	*patch = (struct patch){
		g_strdup(path), g_strconcat(text, g_str_has_suffix(text, "\n") ? "" : "\n", NULL)
	};
	g_ptr_array_add(variant->patches, patch);
	return true;
}

/* A name in a variant.ini may mean a folder beside it, and a path is taken from its folder. */
static char *resolve_reference(const char *folder, const char *reference)
{
	g_autofree char *path = NULL;

	if (!reference || streq(reference, BASELINE_VARIANT) || g_path_is_absolute(reference))
		return g_strdup(reference);
	path = path_join(folder,
			 strchr(reference, '/') || g_str_has_suffix(reference, ".ini") ? "." : "..",
			 reference);
	return file_exists(path) ? g_canonicalize_filename(path, NULL) : g_strdup(reference);
}

static bool add_settings(struct variant *variant, const GPtrArray *ini, GError **error)
{
	INI_FOR_EACH(entry, ini, "kconfig") {
		g_autofree char *symbol = first_match("^(?:CONFIG_)?(\\w+)$", entry->key);

		if (!symbol)
			return fail_input(error, "%s: '%s' is no Kconfig symbol", entry->origin,
					  entry->key);
		ini_set(variant->settings, "kconfig", symbol, entry->raw ?: "y", entry->origin);
	}
	for (const char *const *section = ARGV("cmdline", TUNING_SECTIONS); *section; section++)
		INI_FOR_EACH(entry, ini, *section)
			config_set(variant->settings, *section, entry->key, entry->raw,
				   entry->origin);
	return true;
}

static bool add_content(struct variant *variant, const char *reference, int depth, GError **error);

static bool add_folder(struct variant *variant, const char *folder, int depth, GError **error)
{
	g_autofree char *ini_path = path_join(folder, "variant.ini");
	g_autoptr(GPtrArray) ini = file_exists(ini_path) ? ini_load(ini_path, error) : ini_new();
	g_autoptr(GPtrArray) names = list_dir(folder);
	g_autofree char *parent = NULL;
	struct header header = { 0 };

	if (!ini ||
	    !ini_check_sections(ini, ARGV("variant", "kconfig", "cmdline", TUNING_SECTIONS),
				error) ||
	    !settings_read(ini, "variant", header_settings, &header, error))
		return false;
	if (depth > MAX_ANCESTORS)
		return fail_input(error,
				  "%s: the parents go round in a circle, or are more than %d",
				  setting_origin(ini, "variant", "parent"), MAX_ANCESTORS);
	parent = resolve_reference(folder, header.parent);
	if (parent && !add_content(variant, parent, depth + 1, error))
		return depth ? false :
			       fail_within(error, "%s: parent: ",
					   setting_origin(ini, "variant", "parent"));
	FOR_EACH(char, name, names) {
		g_autofree char *path = path_join(folder, name);

		if (g_regex_match_simple("\\.(mbox|mbx|eml|patch\\.gz)$", name, 0, 0))
			return fail_input(
				error,
				"%s would be left out; only *.patch and *.diff files are applied",
				path);
		if (is_patch_name(name) && !add_patch(variant, path, error))
			return false;
	}
	if (!ini->len && !variant->patches->len)
		return fail_input(error, "%s: a variant needs *.patch files or a variant.ini",
				  folder);
	if (header.experiment) {
		g_free(variant->experiment);
		variant->experiment = g_str_has_suffix(header.experiment, ".ini") ?
					      resolve_reference(folder, header.experiment) :
					      g_strdup(header.experiment);
	}
	if (!depth) {
		variant->title = g_strdup(header.title);
		variant->applies_to = g_strdup(header.applies_to);
		variant->compare_to = resolve_reference(folder, header.compare_to);
		variant->alongside = resolve_reference(folder, header.alongside);
	}
	return add_settings(variant, ini, error);
}

static bool add_content(struct variant *variant, const char *reference, int depth, GError **error)
{
	g_autoptr(GError) unknown = NULL;
	g_autofree char *named = NULL;
	const char *path;

	if (streq(reference, BASELINE_VARIANT))
		return true;
	named = find_named("variant", "patches", reference, "", &unknown);
	path = named ?: reference;
	if (!file_exists(path))
		return fail_input(error, "%s", unknown ? unknown->message : path);
	return is_dir(path) ? add_folder(variant, path, depth, error) :
			      add_patch(variant, path, error);
}

static char *name_for(const char *reference)
{
	g_autofree char *path = g_canonicalize_filename(reference, NULL);
	char *name = g_path_get_basename(path);

	if (is_patch_name(name))
		*strrchr(name, '.') = '\0';
	return name;
}

static char *lasting_reference(const char *reference)
{
	g_autofree char *named = find_named("variant", "patches", reference, "", NULL);
	const char *path = named ?: reference;

	if (!file_exists(path) || streq(reference, BASELINE_VARIANT) ||
	    (named && g_path_is_absolute(named)))
		return g_strdup(reference);
	return g_canonicalize_filename(path, NULL);
}

struct variant *variant_load(const char *argument, GError **error)
{
	g_autoptr(Variant) variant = g_new0(struct variant, 1);
	const char *reference = argument;

	variant->patches = g_ptr_array_new_with_free_func(patch_free);
	variant->settings = ini_new();
	variant->name = file_exists(argument) ? NULL : first_match("\\A([^=/]+)=", argument);
	if (variant->name)
		reference += strlen(variant->name) + 1;
	else
		variant->name = name_for(reference);
	variant->reference = lasting_reference(reference);
	variant->is_running = streq(reference, RUNNING_VARIANT) && !file_exists(reference) &&
			      !file_exists("patches/" RUNNING_VARIANT);
	return variant->is_running || add_content(variant, reference, 0, error) ?
		       g_steal_pointer(&variant) :
		       NULL;
}

char *variant_identity(const struct variant *variant)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);

	FOR_EACH(struct patch, patch, variant->patches)
		hash_add(hash, patch->text);
	FOR_EACH(struct ini_entry, entry, variant->settings) {
		hash_add(hash, entry->section);
		hash_add(hash, entry->key);
		hash_add(hash, entry->raw);
	}
	return hash_finish(hash);
}

bool variant_changes_code(const struct variant *variant)
{
	g_autofree char *kconfig = variant_kconfig(variant);

	return variant->patches->len || *kconfig;
}

char *variant_kconfig(const struct variant *variant)
{
	GString *lines = g_string_new(NULL);

	INI_FOR_EACH(entry, variant->settings, "kconfig") {
		if (streq(entry->raw, "n"))
			g_string_append_printf(lines, "# CONFIG_%s is not set\n", entry->key);
		else
			g_string_append_printf(lines, "CONFIG_%s=%s\n", entry->key, entry->raw);
	}
	return g_string_free(lines, FALSE);
}
