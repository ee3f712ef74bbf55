// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/builder.h"

#include "lib/file.h"
#include "lib/process.h"
#include "lib/units.h"
#include "runner/intake/http.h"
#include "runner/kernel/sandbox.h"
#include "runner/kernel/source_map.h"
#include "runner/kernel/tools.h"
#include "runner/plan/file_map.h"
#include "runner/plan/needs.h"

#include <stdio.h>
#include <stdlib.h>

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

char *builder_config_lines(const struct builder *builder, const struct variant *variant,
			   const char *base)
{
	g_autofree char *own = variant_kconfig(variant);
	g_autofree char *all = g_strjoin("\n\n", base, builder->kconfig.required, own, NULL);

	return kconfig_for_version(all, source_version(builder_source(builder, variant)));
}

char *config_asked_lines(const struct builder *builder, const struct variant *variant)
{
	return builder_config_lines(builder, variant, builder->kconfig.base);
}

/* What is built in does for a module. */
static bool has_line(const char *config, const char *line)
{
	g_autofree char *symbol = first_match("\\ACONFIG_(\\w+)=", line);
	g_autofree char *value = symbol ? kconfig_value(config, symbol) : NULL;

	return !symbol || streq(value, "y") || streq(value, strchr(line, '=') + 1);
}

static bool all_variants_have(const struct builder *builder, const char *paragraph)
{
	FOR_EACH(struct variant, variant, builder->plan->variants) {
		g_autofree char *asked = config_asked_lines(builder, variant);
		g_autofree char *text = kconfig_for_version(
			paragraph, source_version(builder_source(builder, variant)));
		g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

		for (char **line = lines; *line; line++)
			if (!has_line(asked, *line))
				return false;
	}
	return true;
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
		if (needs->older_kconfig && !all_variants_have(builder, needs->older_kconfig))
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

char *builder_config_identity(const struct builder *builder, const struct variant *variant)
{
	return identity_of(builder, variant, true);
}

/* Only a kernel that has changes needs to know where they went. */
bool builder_needs_source_map(const struct builder *builder, const struct variant *variant)
{
	return variant->patches->len || builder_source(builder, variant)->commit;
}

struct kernel *builder_find(const struct builder *builder, const struct variant *variant)
{
	g_autofree char *identity = identity_of(builder, variant, false);
	struct kernel *kernel = kernel_open(identity);

	if (!kernel)
		return NULL;
	/* A commit has the identity of its content, and may have been built as a baseline. */
	if (builder_needs_source_map(builder, variant) && !source_map_exists(kernel))
		g_clear_pointer(&kernel, kernel_free);
	return kernel;
}

bool builder_has(const struct builder *builder, const struct variant *variant)
{
	struct kernel *kernel = builder_find(builder, variant);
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
