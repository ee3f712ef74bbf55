/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Compiles the kernels that the cache lacks, and keeps them there. */
#include "runner/kernel/builder.h"

/* What a variant is taken to need, once its source has been built. */
#define INCREMENTAL_BUILD_SECONDS 15.0

/* A guess at how long builder_build() will take. */
double builder_seconds(const struct builder *builder, const Variants *variants);
/* A struct kernel for each variant. Every patch and config is tried before anything is compiled. */
Kernels *builder_build(const struct builder *builder, const Variants *variants, GError **error);
