// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/builder.h"

#include "lib/file.h"
#include "lib/process.h"
#include "lib/units.h"
#include "runner/kernel/kbuild.h"

#include <stdio.h>

/* Of the shipped config on 6.1. */
#define FULL_BUILD_STEPS 1350
#define FULL_BUILD_CPU_SECONDS 1000.0
#define INCREMENTAL_BUILD_SECONDS 15.0

static bool find_bases(struct builder *builder, const GPtrArray *variants, GError **error)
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

static const struct source *source_of(const struct builder *builder, const struct variant *variant)
{
	return variant->base ? g_hash_table_lookup(builder->bases, variant->base) : builder->source;
}

struct builder *builder_new(const char *source, const struct kconfig_choice *config,
			    const GPtrArray *variants, struct progress *progress, GError **error)
{
	g_autoptr(Builder) builder = g_new0(struct builder, 1);

	builder->progress = progress;
	builder->bases = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
					       (GDestroyNotify)source_free);
	if (!kconfig_load(&builder->kconfig, config, error))
		return NULL;
	builder->source = source_find(source, progress, error);
	builder->compiler = builder->source && find_bases(builder, variants, error) ?
				    kbuild_compiler(config->arch, error) :
				    NULL;
	return builder->compiler ? g_steal_pointer(&builder) : NULL;
}

void builder_free(struct builder *builder)
{
	g_clear_pointer(&builder->source, source_free);
	g_hash_table_unref(builder->bases);
	kconfig_clear(&builder->kconfig);
	g_free(builder->compiler);
	g_free(builder);
}

static char *asked_config(const struct builder *builder, const struct variant *variant)
{
	g_autofree char *own = variant_kconfig(variant);

	return g_strjoin("\n", builder->kconfig.base, builder->kconfig.required, own, NULL);
}

static bool may_change_config(const struct patch *patch)
{
	return strstr(patch->text, "Kconfig");
}

/* Of all that makes a kernel or, with @config_only, of all that makes its .config. */
static char *identity_of(const struct builder *builder, const struct variant *variant,
			 bool config_only)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *config = asked_config(builder, variant);

	hash_add(hash, source_of(builder, variant)->identity);
	hash_add(hash, builder->compiler);
	hash_add(hash, builder->kconfig.from_tinyconfig ? "tinyconfig" : "");
	hash_add(hash, config);
	FOR_EACH(struct patch, patch, variant->patches)
		if (!config_only || may_change_config(patch))
			hash_add(hash, patch->text);
	return hash_finish(hash);
}

static struct kernel *find_kernel(const struct builder *builder, const struct variant *variant)
{
	g_autofree char *identity = identity_of(builder, variant, false);

	return kernel_open(identity);
}

bool builder_has(const struct builder *builder, const struct variant *variant)
{
	struct kernel *kernel = find_kernel(builder, variant);
	bool found = kernel;

	kernel_free(kernel);
	return found;
}

/* The shipped config has one object tree, and a user's configs share one for each architecture. */
static char *objects_dir(const struct builder *builder)
{
	if (builder->kconfig.from_tinyconfig)
		return path_join(builder->source->slot, "objects");
	return g_strconcat(builder->source->slot, "/objects-", builder->kconfig.arch->name, NULL);
}

static bool has_been_built(const struct builder *builder)
{
	g_autofree char *objects = objects_dir(builder);
	g_autofree char *vmlinux = path_join(objects, "vmlinux");

	return file_exists(vmlinux);
}

double builder_seconds(const struct builder *builder, const GPtrArray *variants)
{
	double seconds = 0;

	FOR_EACH(struct variant, variant, variants)
		seconds += builder_has(builder, variant) ? 0 : INCREMENTAL_BUILD_SECONDS;
	return seconds + (seconds > 0 && !has_been_built(builder) ?
				  FULL_BUILD_CPU_SECONDS / g_get_num_processors() :
				  0);
}

static bool check_config(const struct builder *builder, const struct variant *variant,
			 const char *path, GError **error)
{
	g_autofree char *config = read_file_or_null(path);
	g_autofree char *own = variant_kconfig(variant);
	g_autofree char *needed = g_strjoin("\n", builder->kconfig.required, own, NULL);
	g_autofree char *asked = asked_config(builder, variant);
	g_autoptr(GPtrArray) fatal = kconfig_lost_lines(needed, config ?: "");
	g_autoptr(GPtrArray) all = kconfig_lost_lines(asked, config ?: "");
	g_autofree char *lost = strings_join(fatal->len ? fatal : all, ", ");

	if (fatal->len)
		return fail_input(error,
				  "\"make olddefconfig\" did not keep %s: this kernel has no such "
				  "symbol, or other symbols rule that value out",
				  lost);
	if (all->len && builder->kconfig.from_tinyconfig)
		progress_note(builder->progress, "warning: \"make olddefconfig\" did not keep %s",
			      lost);
	return true;
}

static bool configure(const struct builder *builder, const struct variant *variant,
		      struct kbuild *kbuild, GError **error)
{
	g_autofree char *path = path_join(kbuild->objects, ".config");
	g_autofree char *stamp = path_join(kbuild->objects, ".config.identity");
	g_autofree char *identity = identity_of(builder, variant, true);
	g_autofree char *present = read_file_or_null(stamp);
	g_autofree char *asked = asked_config(builder, variant);
	g_autofree char *tiny = NULL;
	g_autofree char *whole = NULL;

	if (streq(present, identity))
		return true;
	remove(stamp);
	if (builder->kconfig.from_tinyconfig) {
		if (!kbuild_make(kbuild, ARGV("tinyconfig"), error))
			return false;
		tiny = read_file_or_null(path);
	}
	whole = g_strconcat(tiny ?: "", asked, NULL);
	if (!write_file(path, whole, -1, error) ||
	    !kbuild_make(kbuild, ARGV("olddefconfig"), error))
		return false;
	/* Kconfig's remarks on the symbols that we override are no warnings of this variant. */
	g_string_truncate(kbuild->log, 0);
	return check_config(builder, variant, path, error) &&
	       write_file(stamp, identity, -1, error);
}

static bool write_facts(const struct builder *builder, const struct kbuild *kbuild, const char *dir,
			GError **error)
{
	g_autofree char *vmlinux = path_join(kbuild->objects, "vmlinux");
	g_autofree char *release_path = path_join(kbuild->objects, "include/config/kernel.release");
	g_autofree char *release = read_file_or_null(release_path);
	g_autofree char *build_id = elf_build_id(vmlinux, error);
	g_autofree char *path = path_join(dir, "kernel.json");
	g_autoptr(json_t) facts = json_object();
	g_autofree char *text = NULL;

	json_set_text(facts, "release", release ? g_strstrip(release) : NULL);
	json_set_text(facts, "build_id", build_id);
	json_set_text(facts, "compiler", builder->compiler);
	json_set_text(facts, "source", kbuild->workshop->label);
	json_set_text(facts, "config", builder->kconfig.label);
	text = json_to_text(facts, JSON_INDENT(2));
	return build_id && write_file(path, text, -1, error);
}

static bool keep_file(const struct kbuild *kbuild, const char *built, const char *dir,
		      const char *name, GError **error)
{
	g_autofree char *from = path_join(kbuild->objects, built);
	g_autofree char *to = path_join(dir, name);

	return copy_file(from, to, error);
}

/* Gathers the kernel in a scratch folder, and gives it its name in one step. */
static bool install(const struct builder *builder, struct kbuild *kbuild, const char *identity,
		    GError **error)
{
	g_autofree char *scratch = path_join(builder->source->slot, "installing");
	g_autofree char *where = g_strconcat("INSTALL_MOD_PATH=", scratch, NULL);
	g_autofree char *log = path_join(scratch, "build.log");
	g_autofree char *dir = kernel_dir(identity);
	g_autofree char *parent = g_path_get_dirname(dir);

	remove_tree(scratch);
	remove_tree(dir);
	return write_file(log, kbuild->log->str, -1, error) &&
	       kbuild_make(kbuild, ARGV("modules_install", "INSTALL_MOD_STRIP=1", where), error) &&
	       keep_file(kbuild, kbuild->arch->image, scratch, KERNEL_IMAGE, error) &&
	       keep_file(kbuild, ".config", scratch, "config", error) &&
	       write_facts(builder, kbuild, scratch, error) && make_dirs(parent, error) &&
	       move_file(scratch, dir, error);
}

static bool build_one(const struct builder *builder, struct workshop *workshop,
		      const struct variant *variant, GError **error)
{
	g_autofree char *objects = objects_dir(builder);
	g_autofree char *identity = identity_of(builder, variant, false);
	g_autoptr(GString) log = g_string_new(NULL);
	struct kbuild kbuild = { workshop,	    objects,	variant->name,
				 builder->progress, .log = log, .arch = builder->kconfig.arch };
	bool from_nothing = !has_been_built(builder);
	gint64 start = g_get_monotonic_time();
	g_autofree char *took = NULL;

	progress_note(
		builder->progress, "building %s%s", variant->name,
		from_nothing ? " (the first build takes minutes; later ones are incremental)" : "");
	if (!workshop_lay_out(workshop, source_of(builder, variant), builder->progress, error) ||
	    !workshop_switch(workshop, variant, error) ||
	    !configure(builder, variant, &kbuild, error))
		return false;
	kbuild.expected_steps = from_nothing && builder->kconfig.from_tinyconfig ?
					FULL_BUILD_STEPS :
					0;
	if (!kbuild_make(&kbuild, ARGV(strrchr(kbuild.arch->image, '/') + 1, "modules"), error) ||
	    !install(builder, &kbuild, identity, error))
		return false;
	took = format_duration(seconds_since(start));
	progress_note(builder->progress, "built %s in %s%s", variant->name, took,
		      strstr(log->str, "warning: ") ?
			      ", with warnings: see build.log in its folder of the cache" :
			      "");
	return true;
}

static bool build_missing(const struct builder *builder, const GPtrArray *missing, GError **error)
{
	g_autoptr(Workshop) workshop = workshop_open(builder->source, builder->progress, error);

	if (!workshop)
		return false;
	FOR_EACH(struct variant, variant, missing)
		if (variant->patches->len &&
		    !(workshop_lay_out(workshop, source_of(builder, variant), builder->progress,
				       error) &&
		      workshop_try(workshop, variant, error)))
			return fail_within(error, "%s: ", variant->name);
	/* Another run may have built it while we waited, or a twin of it a moment ago. */
	FOR_EACH(struct variant, variant, missing)
		if (!builder_has(builder, variant) && !build_one(builder, workshop, variant, error))
			return fail_within(error, "%s: ", variant->name);
	return true;
}

GPtrArray *builder_build(const struct builder *builder, const GPtrArray *variants, GError **error)
{
	g_autoptr(GPtrArray) kernels = g_ptr_array_new_with_free_func(kernel_free);
	g_autoptr(GPtrArray) missing = g_ptr_array_new();

	FOR_EACH(struct variant, variant, variants) {
		if (builder_has(builder, variant))
			progress_note(builder->progress, "%s: the kernel is cached", variant->name);
		else
			g_ptr_array_add(missing, variant);
	}
	if (missing->len && !build_missing(builder, missing, error))
		return NULL;
	FOR_EACH(struct variant, variant, variants) {
		struct kernel *kernel = find_kernel(builder, variant);

		if (!kernel) {
			fail_broken(error, "%s: the kernel has gone from the cache", variant->name);
			return NULL;
		}
		g_ptr_array_add(kernels, kernel);
	}
	return g_steal_pointer(&kernels);
}
