// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/build.h"

#include "lib/file.h"
#include "lib/units.h"
#include "model/setup_json.h"
#include "runner/kernel/configure.h"
#include "runner/kernel/objects.h"
#include "runner/kernel/source_map.h"
#include "runner/kernel/trial.h"

/* Of the shipped config on 6.1. */
#define FULL_BUILD_CPU_SECONDS 1000.0
/* The shipped configs compile about so many files for each symbol that they set. */
#define FILES_FOR_EACH_SYMBOL 1.8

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
	       (!builder_needs_source_map(builder, variant) ||
		source_map_write(kbuild, objects, variant, scratch, error)) &&

	       write_facts(builder, kbuild, scratch, error) && make_dirs(parent, error) &&
	       move_file(scratch, dir, error);
}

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
	g_autofree char *identity = builder_identity(builder, variant);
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
	    !configure_variant(builder, variant, &kbuild, error))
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
	g_autoptr(Variants) uncertain = g_ptr_array_new();
	g_autofree char *first_lines = first ? variant_kconfig(first) : NULL;

	FOR_EACH(struct variant, variant, variants) {
		g_autofree char *lines = variant_kconfig(variant);
		bool has_own_needs = !streq(lines, first_lines) ||
				     ini_find(variant->settings, "queue", "scheduler");

		if (builder_has(builder, variant) || (variant != first && has_own_needs))
			g_ptr_array_add(uncertain, variant);
	}
	return trial_of_variants(builder, uncertain, error);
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
		struct kernel *kernel = builder_find(builder, variant);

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
