// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/trial.h"

#include "lib/file.h"
#include "model/cache.h"
#include "runner/kernel/configure.h"

/* The cache remembers the .config of a variant whose patches applied. */
static char *memo_path(const struct builder *builder, const struct variant *variant)
{
	g_autofree char *identity = builder_identity(builder, variant);
	g_autofree char *name = g_strconcat(identity, ".config", NULL);

	return path_join(cache_dir(), "hashes", name);
}

static Strings *patched_files(const Variants *variants, GError **error)
{
	g_autoptr(Strings) files = strings_new();

	FOR_EACH(struct variant, variant, variants) {
		FOR_EACH(struct patch, patch, variant->patches) {
			const Strings *own = patch_files(patch, error);

			if (!own) {
				fail_within(error, "%s: ", variant->name);
				return NULL;
			}
			FOR_EACH(char, file, own)
				strings_add_once(files, file);
		}
	}
	return g_steal_pointer(&files);
}

static bool try_config(const struct builder *builder, const struct variant *variant,
		       struct build_tree *build_tree, GError **error)
{
	g_autofree char *objects = path_join(build_tree->dir, "objects");
	g_autofree char *path = path_join(objects, ".config");
	g_autofree char *memo = memo_path(builder, variant);
	g_autoptr(GString) log = g_string_new(NULL);
	struct kbuild kbuild = builder_kbuild(builder, build_tree, objects, variant, log);
	g_autofree char *config = NULL;

	kbuild.is_trial = true;
	if (!configure_variant(builder, variant, &kbuild, error))
		return false;
	config = read_file_or_null(path);
	write_file(memo, config ?: "", -1, NULL);
	return true;
}

static bool try_in(const struct builder *builder, const struct source *source,
		   const Variants *variants, const char *dir, GError **error)
{
	g_autoptr(Strings) files = patched_files(variants, error);
	g_autoptr(Source) excerpt = NULL;
	g_autoptr(BuildTree) build_tree = NULL;
	bool has_makefile = source_version(source);

	if (!files)
		return false;
	excerpt = source_excerpt(source, files, dir);
	build_tree = build_tree_open(excerpt, builder->progress, error);
	if (!build_tree || !build_tree_lay_out(build_tree, excerpt, builder->progress, error))
		return false;
	FOR_EACH(struct variant, variant, variants)
		if (!build_tree_switch(build_tree, variant, error) ||
		    (has_makefile && !try_config(builder, variant, build_tree, error)))
			return fail_within(error, "%s: ", variant->name);
	if (!has_makefile)
		progress_note(builder->progress,
			      "warning: %s has no kernel's Makefile, so the config was not tried",
			      source->label);
	return true;
}

static bool try_on_source(const struct builder *builder, const struct source *source,
			  const Variants *variants, GError **error)
{
	g_autofree char *dir = make_scratch_dir(error);
	bool passed;

	if (!dir)
		return false;
	progress_note(builder->progress, "trying the patches and the config on %s", source->label);
	passed = try_in(builder, source, variants, dir, error);
	remove_tree(dir);
	return passed;
}

/* Takes the variants that go on @source out of @untried. */
static Variants *take_those_on(const struct builder *builder, const struct source *source,
			       Variants *untried)
{
	Variants *taken = g_ptr_array_new();

	FOR_EACH(struct variant, variant, untried)
		if (builder_source(builder, variant) == source)
			g_ptr_array_add(taken, variant);
	FOR_EACH(struct variant, variant, taken)
		g_ptr_array_remove(untried, variant);
	return taken;
}

bool trial_of_variants(const struct builder *builder, const Variants *variants, GError **error)
{
	g_autoptr(Variants) untried = g_ptr_array_new();

	FOR_EACH(struct variant, variant, variants) {
		g_autofree char *memo = memo_path(builder, variant);
		g_autofree char *built = builder_cached_config(builder, variant);
		g_autofree char *tried = read_file_or_null(memo);
		bool holds = true;

		if (built)
			holds = config_check_needs(builder, variant, built, error);
		else if (tried)
			holds = config_check_buildable(builder, variant, tried, error);
		else
			g_ptr_array_add(untried, variant);
		if (!holds)
			return fail_within(error, "%s: ", variant->name);
	}
	while (untried->len) {
		const struct source *source = builder_source(builder, untried->pdata[0]);
		g_autoptr(Variants) group = take_those_on(builder, source, untried);

		if (!try_on_source(builder, source, group, error))
			return false;
	}
	return true;
}
