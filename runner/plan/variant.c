// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/variant.h"

#include "lib/file.h"
#include "lib/linux_version.h"
#include "model/paths.h"
#include "lib/process.h"
#include "lib/settings.h"
#include "runner/plan/config_file.h"
#include "runner/intake/folder.h"

#define MAX_ANCESTORS 32

struct header {
	const char *title, *parent, *compare_to, *alongside, *experiment, *gate, *applies_to, *base,
		*revert, *linux_range;
};

static const struct setting header_settings[] = {
	SETTING(header, title, SETTING_TEXT),
	SETTING(header, parent, SETTING_TEXT),
	SETTING(header, compare_to, SETTING_TEXT),
	SETTING(header, base, SETTING_TEXT),
	SETTING(header, revert, SETTING_TEXT),
	{ "linux", offsetof(struct header, linux_range), SETTING_TEXT },
	SETTING(header, alongside, SETTING_TEXT),
	SETTING(header, experiment, SETTING_TEXT),
	SETTING(header, gate, SETTING_TEXT),
	SETTING(header, applies_to, SETTING_TEXT, NULL, .choices = "host target both"),
	{ 0 },
};

void variant_free(void *pointer)
{
	struct variant *variant = pointer;

	g_free(variant->name);
	g_free(variant->reference);
	g_free(variant->argument);
	g_clear_pointer(&variant->commits, patch_free);
	g_free(variant->title);
	g_free(variant->cover);
	g_free(variant->compare_to);
	g_free(variant->alongside);
	g_free(variant->base);
	g_free(variant->patchwork_patch);
	g_free(variant->experiment);
	g_free(variant->gate);
	g_free(variant->applies_to);
	g_ptr_array_unref(variant->patches);
	g_ptr_array_unref(variant->settings);
	g_free(variant);
}

/* A variant that is being put together. */
struct loading {
	struct intake *intake;
	struct variant *variant;
	char *suggested_name;
	char *by_content; /* of the latest series */
};

/* Takes over @taken, which may be NULL after an error. The first base that is named holds. */
static bool add_series(struct loading *loading, struct series *taken, const char *origin,
		       GError **error)
{
	g_autoptr(Series) series = taken;
	struct variant *variant = loading->variant;

	if (!series || (!variant->base && !intake_settle_base(loading->intake, series, origin,
							      &variant->base, error)))
		return false;
	g_ptr_array_extend_and_steal(variant->patches, series->patches);
	series->patches = g_ptr_array_new();
	variant->title = variant->title ?: g_strdup(series->title);
	variant->cover = variant->cover ?: g_strdup(series->cover);
	variant->patchwork_patch = variant->patchwork_patch ?: g_strdup(series->patchwork_patch);
	loading->suggested_name = loading->suggested_name ?: g_strdup(series->name);
	text_set(&loading->by_content, series->by_content);
	variant->is_uncommitted |= series->is_uncommitted;
	/* With no patches to tell it from its base, a commit is compared to the one before. */
	if (series->is_whole_tree && !variant->compare_to &&
	    !intake_kernel_is_fixed(loading->intake))
		variant->compare_to = g_strdup_printf("parent=git:%s^", variant->base);
	return true;
}

static bool add_files(struct loading *loading, const char *folder, GError **error)
{
	g_autoptr(Strings) names = folder_list_patches(folder, loading->intake->progress, error);

	for (guint i = 0; names && i < names->len; i++) {
		g_autofree char *path = path_join(folder, names->pdata[i]);

		if (!add_series(loading, folder_load_file(path, error), path, error))
			return false;
	}
	return names;
}

static bool add_from_git(struct loading *loading, const struct header *header, const char *folder,
			 GError **error)
{
	g_autofree char *revert = header->revert ? g_strconcat("revert:", header->revert, NULL) :
						   NULL;
	g_autoptr(Strings) names = folder_list_patches(folder, NULL, NULL);
	struct series *base = series_new();

	base->base = g_strdup(header->base);
	base->is_whole_tree = header->base && !revert && names && !names->len;
	return add_series(loading, base, folder, error) &&
	       (!revert ||
		add_series(loading, intake_load(loading->intake, revert, error), folder, error));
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

bool variant_add_kconfig(struct variant *variant, const Ini *ini, bool overrides, GError **error)
{
	INI_FOR_EACH(entry, ini, "kconfig") {
		g_autofree char *symbol = first_match("^(?:CONFIG_)?(\\w+)$", entry->key);

		if (!symbol)
			return fail_input(error,
					  "%s: '%s' is no Kconfig symbol; expected a name such as "
					  "CONFIG_PREEMPT",
					  entry->origin, entry->key);
		if (overrides || !ini_find(variant->settings, "kconfig", symbol))
			ini_set(variant->settings, "kconfig", symbol, entry->raw ?: "y",
				entry->origin);
	}
	return true;
}

static bool add_settings(struct variant *variant, const Ini *ini, GError **error)
{
	if (!variant_add_kconfig(variant, ini, true, error))
		return false;
	for (const char *const *section = ARGV("cmdline", TUNING_SECTIONS); *section; section++)
		INI_FOR_EACH(entry, ini, *section)
			config_set(variant->settings, *section, entry->key, entry->raw,
				   entry->origin);
	return true;
}

static bool check_range(struct loading *loading, const Ini *ini, const char *range, GError **error)
{
	const char *origin = setting_origin(ini, "variant", "linux");
	g_autofree char *present = NULL;
	int version;

	if (!linux_range_is_valid(range))
		return fail_input(error,
				  "%s: linux = %s: expected versions such as \"6.1\", \"since "
				  "6.12\" or \"before 7.0\"",
				  origin, range);
	version = intake_linux_version(loading->intake, loading->variant->base, error);
	if (!version || linux_range_holds(range, version))
		return version;
	present = linux_version_to_text(version);
	return fail_input(
		error,
		"%s: the variant needs Linux %s, and the kernel is %s; give --kernel such "
		"a source",
		origin, range, present);
}

/* Of the folders named like linux-6.12, the newest that is no newer than the kernel; else @folder.
 */
static char *folder_for_version(struct loading *loading, const char *folder, GError **error)
{
	g_autoptr(Strings) names = list_dir(folder);
	g_autofree char *chosen = g_strdup(folder);
	int kernel_version = 0, chosen_version = 0;

	FOR_EACH(char, name, names) {
		g_autofree char *number = first_match("\\Alinux-(\\d+\\.\\d+)\\z", name);
		g_autofree char *path = path_join(folder, name);
		int version = linux_version_parse(number);

		if (!version || !is_dir(path))
			continue;
		if (!kernel_version)
			kernel_version = intake_linux_version(loading->intake,
							      loading->variant->base, error);
		if (!kernel_version)
			return NULL;
		if (version > kernel_version || version < chosen_version)
			continue;
		g_free(chosen);
		chosen = g_steal_pointer(&path);
		chosen_version = version;
	}
	return g_steal_pointer(&chosen);
}

static bool add_patches(struct loading *loading, const Ini *ini, const struct header *header,
			const char *folder, GError **error)
{
	g_autofree char *chosen = NULL;

	if (!add_from_git(loading, header, folder, error) ||
	    (header->linux_range && !check_range(loading, ini, header->linux_range, error)))
		return false;
	chosen = folder_for_version(loading, folder, error);
	return chosen && add_files(loading, chosen, error);
}

/* Without a @reference, the parent's stays. */
static void set_experiment(char **experiment, const char *folder, const char *reference)
{
	g_autofree char *path = NULL;

	if (!reference)
		return;
	if (g_str_has_suffix(reference, ".ini"))
		path = resolve_reference(folder, reference);
	text_set(experiment, path ?: reference);
}

static bool add_content(struct loading *loading, const char *reference, int depth, GError **error);

static bool add_folder(struct loading *loading, const char *folder, int depth, GError **error)
{
	struct variant *variant = loading->variant;
	g_autofree char *ini_path = path_join(folder, "variant.ini");
	g_autoptr(Ini) ini = NULL;
	g_autofree char *parent = NULL;
	struct header header = { 0 };

	ini = file_exists(ini_path) ? ini_load(ini_path, error) : ini_new();
	if (!ini ||
	    !ini_check_sections(ini, ARGV("variant", "kconfig", "cmdline", TUNING_SECTIONS),
				error) ||
	    !settings_read(ini, "variant", header_settings, &header, error))
		return false;
	if (depth > MAX_ANCESTORS)
		return fail_input(error,
				  "%s: the parents go round in a circle, or are more than %d; look "
				  "at each variant's parent",
				  setting_origin(ini, "variant", "parent"), MAX_ANCESTORS);
	parent = resolve_reference(folder, header.parent);
	if (parent && !add_content(loading, parent, depth + 1, error))
		return depth ? false :
			       fail_within(error, "%s: parent: ",
					   setting_origin(ini, "variant", "parent"));
	if (!add_patches(loading, ini, &header, folder, error))
		return false;
	if (!ini->len && !variant->patches->len)
		return fail_input(error, "%s: a variant needs *.patch files or a variant.ini",
				  folder);
	set_experiment(&variant->experiment, folder, header.experiment);
	set_experiment(&variant->gate, folder, header.gate);
	if (!depth) {
		g_free(variant->title);
		variant->title = g_strdup(header.title);
		variant->applies_to = g_strdup(header.applies_to);
		variant->alongside = resolve_reference(folder, header.alongside);
	}
	if (!depth && header.compare_to) {
		g_free(variant->compare_to);
		variant->compare_to = resolve_reference(folder, header.compare_to);
	}
	return add_settings(variant, ini, error);
}

static bool add_content(struct loading *loading, const char *reference, int depth, GError **error)
{
	g_autoptr(GError) unknown = NULL;
	g_autofree char *named = NULL;
	const char *path;

	if (streq(reference, BASELINE_VARIANT))
		return true;
	named = find_named("variant", "patches", reference, "", &unknown);
	path = named ?: reference;
	if (!file_exists(path) && !intake_knows(path))
		return fail_input(error, "%s", unknown ? unknown->message : path);
	return is_dir(path) ?
		       add_folder(loading, path, depth, error) :
		       add_series(loading, intake_load(loading->intake, path, error), path, error);
}

static char *name_for(const char *reference)
{
	g_autofree char *path = g_canonicalize_filename(reference, NULL);
	char *name = g_path_get_basename(path);

	while (!is_dir(reference) && (is_patch_name(name) || g_str_has_suffix(name, ".gz")))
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

char *variant_given_name(const char *argument)
{
	if (!argument || file_exists(argument))
		return NULL;
	return first_match("\\A([^=/<][^=/]*)=", argument);
}

struct variant *variant_load(struct intake *intake, const char *argument, GError **error)
{
	g_autoptr(Variant) variant = g_new0(struct variant, 1);
	struct loading loading = { intake, variant };
	const char *reference = argument;
	g_autofree char *suggested = NULL;
	g_autofree char *by_content = NULL;
	bool loaded;

	variant->patches = g_ptr_array_new_with_free_func(patch_free);
	variant->settings = ini_new();
	variant->name = variant_given_name(argument);
	if (variant->name)
		reference += strlen(variant->name) + 1;
	variant->reference = lasting_reference(reference);
	variant->is_running = streq(reference, RUNNING_VARIANT) && !file_exists(reference) &&
			      !file_exists("patches/" RUNNING_VARIANT);
	loaded = variant->is_running || add_content(&loading, reference, 0, error);
	suggested = loading.suggested_name;
	by_content = loading.by_content;
	variant->argument = g_strdup(argument);
	if (by_content && intake_knows(reference))
		text_set(&variant->reference, by_content);
	if (!variant->name)
		variant->name = suggested && intake_knows(reference) ? g_steal_pointer(&suggested) :
								       name_for(reference);
	/* Patches are compared to what they go on. */
	if (variant->base && !variant->compare_to && variant->patches->len)
		variant->compare_to = g_strconcat(BASELINE_VARIANT "=git:", variant->base, NULL);
	return loaded ? g_steal_pointer(&variant) : NULL;
}

struct variant *variant_prefix(const struct variant *variant, guint count)
{
	struct variant *copy = g_new(struct variant, 1);

	*copy = (struct variant){ .experiment = g_strdup(variant->experiment),
				  .gate = g_strdup(variant->gate),
				  .applies_to = g_strdup(variant->applies_to),
				  .base = g_strdup(variant->base),
				  .patches = g_ptr_array_new_with_free_func(patch_free),
				  .settings = ini_new() };
	for (guint i = 0; i < count; i++)
		g_ptr_array_add(copy->patches, patch_copy(variant->patches->pdata[i]));
	ini_overlay(copy->settings, variant->settings, NULL);
	return copy;
}

char *variant_identity(const struct variant *variant)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);

	if (variant->base)
		hash_add(hash, variant->base);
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

	return variant->patches->len || variant->base || *kconfig;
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

Patches *variant_changes(const struct variant *variant)
{
	Patches *changes = g_ptr_array_new();

	if (variant->commits)
		g_ptr_array_add(changes, variant->commits);
	g_ptr_array_extend(changes, variant->patches, NULL, NULL);
	return changes;
}

bool variant_has_patch(const struct variant *variant, const struct patch *wanted)
{
	FOR_EACH(struct patch, patch, variant->patches)
		if (streq(patch->text, wanted->text))
			return true;
	return false;
}
