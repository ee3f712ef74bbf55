// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/pack/folders.h"

#include "lib/file.h"
#include "lib/process.h"
#include "model/cache.h"
#include "runner/intake/intake.h"
#include "runner/plan/config_file.h"
#include "runner/plan/matrix.h"

#define MOST_VARIANTS 64
#define MOST_PATCHES 2000
#define MOST_PATCHES_IN_ALL 4096
#define MOST_NAME_LENGTH 52
#define JOB_FILE "job.fio"

char *recipe_folder(const void *record)
{
	g_autofree char *text = record_to_text(record, JSON_SORT_KEYS);
	g_autofree char *hash = hash_of_text(text);
	char *dir = path_join(cache_dir(), "recipes", hash);

	cache_touch(dir);
	return dir;
}

/* A file is read with a carriage return as the end of a line, and must not say more than is
 * checked. */
static Ini *parse_as_written(const char *text, const char *origin, GError **error)
{
	if (!text || !strchr(text, '\r'))
		return ini_parse(text ?: "", origin, error);
	fail_input(error, "%s: it has a carriage return", origin);
	return NULL;
}

static bool check_variant(const struct variant_recipe *variant, GError **error)
{
	g_autoptr(Ini) settings = parse_as_written(variant->settings, "settings", error);

	if (!settings ||
	    !ini_check_sections(settings, ARGV("kconfig", "cmdline", TUNING_SECTIONS), error))
		return false;
	if (!matches("(?!<)[^=/\\x01-\\x1f]+", variant->name))
		return fail_input(
			error,
			"a variant's name is empty, or has a /, an = or a control character");
	if (variant->applies_to && !matches("host|target|both", variant->applies_to))
		return fail_input(error, "'%s' applies to no side of a machine", variant->name);
	if (variant->is_running)
		return fail_input(error, "'%s' is whatever kernel its machine ran", variant->name);
	if (variant->base && !matches("[0-9a-f]{40,64}", variant->base))
		return fail_input(error, "the base of '%s' is no commit's hash", variant->name);
	return variant->patches->len <= MOST_PATCHES ||
	       fail_input(error, "'%s' has more than the limit of %d patches", variant->name,
			  MOST_PATCHES);
}

/* Also as an axis, in a case or in [full], where the key has its section before it. */
static bool check_keys(const Ini *ini, GError **error)
{
	FOR_EACH(struct ini_entry, entry, ini)
		if (is_machine_key(entry) ||
		    matches("(.*[./])?(" JOB_FILE_KEY "|path|pci|disposable)(/.*)?|(.*\\.)?machine",
			    entry->key))
			return fail_input(error, "%s: %s.%s would name a file, a disk or a host",
					  entry->origin, entry->section, entry->key ?: "");
	return true;
}

static bool check_guest(const char *text, GError **error)
{
	g_autoptr(Ini) guest = parse_as_written(text, "guest", error);

	if (!guest ||
	    !ini_check_sections(guest, ARGV("machine", "kernel log", TUNING_SECTIONS), error))
		return false;
	INI_FOR_EACH(entry, guest, "machine")
		if (streq(entry->key, "type") ? !streq(entry->value, "qemu") :
						matches("host|ssh_.*", entry->key))
			return fail_input(error, "%s: its machine is no guest", entry->origin);
	return true;
}

bool recipe_check(const struct recipe *recipe, GError **error)
{
	g_autoptr(Ini) experiment = parse_as_written(recipe->experiment, "experiment", error);
	g_autoptr(Ini) overrides = NULL;
	guint patches = 0;

	if (!experiment || !check_keys(experiment, error))
		return false;
	overrides = config_overrides(strings_vector(recipe->overrides), error);
	if (!overrides || !check_keys(overrides, error))
		return false;
	if (recipe->guest && !check_guest(recipe->guest, error))
		return false;
	if (recipe->job && g_regex_match_simple("(^|[\\r\\n])[^\\w\\r\\n]*+include\\s|\\$\\{",
						recipe->job, G_REGEX_RAW, 0))
		return fail_input(error, "its job file includes another, or reads a variable");
	if (recipe->variants->len < 2 || recipe->variants->len > MOST_VARIANTS + 1)
		return fail_input(error, "it has no baseline with 1 to %d variants", MOST_VARIANTS);
	if (recipe->rounds < 0 || recipe->max_rounds < 0)
		return fail_input(error, "its rounds are negative");
	FOR_EACH(struct variant_recipe, variant, recipe->variants) {
		patches += variant->patches->len;
		if (!check_variant(variant, error))
			return false;
	}
	return patches <= MOST_PATCHES_IN_ALL ||
	       fail_input(error, "it has more than the limit of %d patches", MOST_PATCHES_IN_ALL);
}

/* Sets *@path, if that is given. */
static bool write_in(const char *dir, const char *name, const char *text, char **path,
		     GError **error)
{
	g_autofree char *joined = path_join(dir, name);

	if (path)
		text_set(path, joined);
	return write_file(joined, text, -1, error);
}

bool recipe_write_variant(const struct variant_recipe *variant, bool with_base, const char *dir,
			  GError **error)
{
	g_autoptr(GString) ini = g_string_new("[variant]\n");
	guint number = 0;

	if (!check_variant(variant, error))
		return false;
	if (variant->applies_to)
		g_string_append_printf(ini, "applies_to = %s\n", variant->applies_to);
	if (variant->base && with_base)
		g_string_append_printf(ini, "base = %s\n", variant->base);
	g_string_append(ini, variant->settings ?: "");
	FOR_EACH(struct recipe_patch, patch, variant->patches) {
		g_autofree char *stem = first_match("\\A(?:\\d{4}-)?(.*?)(?:\\.\\w+)?\\z",
						    patch->name);
		g_autofree char *slug = slug_of(stem ?: "", MOST_NAME_LENGTH);
		g_autofree char *name = g_strdup_printf("%04u-%s.diff", ++number, slug);
		g_autofree char *text = recipe_patch_text(patch);

		if (!write_in(dir, name, text, NULL, error))
			return false;
	}
	return write_in(dir, "variant.ini", ini->str, NULL, error);
}

static bool write_variants(const struct recipe *recipe, const char *dir, struct request *request,
			   GError **error)
{
	struct intake intake = { .kernel = request->kernel };
	const struct variant_recipe *baseline = recipe->variants->pdata[0];
	bool with_base = !intake_kernel_is_fixed(&intake);

	for (guint i = 0; i < recipe->variants->len; i++) {
		const struct variant_recipe *variant = recipe->variants->pdata[i];
		g_autofree char *slug = slug_of(variant->name, MOST_NAME_LENGTH);
		g_autofree char *folder = g_strdup_printf("%s/%u-%s", dir, i, slug);
		char *argument;

		if (!with_base && !streq(variant->base, baseline->base))
			return fail_input(error,
					  "'%s' lies on another commit than the baseline, and "
					  "--kernel %s is only one; "
					  "give --kernel a git tree that has both, with no @",
					  variant->name, request->kernel);
		if (!recipe_write_variant(variant, with_base, folder, error))
			return false;
		argument = g_strconcat(variant->name, "=", folder, NULL);
		if (i)
			strings_take(request->variants, argument);
		else
			request->baseline = argument;
		if (variant->base && !request->kernel)
			request->kernel = g_strdup(".");
	}
	return true;
}

/* Packs of format 1 may have this key, which no longer means anything. */
static void drop_steady_keys(Ini *experiment)
{
	for (guint i = experiment->len; i--;)
		if (streq(((struct ini_entry *)experiment->pdata[i])->key, "steady"))
			g_ptr_array_remove_index(experiment, i);
}

bool recipe_write(const struct recipe *recipe, const char *dir, struct request *request,
		  GError **error)
{
	g_autoptr(Ini) experiment = parse_as_written(recipe->experiment, "experiment", error);
	g_autofree char *text = NULL;

	if (!experiment || !write_variants(recipe, dir, request, error))
		return false;
	if (recipe->job) {
		ini_set(experiment, "fio", JOB_FILE_KEY, JOB_FILE, "");
		if (!write_in(dir, JOB_FILE, recipe->job, NULL, error))
			return false;
	}
	if (recipe->config &&
	    !write_in(dir, "packed.config", recipe->config, &request->config, error))
		return false;
	if (recipe->uses_clang && !request->cc)
		request->cc = g_strdup("clang");
	strings_set(request->overrides, strings_vector(recipe->overrides));
	request->cell = g_strdup(recipe->cell);
	request->rounds = recipe->rounds;
	request->max_rounds = recipe->max_rounds;
	request->gate = recipe->gate;
	request->no_verify = recipe->no_verify;
	drop_steady_keys(experiment);
	text = ini_to_text(experiment);
	if (!write_in(dir, "packed.ini", text, &request->experiment, error))
		return false;
	if (request->machine)
		return true;
	if (!recipe->guest)
		return fail_input(error, "it was measured on a real machine; name one of yours, or "
					 "a guest, with --machine");
	return write_in(dir, "guest.ini", recipe->guest, &request->machine, error);
}
