// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/session/changes.h"

#include "lib/process.h"
#include "runner/kernel/functions.h"
#include "runner/kernel/source_map.h"
#include "runner/plan/file_map.h"
#include "runner/kernel/symbols.h"
#include "runner/plan/scheduler.h"

/* Two releases differ in thousands. Past this, files are placed but not read. */
#define MOST_FILES_READ 64

/* One variant against the baseline, on one side of the machine. */
struct difference {
	const struct machine *machine;
	const struct variant *variant, *baseline;
	const struct kernel *kernel, *baseline_kernel;
	const struct source *source, *baseline_source;
	Strings *files;
	Strings *diffs; /* those that lead to the variant's files */
	Strings *altered; /* the binaries that are not the baseline's */
	json_t *map, *baseline_map;
	char *config;
};

static void difference_clear(struct difference *difference)
{
	g_ptr_array_unref(difference->files);
	g_ptr_array_unref(difference->diffs);
	g_ptr_array_unref(difference->altered);
	json_decref(difference->map);
	json_decref(difference->baseline_map);
	g_free(difference->config);
}

typedef struct difference Difference;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Difference, difference_clear)

static bool add_own_patches(struct difference *difference, const struct variant *variant,
			    const struct variant *other, GError **error)
{
	FOR_EACH(struct patch, patch, variant->patches) {
		const Strings *files;

		if (variant_has_patch(other, patch))
			continue;
		files = patch_files(patch, error);
		if (!files)
			return false;
		FOR_EACH(char, file, files)
			strings_add_once(difference->files, file);
		if (variant == difference->variant)
			strings_add(difference->diffs, "%s", patch->text);
	}
	return true;
}

static char *git_diff(const struct difference *difference, const char *form, GError **error)
{
	return process_output(ARGV("git", "--git-dir", difference->source->path, "-c",
				   "core.quotePath=false", "diff-tree", "-r", form,
				   difference->baseline_source->commit, difference->source->commit),
			      error);
}

static bool add_commits(struct difference *difference, GError **error)
{
	g_autofree char *names = NULL;
	g_auto(GStrv) files = NULL;
	char *diff;

	if (streq(difference->source->commit, difference->baseline_source->commit))
		return true;
	names = git_diff(difference, "--name-only", error);
	if (!names)
		return false;
	files = split_lines(names);
	strings_add_all(difference->files, (const char *const *)files);
	if (difference->files->len > MOST_FILES_READ)
		return true;
	diff = git_diff(difference, "--patch", error);
	if (diff)
		strings_take(difference->diffs, diff);
	return diff;
}

static char *read_source(const char *path, void *data)
{
	const struct difference *difference = data;

	return kernel_source_file(difference->kernel, difference->source, path) ?:
		       kernel_source_file(difference->baseline_kernel, difference->baseline_source,
					  path);
}

static char *how_to_compile(const Strings *symbols)
{
	GString *text;

	if (!symbols->len)
		return g_strdup("give --config one that does");
	text = g_string_new("add");
	FOR_EACH(char, symbol, symbols)
		g_string_append_printf(text, " --set kconfig.%s", symbol);
	return g_string_free(text, FALSE);
}

static bool loads(const struct kernel *kernel, const char *needed, const char *module)
{
	g_auto(GStrv) names = split_words(needed);

	for (char **name = names; *name; name++) {
		g_autoptr(Strings) files = kernel_module_files(kernel, *name);

		FOR_EACH(char, file, files) {
			g_autofree char *loaded = module_name_of(file);

			if (streq(loaded, module))
				return true;
		}
	}
	return false;
}

static char *how_to_load(const struct difference *difference, const char *module)
{
	const struct scheduler *scheduler = scheduler_of_module(module);

	if (scheduler)
		return g_strdup_printf("add --set queue.scheduler=%s", scheduler->name);
	FOR_EACH_KIND(device_kind, kind, difference->machine->plan->kinds->devices)
		if (kind->name && loads(difference->kernel, kind->needs.modules, module))
			return g_strdup_printf("a cell with device.type=%s would", kind->name);
	FOR_EACH_KIND(layer_kind, kind, difference->machine->plan->kinds->layers)
		if (loads(difference->kernel, kind->needs.modules, module))
			return g_strdup_printf("a cell with %s in device.stack would", kind->name);
	return g_strdup(
		"no device that patchbench makes uses it; a box whose own drive does would");
}

/* If some of a header's binaries differ from the baseline's, the change went into those alone. */
static void place(struct change_facts *change, const struct difference *difference)
{
	g_autoptr(Strings) binaries =
		json_strings(json_object_get(difference->map, change->file) ?:
				     json_object_get(difference->baseline_map, change->file));

	FOR_EACH(char, binary, binaries)
		change->alters_code |= strings_have(difference->altered, binary);
	FOR_EACH(char, binary, binaries) {
		if (change->alters_code && !strings_have(difference->altered, binary))
			continue;
		if (streq(binary, BINARY_OF_IMAGE))
			change->built_in = true;
		else
			strings_add(change->modules, "%s", binary);
	}
	if (change->built_in)
		strings_clear(change->modules);
}

/* The file is compiled, but perhaps not the lines that changed. */
static void look_for_guards(struct change_facts *change, struct difference *difference)
{
	g_autofree char *text = read_source(change->file, difference);
	g_autoptr(Strings) symbols = strings_new();
	struct guarded_lines lines = { .symbols = symbols };

	FOR_EACH(char, diff, difference->diffs)
		if (text && strstr(diff, change->file))
			symbols_count_guarded(&lines, diff, change->file, text, difference->config);
	if (!lines.left_out || (lines.compiled && change->alters_code))
		return;
	change->built_in = false;
	change->alters_code = false;
	strings_clear(change->modules);
	change->remedy = how_to_compile(symbols);
}

static struct change_facts *describe_change(struct difference *difference, const char *file,
					    bool may_read)
{
	struct change_facts *change = change_facts_new();
	g_autoptr(Strings) symbols = NULL;

	change->file = g_strdup(file);
	place(change, difference);
	if (!may_read)
		return change;
	if (!change->built_in && !change->modules->len) {
		symbols =
			symbols_lacking_for_file(file, difference->config,
						 (struct source_reader){ read_source, difference });
		change->remedy = how_to_compile(symbols);
		return change;
	}
	look_for_guards(change, difference);
	if (change->modules->len)
		change->remedy = how_to_load(difference, change->modules->pdata[0]);
	return change;
}

static void list_former_functions(Strings *names, const struct difference *difference)
{
	g_autoptr(FunctionFactsList) former = g_ptr_array_new_with_free_func(record_free);

	functions_list_changed(former, difference->kernel, difference->baseline_kernel);
	FOR_EACH(struct function_facts, function, former)
		strings_add(names, "%s", function->name);
}

static void list_other_callees(struct variant_facts *facts, const struct difference *difference)
{
	g_autoptr(GHashTable) changed = g_hash_table_new(g_str_hash, g_str_equal);

	FOR_EACH(struct function_facts, function, facts->functions)
		g_hash_table_add(changed, function->name);
	FOR_EACH(char, name, facts->former_functions)
		g_hash_table_add(changed, name);
	functions_list_other_callees(facts->other_callees, changed, difference->baseline_kernel,
				     difference->kernel);
}

/* A Makefile, a Kconfig file or another subsystem's header can change storage code too. */
static void add_files_of_functions(struct variant_facts *facts, struct difference *difference)
{
	g_autoptr(Strings) files = strings_new();

	FOR_EACH(struct function_facts, function, facts->functions)
		if (is_storage_code(function->file))
			strings_add_once(files, function->file);
	FOR_EACH(char, file, files)
		g_ptr_array_add(facts->changes,
				describe_change(difference, file,
						facts->changes->len < MOST_FILES_READ));
}

static bool alters_any_code(const ChangeFactsList *changes)
{
	FOR_EACH(struct change_facts, change, changes)
		if (change->alters_code)
			return true;
	return false;
}

static bool describe_on_side(struct variant_facts *facts, const struct machine *side, guint index,
			     GError **error)
{
	g_auto(Difference) difference = { .machine = side,
					  .variant = side->plan->variants->pdata[index],
					  .baseline = side->plan->variants->pdata[0],
					  .kernel = side->kernels->pdata[index],
					  .baseline_kernel = side->kernels->pdata[0],
					  .files = strings_new(),
					  .diffs = strings_new(),
					  .altered = strings_new() };

	difference.source = builder_source(side->builder, difference.variant);
	difference.baseline_source = builder_source(side->builder, difference.baseline);
	difference.map = source_map_read(difference.kernel);
	difference.baseline_map = source_map_read(difference.baseline_kernel);
	difference.config = kernel_config(difference.kernel);
	if (!add_own_patches(&difference, difference.variant, difference.baseline, error) ||
	    !add_own_patches(&difference, difference.baseline, difference.variant, error) ||
	    !add_commits(&difference, error))
		return false;
	functions_list_changed(facts->functions, difference.baseline_kernel, difference.kernel);
	list_former_functions(facts->former_functions, &difference);
	list_other_callees(facts, &difference);
	kernel_list_changed_modules(difference.baseline_kernel, difference.kernel,
				    difference.altered);
	if (!kernel_same_image(difference.baseline_kernel, difference.kernel))
		strings_add(difference.altered, BINARY_OF_IMAGE);
	FOR_EACH(char, file, difference.files) {
		if (is_storage_code(file))
			g_ptr_array_add(facts->changes,
					describe_change(&difference, file,
							facts->changes->len < MOST_FILES_READ));
		else
			facts->other_changes++;
	}
	if (facts->other_changes && !alters_any_code(facts->changes))
		add_files_of_functions(facts, &difference);
	return true;
}

bool describe_changes(struct variant_facts *facts, const struct machine *machine, guint index,
		      GError **error)
{
	FOR_EACH_SIDE(side, machine) {
		const struct kernel *kernel = side->kernels ? side->kernels->pdata[index] : NULL;
		const struct kernel *baseline = side->kernels ? side->kernels->pdata[0] : NULL;

		if (kernel && !streq(kernel->facts->identity, baseline->facts->identity))
			return describe_on_side(facts, side, index, error);
	}
	return true;
}
