// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/builder.h"

#include "lib/file.h"
#include "lib/process.h"
#include "lib/units.h"
#include "runner/intake/http.h"
#include "runner/kernel/configure.h"
#include "runner/kernel/object_tree.h"
#include "runner/kernel/sandbox.h"
#include "runner/plan/file_map.h"
#include "runner/kernel/tools.h"
#include "runner/kernel/trial.h"
#include "runner/plan/needs.h"
#include "runner/kernel/source_map.h"
#include "runner/kernel/objects.h"

#include <stdio.h>
#include <stdlib.h>

/* Of the shipped config on 6.1. */
#define FULL_BUILD_CPU_SECONDS 1000.0
/* Raise it when a kernel in the cache is to have other files beside it. */
#define KEPT_FORMAT "3"

static bool find_bases(struct builder *builder, const Variants *variants, GError **error)
{
	FOR_EACH(struct variant, variant, variants) {
		struct source *source = variant->base ?
						source_at(builder->source, variant->base, error) :
						NULL;

		if (source)
			g_hash_table_insert(builder->bases, variant->base, source);
		else if (variant->base)
			return false;
	}
	return true;
}

const struct source *builder_source(const struct builder *builder, const struct variant *variant)
{
	return variant->base ? g_hash_table_lookup(builder->bases, variant->base) : builder->source;
}

/* What is built in does for a module. */
static bool all_variants_have(const struct builder *builder, const char *line)
{
	g_autofree char *symbol = first_match("\\ACONFIG_(\\w+)=", line);

	FOR_EACH(struct variant, variant, builder->plan->variants) {
		g_autofree char *asked = config_asked_lines(builder, variant);
		g_autofree char *value = kconfig_value(asked, symbol);

		if (!streq(value, "y") && !streq(value, strchr(line, '=') + 1))
			return false;
	}
	return true;
}

static bool holds_for_a_variant(const struct builder *builder, const char *paragraph)
{
	FOR_EACH(struct variant, variant, builder->plan->variants) {
		g_autofree char *lines = kconfig_for_version(
			paragraph, source_version(builder_source(builder, variant)));

		if (*lines)
			return true;
	}
	return false;
}

/* A line that changes nothing is left out, so that runs with the same config share a kernel. */
static void require_for_kinds(struct builder *builder)
{
	g_autoptr(Strings) wanted = plan_kconfig(builder->plan, builder->machine);
	g_autoptr(NeedsList) all = plan_needs(builder->plan);
	GString *required = g_string_new(builder->kconfig.required);

	/* Each is a paragraph, so that no "# only:" above it holds for it. */
	FOR_EACH(char, line, wanted)
		if (!all_variants_have(builder, line))
			g_string_append_printf(required, "\n\n%s\n", line);
	FOR_EACH(const struct needs, needs, all)
		if (needs->older_kconfig && holds_for_a_variant(builder, needs->older_kconfig))
			g_string_append_printf(required, "\n\n%s\n", needs->older_kconfig);
	g_free(builder->kconfig.required);
	builder->kconfig.required = g_string_free(required, FALSE);
}

static bool choose_sandbox(struct builder *builder, const char *source, GError **error)
{
	const struct plan *plan = builder->plan;
	const char *obstacle = plan->request->no_sandbox ? NULL : sandbox_obstacle();
	bool is_download;

	builder->is_download = source && is_url(source);
	is_download = builder->is_download || plan->intake.has_downloaded;
	builder->is_sandboxed = !plan->request->no_sandbox && !obstacle;
	if (obstacle && (plan->request->is_from_pack || is_download))
		return fail_input(error,
				  "building %s runs its Makefiles, and there is no sandbox for "
				  "them, since %s; "
				  "mend that, or give --no-sandbox if you have read and trust it",
				  is_download ? "a download" : "a pack", obstacle);
	if (obstacle)
		progress_note(builder->progress,
			      "warning: kernels are built without a sandbox, since %s", obstacle);
	return true;
}

void builder_add_symbols(struct builder *builder, const char *const *settings)
{
	GString *base = g_string_new(builder->kconfig.base);

	for (; settings && *settings; settings++)
		g_string_append_printf(base, "\n\nCONFIG_%s\n", *settings);
	g_free(builder->kconfig.base);
	builder->kconfig.base = g_string_free(base, FALSE);
}

struct builder *builder_new(const struct plan *plan, const struct machine_spec *machine,
			    const struct build_choice *choice, struct progress *progress,
			    GError **error)
{
	g_autoptr(Builder) builder = g_new0(struct builder, 1);

	builder->plan = plan;
	builder->machine = machine;
	builder->progress = progress;
	builder->bases = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
					       (GDestroyNotify)source_free);
	builder->modules = plan_modules(plan, machine);
	if (!choose_sandbox(builder, choice->source, error) ||
	    !kconfig_load(&builder->kconfig, &choice->config, error))
		return NULL;
	builder->source = source_find(choice->source, progress, error);
	if (!builder->source || !find_bases(builder, plan->variants, error) ||
	    !compiler_find(&builder->compiler, choice->compiler, choice->config.arch, error))
		return NULL;
	require_for_kinds(builder);
	builder_add_symbols(builder, ini_words(plan->symbols));
	return g_steal_pointer(&builder);
}

void builder_free(struct builder *builder)
{
	g_clear_pointer(&builder->source, source_free);
	g_hash_table_unref(builder->bases);
	kconfig_clear(&builder->kconfig);
	compiler_clear(&builder->compiler);
	g_ptr_array_unref(builder->modules);
	g_free(builder);
}

/* The few programs that a build makes from storage code and then runs are in these folders. */
#define HOST_PROGRAMS "(drivers/scsi/aic7xxx|fs/unicode|lib/raid6?)/.*"

/* Any other file may be a part of the build itself, or of a program that it runs. */
static bool is_only_compiled(struct patch *patch)
{
	const Strings *files = patch_files(patch, NULL);

	if (!files)
		return false;
	FOR_EACH(char, file, files)
		if (!matches("[\\w/.+-]+\\.[ch]", file) || !is_storage_code(file) ||
		    matches(HOST_PROGRAMS, file))
			return false;
	return true;
}

/* Only the baseline's own source is the user's. Another commit may be anyone's. */
static bool runs_patched_code(const struct builder *builder, const struct variant *variant)
{
	const struct variant *baseline = builder->plan->variants->pdata[0];
	g_autoptr(Patches) changes = variant_changes(variant);

	FOR_EACH(struct patch, patch, changes)
		if (!is_only_compiled(patch))
			return true;
	return !variant->commits && !streq(builder_source(builder, variant)->identity,
					   builder_source(builder, baseline)->identity);
}

/* Of all that makes a kernel or, with @config_only, of all that makes its .config. */
static char *identity_of(const struct builder *builder, const struct variant *variant,
			 bool config_only)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *own = variant_kconfig(variant);
	g_autofree char *config = g_strjoin("\n", builder->kconfig.base, builder->kconfig.required,
					    own, NULL);
	/* Kconfig leaves out what it finds no tool for. */
	g_autofree char *missing_tools = tools_missing(config);
	g_autofree char *modules = strings_join(builder->modules, " ");

	hash_add(hash, builder_source(builder, variant)->identity);
	hash_add(hash, builder->compiler.identity);
	hash_add(hash, config_only ? "" : KEPT_FORMAT);
	hash_add(hash, builder->kconfig.from_tinyconfig ? "tinyconfig" : "");
	hash_add(hash, builder->kconfig.is_trimmed ? modules : "");
	hash_add(hash, missing_tools);
	hash_add(hash, config);
	FOR_EACH(struct patch, patch, variant->patches)
		if (!config_only || !is_only_compiled(patch))
			hash_add(hash, patch_diff(patch));
	return hash_finish(hash);
}

char *builder_identity(const struct builder *builder, const struct variant *variant)
{
	return identity_of(builder, variant, false);
}

/* Only a kernel that has changes needs to know where they went. */
static bool needs_source_map(const struct builder *builder, const struct variant *variant)
{
	return variant->patches->len || builder_source(builder, variant)->commit;
}

static struct kernel *find_kernel(const struct builder *builder, const struct variant *variant)
{
	g_autofree char *identity = identity_of(builder, variant, false);
	struct kernel *kernel = kernel_open(identity);

	if (!kernel)
		return NULL;
	/* A commit has the identity of its content, and may have been built as a baseline. */
	if (needs_source_map(builder, variant) && !source_map_exists(kernel))
		g_clear_pointer(&kernel, kernel_free);
	return kernel;
}

bool builder_has(const struct builder *builder, const struct variant *variant)
{
	struct kernel *kernel = find_kernel(builder, variant);
	bool found = kernel;

	kernel_free(kernel);
	return found;
}

char *builder_cached_config(const struct builder *builder, const struct variant *variant)
{
	g_autofree char *identity = builder_identity(builder, variant);
	g_autofree char *dir = kernel_dir(identity);
	g_autofree char *path = path_join(dir, KERNEL_CONFIG);

	return builder_has(builder, variant) ? read_file_or_null(path) : NULL;
}

/*
 * For each compiler, the shipped config has one object tree, and a user's configs share one for
 * each architecture.
 */
static char *objects_dir(const struct builder *builder)
{
	GString *path = g_string_new(builder->source->slot);

	g_string_append(path, "/objects");
	if (!builder->kconfig.from_tinyconfig)
		g_string_append_printf(path, "-%s", builder->kconfig.arch->name);
	g_string_append_printf(path, "-%.8s", builder->compiler.identity);
	return g_string_free(path, FALSE);
}

static bool has_been_built(const struct builder *builder)
{
	g_autofree char *objects = objects_dir(builder);
	g_autofree char *vmlinux = path_join(objects, "vmlinux");

	return file_exists(vmlinux);
}

double builder_seconds(const struct builder *builder, const Variants *variants)
{
	double seconds = 0;

	FOR_EACH(struct variant, variant, variants)
		seconds += builder_has(builder, variant) ? 0 : INCREMENTAL_BUILD_SECONDS;
	return seconds + (seconds > 0 && !has_been_built(builder) ?
				  FULL_BUILD_CPU_SECONDS / g_get_num_processors() :
				  0);
}

struct kbuild builder_kbuild(const struct builder *builder, const struct build_tree *build_tree,
			     const char *objects, const struct variant *variant, GString *log)
{
	return (struct kbuild){ .build_tree = build_tree,
				.objects = objects,
				.variant_name = variant->name,
				.progress = builder->progress,
				.log = log,
				.arch = builder->kconfig.arch,
				.compiler = &builder->compiler,
				.is_sandboxed = builder->is_sandboxed,
				.is_download = builder->is_download,
				.runs_patched_code = runs_patched_code(builder, variant) };
}

bool builder_configure(const struct builder *builder, const struct variant *variant,
		       struct kbuild *kbuild, GError **error)
{
	g_autofree char *path = path_join(kbuild->objects, ".config");
	g_autofree char *stamp = path_join(kbuild->objects, ".config.identity");
	g_autofree char *identity = identity_of(builder, variant, true);
	g_autofree char *present = NULL;
	g_autofree char *config = NULL;

	if (!object_tree_recover(kbuild->objects, error) ||
	    (kbuild->runs_patched_code && !object_tree_use_copy(kbuild->objects, error)))
		return false;
	present = read_file_or_null(stamp);
	if (streq(present, identity) && file_exists(path)) {
		config = read_file_or_null(path);
		return config_check_needs(builder, variant, config ?: "", error);
	}
	remove(stamp);
	if (!configure_variant(builder, variant, kbuild, error))
		return false;
	config = read_file_or_null(path);
	return config_check_buildable(builder, variant, config ?: "", error) &&
	       write_file(stamp, identity, -1, error);
}

/* As the kernel has it for its banner, whatever was asked for. */
static char *compiler_that_built(const struct kbuild *kbuild)
{
	g_autofree char *path = path_join(kbuild->objects, ".config");
	g_autofree char *config = read_file_or_null(path);

	return first_match("^CONFIG_CC_VERSION_TEXT=\"(.+)\"$", config);
}

static bool write_facts(const struct builder *builder, const struct kbuild *kbuild, const char *dir,
			GError **error)
{
	g_autofree char *vmlinux = path_join(kbuild->objects, "vmlinux");
	g_autofree char *release_path = path_join(kbuild->objects, "include/config/kernel.release");
	g_autofree char *path = path_join(dir, KERNEL_FACTS);
	g_autoptr(KernelFacts) facts = kernel_facts_new();
	g_autofree char *text = NULL;

	facts->build_id = elf_build_id(vmlinux, error);
	if (!facts->build_id)
		return false;
	facts->release = read_file_or_null(release_path);
	if (!facts->release || !matches("\\w[\\w.+~-]*", g_strstrip(facts->release)))
		return fail_with(
			error, PB_ERROR_UNBUILDABLE,
			"the kernel's release is no plain name; look at CONFIG_LOCALVERSION");
	facts->compiler = compiler_that_built(kbuild) ?: g_strdup(builder->compiler.version);
	facts->source = g_strdup(kbuild->build_tree->label);
	facts->config = g_strconcat(builder->kconfig.label,
				    builder->kconfig.is_trimmed ? " less unused modules" : "",
				    NULL);
	text = record_to_text(facts, JSON_INDENT(2));
	return write_file(path, text, -1, error);
}

static bool keep_file(const struct kbuild *kbuild, const char *built, const char *dir,
		      const char *name, GError **error)
{
	g_autofree char *from = path_join(kbuild->objects, built);
	g_autofree char *to = path_join(dir, name);

	return copy_file(from, to, error);
}

static bool install_modules(const struct kbuild *kbuild, const char *dir, GError **error)
{
	g_autofree char *real = realpath(dir, NULL);
	g_autofree char *where = g_strconcat("INSTALL_MOD_PATH=", real, NULL);
	struct kbuild installing = *kbuild;

	installing.destination = dir;
	return kbuild_make(&installing, ARGV("modules_install", "INSTALL_MOD_STRIP=1", where),
			   error);
}

/* Gathers the kernel in a scratch folder, and gives it its name in one step. */
static bool install(const struct builder *builder, const struct variant *variant,
		    struct kbuild *kbuild, const char *identity, GError **error)
{
	g_autofree char *scratch = path_join(builder->source->slot, "installing");

	g_autofree char *log = path_join(scratch, "build.log");
	g_autofree char *dir = kernel_dir(identity);
	g_autofree char *parent = g_path_get_dirname(dir);
	g_autoptr(Objects) objects = objects_linked(kbuild, error);

	if (!objects)
		return false;
	remove_tree(scratch);
	remove_tree(dir);
	return write_file(log, kbuild->log->str, -1, error) &&
	       install_modules(kbuild, scratch, error) &&
	       keep_file(kbuild, kbuild->arch->image, scratch, KERNEL_IMAGE, error) &&
	       keep_file(kbuild, ".config", scratch, KERNEL_CONFIG, error) &&
	       keep_file(kbuild, KERNEL_SYMBOLS, scratch, KERNEL_SYMBOLS, error) &&
	       objects_keep(kbuild, objects, scratch, error) &&
	       (!needs_source_map(builder, variant) ||
		source_map_write(kbuild, objects, variant, scratch, error)) &&

	       write_facts(builder, kbuild, scratch, error) && make_dirs(parent, error) &&
	       move_file(scratch, dir, error);
}

/* The shipped configs compile about so many files for each symbol that they set. */
#define FILES_FOR_EACH_SYMBOL 1.8

static int files_of_full_build(const struct kbuild *kbuild)
{
	g_autofree char *path = path_join(kbuild->objects, ".config");
	g_autofree char *config = read_file_or_null(path);
	int symbols = 0;

	for (const char *at = config ?: ""; (at = strstr(at, "\nCONFIG_")); at++)
		symbols++;
	return (int)(FILES_FOR_EACH_SYMBOL * symbols);
}

static bool build_one(const struct builder *builder, struct build_tree *build_tree,
		      const struct variant *variant, GError **error)
{
	g_autofree char *objects = objects_dir(builder);
	g_autofree char *identity = identity_of(builder, variant, false);
	g_autoptr(GString) log = g_string_new(NULL);
	struct kbuild kbuild = builder_kbuild(builder, build_tree, objects, variant, log);
	bool from_nothing = !has_been_built(builder);
	gint64 start = g_get_monotonic_time();
	g_autofree char *took = NULL;

	progress_note(
		builder->progress, "building %s%s", variant->name,
		from_nothing ? " (the first build takes minutes; later ones are incremental)" : "");
	if (!build_tree_lay_out(build_tree, builder_source(builder, variant), builder->progress,
				error) ||
	    !build_tree_switch(build_tree, variant, error) ||
	    !builder_configure(builder, variant, &kbuild, error))
		return false;
	kbuild.expected_steps = from_nothing && builder->kconfig.from_tinyconfig ?
					files_of_full_build(&kbuild) :
					0;
	if (!kbuild_make(&kbuild, ARGV(strrchr(kbuild.arch->image, '/') + 1, "modules"), error) ||
	    !install(builder, variant, &kbuild, identity, error))
		return false;
	took = format_duration(seconds_since(start));
	progress_note(builder->progress, "built %s in %s%s", variant->name, took,
		      strstr(log->str, "warning: ") ?
			      ", with warnings: see build.log in its folder of the cache" :
			      "");
	return true;
}

static bool build_missing(const struct builder *builder, const Variants *missing, GError **error)
{
	g_autoptr(BuildTree) build_tree = build_tree_open(builder->source, builder->progress,
							  error);

	if (!build_tree)
		return false;
	FOR_EACH(struct variant, variant, missing)
		if (variant->patches->len &&
		    !(build_tree_lay_out(build_tree, builder_source(builder, variant),
					 builder->progress, error) &&
		      build_tree_try(build_tree, variant, error)))
			return fail_within(error, "%s: ", variant->name);
	/* Another run may have built it while we waited, or a twin of it a moment ago. */
	FOR_EACH(struct variant, variant, missing)
		if (!builder_has(builder, variant) &&
		    !build_one(builder, build_tree, variant, error))
			return fail_within(error, "%s: ", variant->name);
	return true;
}

/*
 * The first build shows at once whether its config holds. A trial is for the others that would show
 * it too late, and costs nothing for a kernel that is cached.
 */
static bool try_before_building(const struct builder *builder, const Variants *variants,
				const struct variant *first, GError **error)
{
	g_autoptr(Variants) doubtful = g_ptr_array_new();
	g_autofree char *first_lines = first ? variant_kconfig(first) : NULL;

	FOR_EACH(struct variant, variant, variants) {
		g_autofree char *lines = variant_kconfig(variant);
		bool has_own_needs = !streq(lines, first_lines) ||
				     ini_find(variant->settings, "queue", "scheduler");

		if (builder_has(builder, variant) || (variant != first && has_own_needs))
			g_ptr_array_add(doubtful, variant);
	}
	return trial_of_variants(builder, doubtful, error);
}

Kernels *builder_build(const struct builder *builder, const Variants *variants, GError **error)
{
	g_autoptr(Kernels) kernels = g_ptr_array_new_with_free_func(kernel_free);
	g_autoptr(Variants) missing = g_ptr_array_new();

	FOR_EACH(struct variant, variant, variants) {
		if (builder_has(builder, variant))
			progress_note(builder->progress, "%s: the kernel is cached", variant->name);
		else
			g_ptr_array_add(missing, variant);
	}
	if (!try_before_building(builder, variants, missing->len ? missing->pdata[0] : NULL, error))
		return NULL;
	if (missing->len && !build_missing(builder, missing, error))
		return NULL;
	FOR_EACH(struct variant, variant, variants) {
		struct kernel *kernel = find_kernel(builder, variant);

		if (!kernel) {
			fail_broken(error,
				    "%s: the kernel has gone from the cache; run again to build it",
				    variant->name);
			return NULL;
		}
		g_ptr_array_add(kernels, kernel);
	}
	return g_steal_pointer(&kernels);
}
