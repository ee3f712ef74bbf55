// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/watch.h"

#include "model/coverage.h"
#include "runner/coverage/sites.h"
#include "runner/coverage/states.h"
#include "runner/kernel/source_map.h"

/* Two releases differ in thousands of files. */
#define MOST_FILES 256
#define MOST_LINES 50000
/* A line of a header may be in thousands. */
#define MOST_FUNCTIONS_OF_LINE 16
/* A task may be between a condition and the statement after it when the window closes. */
#define RUNS_BY_CHANCE 1

static void line_free(void *pointer)
{
	struct watched_line *line = pointer;

	g_ptr_array_unref(line->parts);
	g_array_unref(line->code);
	g_ptr_array_unref(line->symbols);
	g_free(line);
}

static void add_line(struct watch *watch, struct diff_line *facts)
{
	struct watched_line line = { facts, g_ptr_array_new_with_free_func(part_free),
				     g_array_new(FALSE, FALSE, sizeof(struct site)),
				     .is_for_start_or_end = true, .symbols = strings_new() };

	g_ptr_array_add(watch->lines, g_memdup2(&line, sizeof(line)));
}

static void give_up_lines(struct watch *watch, const char *reason)
{
	g_ptr_array_set_size(watch->lines, 0);
	watch->no_lines = g_strdup(reason);
}

static bool add_own_patches(Patches *patches, Strings *files, const struct variant *variant,
			    const struct variant *other, GError **error)
{
	g_autoptr(Patches) changes = variant_changes(variant);

	FOR_EACH(struct patch, patch, changes) {
		const Strings *own = patch_files(patch, error);

		if (!own)
			return false;
		if (variant_has_patch(other, patch))
			continue;
		g_ptr_array_add(patches, patch);
		FOR_EACH(char, file, own)
			strings_add_once(files, file);
	}
	return true;
}

static char *text_on(const struct built_variant sides[SIDES], enum side_name side, const char *path)
{
	return kernel_source_file(sides[side].kernel, sides[side].source, sides[!side].kernel,
				  path);
}

static bool read_diffs(struct watch *watch, const struct built_variant sides[SIDES], GError **error)
{
	const struct variant *baseline = sides[BASELINE_SIDE].variant,
			     *variant = sides[VARIANT_SIDE].variant;
	bool is_far_apart = !variant->commits && !streq(sides[BASELINE_SIDE].source->identity,
							sides[VARIANT_SIDE].source->identity);
	g_autoptr(Patches) patches = g_ptr_array_new();
	g_autoptr(Strings) files = strings_new();

	if (!add_own_patches(patches, files, baseline, variant, error) ||
	    !add_own_patches(patches, files, variant, baseline, error))
		return false;
	is_far_apart |= files->len > MOST_FILES;
	for (guint i = 0; i < files->len && !is_far_apart; i++) {
		const char *path = files->pdata[i];
		struct file_diff *diff = file_diff_new(path, text_on(sides, BASELINE_SIDE, path),
						       text_on(sides, VARIANT_SIDE, path), patches,
						       error);

		if (!diff)
			return false;
		g_ptr_array_add(watch->diffs, diff);
		FOR_EACH(struct diff_line, line, diff->lines)
			add_line(watch, line);
		is_far_apart = watch->lines->len > MOST_LINES;
	}
	if (is_far_apart)
		give_up_lines(watch,
			      "it differs from the baseline in more than " G_STRINGIFY(
				      MOST_FILES) " files or " G_STRINGIFY(MOST_LINES) " lines");
	return true;
}

/* Adds the name of each function that has a site of the line to @names. */
static void note_functions(struct watched_line *line, GHashTable *names)
{
	line->facts->parts = (int)line->parts->len;
	FOR_EACH(struct part, part, line->parts) {
		for (guint i = 0; i < part->sites->len; i++) {
			const struct site *site = &g_array_index(part->sites, struct site, i);
			struct function_facts function = { .name = (char *)site->function,
							   .binary = (char *)site->binary };
			g_autofree char *name = function_facts_full_name(&function);

			g_hash_table_add(names, (void *)site->function);
			if (line->facts->functions->len < MOST_FUNCTIONS_OF_LINE)
				strings_add_once(line->facts->functions, name);
		}
	}
}

static void add_function_facts(struct watch *watch, const struct piece *piece,
			       const struct object *object)
{
	struct function_facts *function;

	FOR_EACH(struct function_facts, known, watch->with_lines)
		if (streq(known->name, piece->name) && streq(known->binary, object->binary))
			return;
	function = function_facts_new();
	function->name = g_strdup(piece->name);
	function->binary = g_strdup(object->binary);
	function->file = g_strdup_printf("%.*s.c", (int)strlen(object->path) - 2, object->path);
	g_ptr_array_add(watch->with_lines, function);
}

static void add_other_callees(struct watch *watch, const struct builds *builds, enum side_name side,
			      const struct piece *piece)
{
	for (guint i = 0; i < piece->references->len; i++) {
		const struct reference *call = &g_array_index(piece->references, struct reference,
							      i);

		if (!builds_is_own_call(builds, side, piece, call))
			continue;
		if (side == VARIANT_SIDE)
			g_hash_table_add(watch->newly_called, (void *)call->name);
		if (!g_hash_table_contains(builds->changed, call->name))
			strings_add_once(watch->other_callees, call->name);
	}
}

static void list_functions(struct watch *watch, struct builds *builds, enum side_name side,
			   GHashTable *with_lines)
{
	FOR_EACH(struct unit, unit, builds->sides[side].units) {
		FOR_EACH(struct piece, piece, unit->pieces) {
			bool has_lines = g_hash_table_contains(with_lines, piece->name);
			bool differs = builds_differ_in(builds, piece);
			struct site site = { g_intern_string(unit->object->binary), piece->name };

			watch->changes_data |= differs && !piece->is_code &&
					       !g_str_has_prefix(piece->name, "__");
			if (!piece->is_code || !(differs || has_lines) ||
			    !build_place_of(&builds->sides[side], piece, &site.place))
				continue;
			site.end = site.place + piece->size;
			g_array_append_val(watch->functions[side], site);
			if (differs)
				add_other_callees(watch, builds, side, piece);
			if (has_lines && side == VARIANT_SIDE)
				add_function_facts(watch, piece, unit->object);
		}
	}
}

static bool has_line_with_code(const struct watch *watch)
{
	FOR_EACH(struct watched_line, line, watch->lines)
		if (line->facts->state && !streq(line->facts->state, LINE_SAME_CODE))
			return true;
	return false;
}

static void compare_builds(struct watch *watch, const struct built_variant sides[SIDES])
{
	g_autoptr(Builds) builds = builds_compare(sides[BASELINE_SIDE].kernel,
						  sides[VARIANT_SIDE].kernel, watch->diffs);
	g_autoptr(GHashTable) with_lines = g_hash_table_new(NULL, NULL);
	g_autofree char *config = kernel_config(sides[VARIANT_SIDE].kernel);
	g_autofree char *baseline_config = kernel_config(sides[BASELINE_SIDE].kernel);

	if (strstr(config, "\nCONFIG_LTO=y")) {
		give_up_lines(watch, "the objects of an LTO build have no code to compare");
		return;
	}
	for (int side = 0; side < SIDES; side++)
		lines_settle(watch, builds, sides, side);
	FOR_EACH(struct watched_line, line, watch->lines)
		note_functions(line, with_lines);
	for (int side = 0; side < SIDES; side++)
		list_functions(watch, builds, side, with_lines);
	strings_sort(watch->other_callees);
	watch->has_same_code = !g_hash_table_size(builds->changed) &&
			       streq(config, baseline_config);
	if (watch->functions[VARIANT_SIDE]->len && !has_line_with_code(watch) &&
	    streq(config, baseline_config))
		give_up_lines(watch, "its code differs, and no changed line could be tied to that");
}

struct watch *watch_new(const struct built_variant *sides, GError **error)
{
	g_autoptr(Watch) watch = g_new(struct watch, 1);

	*watch = (struct watch){
		.diffs = g_ptr_array_new_with_free_func(file_diff_free),
		.lines = g_ptr_array_new_with_free_func(line_free),
		.functions = { g_array_new(FALSE, FALSE, sizeof(struct site)),
			       g_array_new(FALSE, FALSE, sizeof(struct site)) },
		.with_lines = g_ptr_array_new_with_free_func(record_free),
		.other_callees = strings_new(),
		.newly_called = g_hash_table_new(NULL, NULL),
	};
	if (!sides)
		return g_steal_pointer(&watch);
	watch->binaries = source_map_read(sides[VARIANT_SIDE].kernel);
	json_object_update_missing_new(watch->binaries,
				       source_map_read(sides[BASELINE_SIDE].kernel));
	if (!read_diffs(watch, sides, error))
		return NULL;
	if (watch->lines->len)
		compare_builds(watch, sides);
	return g_steal_pointer(&watch);
}

void watch_free(void *pointer)
{
	struct watch *watch = pointer;

	g_ptr_array_unref(watch->lines);
	g_ptr_array_unref(watch->diffs);
	g_free(watch->no_lines);
	g_array_unref(watch->functions[BASELINE_SIDE]);
	g_array_unref(watch->functions[VARIANT_SIDE]);
	g_ptr_array_unref(watch->with_lines);
	g_ptr_array_unref(watch->other_callees);
	g_hash_table_unref(watch->newly_called);
	json_decref(watch->binaries);
	g_free(watch);
}

static guint64 runs_of(const GArray *sites, Blocks *blocks)
{
	guint64 runs = 0;

	for (guint i = 0; i < sites->len; i++) {
		const struct site *site = &g_array_index(sites, struct site, i);

		runs += blocks_runs_at(blocks, site->binary, site->place);
	}
	return runs;
}

GArray *watch_runs(const struct watch *watch, enum side_name side, Blocks *blocks)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct line_runs));

	for (guint index = 0; index < watch->lines->len; index++) {
		const struct watched_line *line = watch->lines->pdata[index];

		for (guint k = 0; side_of_line(line) == side && k < line->parts->len; k++) {
			const struct part *part = line->parts->pdata[k];
			guint64 runs = runs_of(part->sites, blocks),
				others = runs_of(part->unless, blocks);
			struct line_runs one = { index, k, runs - others };

			if (runs > others + (others ? RUNS_BY_CHANCE : 0))
				g_array_append_val(all, one);
		}
	}
	return all;
}

const struct diff_line *watch_added_line_at(const struct watch *watch, const char *binary,
					    guint32 place)
{
	FOR_EACH(struct watched_line, line, watch->lines) {
		for (guint i = 0; !line->facts->is_removed && i < line->code->len; i++) {
			const struct site *code = &g_array_index(line->code, struct site, i);

			if (place >= code->place && place < code->end &&
			    streq(code->binary, binary))
				return line->facts;
		}
	}
	return NULL;
}
