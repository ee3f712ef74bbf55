/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/kernel/kconfig.h"
#include "runner/kernel/kernel.h"
#include "runner/kernel/source.h"
#include "runner/plan/variant.h"

/* Turns variants into kernels, from one source and one config. */
struct builder {
	struct source *source;
	GHashTable *bases; /* the sources of the variants that have a base of their own */
	struct kconfig kconfig;
	char *compiler;
	struct progress *progress;
};

/* @source is --kernel; NULL for the default. Builds nothing. */
struct builder *builder_new(const char *source, const struct kconfig_choice *config,
			    const GPtrArray *variants, struct progress *progress, GError **error);
void builder_free(struct builder *builder);
typedef struct builder Builder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builder, builder_free)

bool builder_has(const struct builder *builder, const struct variant *variant);
/* A guess at how long builder_build() will take. */
double builder_seconds(const struct builder *builder, const GPtrArray *variants);
/* A struct kernel for each variant. Every patch is tried before anything is compiled. */
GPtrArray *builder_build(const struct builder *builder, const GPtrArray *variants, GError **error);
