// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/chooser.h"

#include "lib/file.h"
#include "lib/process.h"
#include "model/paths.h"
#include "runner/plan/config_file.h"
#include "runner/plan/file_map.h"
#include "runner/plan/matrix.h"

#define CORE_FILE "configs/experiments/" GATE_EXPERIMENT ".ini"
#define CORE_MATRIX FURTHER_MATRIX_PREFIX CORE_CASE
#define CONTENTION_MATRIX FURTHER_MATRIX_PREFIX "contention"
#define ONE_CPU_KEY "one_cpu"

/* False if a changed line of @makefile names none, and so may hold for all of its folder. */
static bool add_named_objects(Strings *files, const char *makefile, const struct patch *patch)
{
	g_autofree char *dir = g_path_get_dirname(makefile);
	g_auto(GStrv) lines = split_lines(patch_diff(patch));
	bool is_inside = false, names_all = true;
	guint before = files->len;

	for (char **line = lines; *line; line++) {
		g_autofree char *file = first_match("\\A(?:\\+\\+\\+|---) [^/]*/(\\S+)", *line);
		g_autofree char *stem = first_match(
			"\\A[-+].*?(?:FLAGS_(?:REMOVE_)?|[\\s=])([\\w/-]+)\\.o\\b", *line);

		if (file)
			is_inside = streq(file, makefile);
		else if (is_inside && stem)
			strings_add(files, "%s/%s.c", dir, stem);
		else if (is_inside && matches("[-+]\\s*[^-#\\s].*", *line))
			names_all = false;
	}
	return names_all && files->len > before;
}

/* A patch that git cannot read is refused, with its reason, when it is tried. */
static void add_own_files(Strings *files, const struct variant *variant,
			  const struct variant *other)
{
	g_autoptr(Patches) changes = variant_changes(variant);

	FOR_EACH(struct patch, patch, changes) {
		const Strings *own = variant_has_patch(other, patch) ? NULL :
								       patch_files(patch, NULL);

		for (guint i = 0; own && i < own->len; i++) {
			const char *file = own->pdata[i];

			if (!g_str_has_suffix(file, "/Makefile") ||
			    !add_named_objects(files, file, patch))
				strings_add(files, "%s", file);
		}
	}
	/* Too many commits lie between them to say. */
	if (!streq(variant->base, other->base) && !variant->commits && !other->commits)
		strings_add_once(files, "Makefile");
}

Strings *changed_files(const Variants *variants)
{
	Strings *files = strings_new();

	for (guint i = 1; i < variants->len; i++) {
		add_own_files(files, variants->pdata[i], variants->pdata[0]);
		add_own_files(files, variants->pdata[0], variants->pdata[i]);
	}
	return files;
}

static void add_word(Ini *experiment, const char *section, const char *key, const char *word)
{
	const char *earlier = ini_value(experiment, section, key);
	g_autofree char *words = earlier ? g_strconcat(earlier, " ", word, NULL) : g_strdup(word);

	ini_set(experiment, section, key, words, MAP_FILE);
}

/* A config and a preconditioning are for the whole run, so those keys leave the case. */
static void add_line(Ini *experiment, const char *name, const struct ini_entry *line)
{
	g_autofree char *section = g_strconcat(CASE_SECTION_PREFIX, name, NULL);
	g_auto(GStrv) parts = g_strsplit(line->key, ".", 2);

	if (matches("kconfig|precondition", parts[0]))
		ini_set(experiment, parts[0], parts[1], line->raw, line->origin);
	else if (!streq(line->key, ONE_CPU_KEY))
		ini_set(experiment, section, line->key, line->raw, line->origin);
}

static void add_lines(Ini *experiment, const Ini *map, const char *name, const char *source)
{
	bool preconditions = false;

	INI_FOR_EACH(line, map, source) {
		add_line(experiment, name, line);
		preconditions |= g_str_has_prefix(line->key, "precondition.");
	}
	if (preconditions)
		add_word(experiment, "precondition", "cases", name);
}

/* Its twin has the lines of [several CPUs] over its own. */
static void add_case(Ini *experiment, const Ini *map, const char *name)
{
	g_autofree char *section = g_strconcat(CASE_SECTION_PREFIX, name, NULL);
	g_autofree char *twin = g_strconcat(name, "-smp", NULL);
	g_autofree char *twin_section = g_strconcat(CASE_SECTION_PREFIX, twin, NULL);

	add_lines(experiment, map, name, section);
	add_word(experiment, "matrix", CASE_AXIS, name);
	if (ini_find(map, section, ONE_CPU_KEY))
		return;
	add_lines(experiment, map, twin, section);
	add_lines(experiment, map, twin, "several CPUs");
	ini_remove(experiment, twin_section, EXCEPT_KEY);
	ini_set(experiment, CONTENTION_MATRIX, "machine.cpus", "2", MAP_FILE);
	add_word(experiment, CONTENTION_MATRIX, CASE_AXIS, twin);
}

static char *describe_case(const Ini *map, const char *name, const char *file)
{
	g_autofree char *section = g_strconcat(CASE_SECTION_PREFIX, name, NULL);
	g_autoptr(Strings) lines = ini_assignments(map, section);
	g_autofree char *summary = strings_join(lines, ", ");

	return g_strdup_printf("%s (%s), for %s", name,
			       streq(name, CORE_CASE) ? "null_blk and nvme-tcp" : summary, file);
}

/* Each file adds its own, so a larger patch never gets fewer. */
static Strings *cases_for(const Strings *files, const Ini *map, Strings *reasons)
{
	Strings *cases = strings_new();

	FOR_EACH(char, file, files) {
		const char *const *names = file_map_cases(file);

		if (!is_read_by_build(file))
			continue;
		for (const char *const *name = names ?: ARGV(CORE_CASE); *name; name++) {
			if (!strings_have(cases, *name))
				strings_take(reasons, describe_case(map, *name, file));
			strings_add_once(cases, *name);
		}
	}
	return cases;
}

/* The cases get [matrix], so the core's cells move out of it, or go. */
static Ini *make_room_for_cases(const Ini *core, bool keeps_core)
{
	Ini *experiment = ini_new();

	FOR_EACH(struct ini_entry, entry, core) {
		bool is_of_cells = g_str_has_prefix(entry->section, "matrix") ||
				   g_str_has_prefix(entry->section, CASE_SECTION_PREFIX);

		if (entry->key && (keeps_core || !is_of_cells))
			ini_set(experiment,
				streq(entry->section, "matrix") ? CORE_MATRIX : entry->section,
				entry->key, entry->raw, entry->origin);
	}
	return experiment;
}

Ini *choose_experiment(const Strings *files, Strings *reasons, GError **error)
{
	g_autofree char *path = path_join(shipped_dir(), CORE_FILE);
	const Ini *map = file_map(error);
	g_autoptr(Ini) core = map ? ini_load(path, error) : NULL;
	g_autoptr(Strings) cases = core ? cases_for(files, map, reasons) : NULL;
	g_autofree char *listed = NULL;
	g_autofree char *title = NULL;
	Ini *experiment;

	if (!core || cases->len == strings_have(cases, CORE_CASE))
		return g_steal_pointer(&core);
	experiment = make_room_for_cases(core, strings_have(cases, CORE_CASE));
	listed = strings_join(cases, ", ");
	title = g_strconcat(ini_value(core, "experiment", "title"), ": ", listed, NULL);
	ini_set(experiment, "experiment", "title", title, MAP_FILE);
	FOR_EACH(char, name, cases)
		if (!streq(name, CORE_CASE))
			add_case(experiment, map, name);
	ini_overlay(experiment, map, "matrix");
	return experiment;
}

Strings *chosen_cases(const Strings *files)
{
	g_autoptr(Strings) reasons = strings_new();

	return cases_for(files, file_map(NULL), reasons);
}

Ini *experiment_without_cells(GError **error)
{
	g_autofree char *path = path_join(shipped_dir(), CORE_FILE);
	g_autoptr(Ini) core = file_map(error) ? ini_load(path, error) : NULL;

	return core ? make_room_for_cases(core, false) : NULL;
}

static void set_lengths(Ini *experiment)
{
	g_autoptr(Strings) sections = strings_new();

	FOR_EACH(struct ini_entry, entry, experiment)
		if (g_str_has_prefix(entry->section, CASE_SECTION_PREFIX))
			strings_add_once(sections, entry->section);
	FOR_EACH(char, section, sections)
		ini_remove(experiment, section, "fio.runtime");
	INI_FOR_EACH(line, file_map(NULL), "real clock") {
		g_auto(GStrv) parts = config_split_key(line->key);

		ini_set(experiment, parts[0], parts[1], line->raw, line->origin);
	}
}

/* null_blk only carries a case's layers, which can lie on a target or a drive as well. */
static Strings *sections_on_null_blk(const Ini *experiment)
{
	Strings *sections = strings_new();

	FOR_EACH(struct ini_entry, entry, experiment)
		if (streq(entry->key, "device.type") &&
		    g_strv_contains(ini_words(entry), "null_blk"))
			strings_add(sections, "%s", entry->section);
	return sections;
}

static bool fits_one_drive(const Ini *experiment, const char *section, const struct kinds *kinds)
{
	FOR_EACH_KIND(layer_kind, layer, kinds->layers)
		if (layer->least_disks > 1 &&
		    streq(ini_value(experiment, section, "device.stack"), layer->name))
			return false;
	return !ini_find(experiment, section, "device.zoned");
}

void fit_chosen_experiment(Ini *experiment, const struct machine_spec *machine,
			   const struct kinds *kinds)
{
	g_autoptr(Strings) sections = sections_on_null_blk(experiment);

	if (!machine->counts_instructions)
		set_lengths(experiment);
	FOR_EACH(char, section, sections) {
		if (machine->target)
			ini_set(experiment, section, "device.type", "nvme-tcp", MAP_FILE);
		else if (machine->pci && fits_one_drive(experiment, section, kinds))
			ini_set(experiment, section, "device.type", "nvme-pci", MAP_FILE);
	}
}
