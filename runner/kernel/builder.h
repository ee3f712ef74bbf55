/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/kernel/compiler.h"
#include "runner/kernel/kbuild.h"
#include "runner/kernel/kconfig.h"
#include "runner/kernel/kernel.h"
#include "runner/kernel/source.h"
#include "runner/plan/plan.h"

/* What one machine's kernels are made of: one source, one config and one compiler. */
struct builder {
	const struct plan *plan;
	const struct machine_spec *machine;
	struct source *source;
	GHashTable *bases; /* the sources of the variants that have a base of their own */
	struct kconfig kconfig;
	struct compiler compiler;
	bool is_sandboxed;
	bool is_download; /* its source is */
	Strings *modules; /* those that a trimmed config keeps */
	struct progress *progress;
};

struct build_choice {
	const char *source; /* --kernel; NULL for the default */
	const char *compiler; /* --cc */
	struct kconfig_choice config;
};

/* Builds nothing. */
struct builder *builder_new(const struct plan *plan, const struct machine_spec *machine,
			    const struct build_choice *choice, struct progress *progress,
			    GError **error);
void builder_free(struct builder *builder);
typedef struct builder Builder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builder, builder_free)

/* Each is NAME=VALUE. A kernel that cannot have one goes without it. */
void builder_add_symbols(struct builder *builder, const char *const *settings);

const struct source *builder_source(const struct builder *builder, const struct variant *variant);
/* A hash of all that makes the variant's kernel. */
char *builder_identity(const struct builder *builder, const struct variant *variant);
bool builder_has(const struct builder *builder, const struct variant *variant);
/* The .config of the variant's kernel; NULL if that has not been built. */
char *builder_cached_config(const struct builder *builder, const struct variant *variant);
/* Its kernel in the cache; NULL if that has not been built. */
struct kernel *builder_find(const struct builder *builder, const struct variant *variant);
bool builder_needs_source_map(const struct builder *builder, const struct variant *variant);

/* A hash of all that makes the variant's .config. */
char *builder_config_identity(const struct builder *builder, const struct variant *variant);
/* @base, with the required lines and the variant's own after it, for the variant's version of
 * Linux. */
char *builder_config_lines(const struct builder *builder, const struct variant *variant,
			   const char *base);
/* All the lines that go into the variant's config, before Kconfig settles the rest. */
char *config_asked_lines(const struct builder *builder, const struct variant *variant);

struct kbuild builder_kbuild(const struct builder *builder, const struct build_tree *build_tree,
			     const char *objects, const struct variant *variant, GString *log);
