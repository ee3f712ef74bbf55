/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/kernel/compiler.h"
#include "runner/kernel/kbuild.h"
#include "runner/kernel/kconfig.h"
#include "runner/kernel/kernel.h"
#include "runner/kernel/source.h"
#include "runner/plan/plan.h"

/* Turns variants into kernels for one machine, from one source, one config and one compiler. */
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
/* A guess at how long builder_build() will take. */
double builder_seconds(const struct builder *builder, const Variants *variants);
/* A struct kernel for each variant. Every patch and config is tried before anything is compiled. */
Kernels *builder_build(const struct builder *builder, const Variants *variants, GError **error);

/* The steps that a trial shares with a build. Configuring is skipped where nothing has changed. */
struct kbuild builder_kbuild(const struct builder *builder, const struct build_tree *build_tree,
			     const char *objects, const struct variant *variant, GString *log);
bool builder_configure(const struct builder *builder, const struct variant *variant,
		       struct kbuild *kbuild, GError **error);
/* What that takes a variant to need, once its source has been built. */
#define INCREMENTAL_BUILD_SECONDS 15.0
