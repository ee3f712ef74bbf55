/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* From the lines that were asked for to a variant's .config, and whether that is good enough. */
#include "runner/kernel/builder.h"

#include "runner/kernel/kbuild.h"

/* Writes .config in the object tree unless it is there, from a build tree with the variant's
 * patches. */
bool configure_variant(const struct builder *builder, const struct variant *variant,
		       struct kbuild *kbuild, GError **error);
/* @config has all that is required, and the schedulers that the run asks for. */
bool config_check_needs(const struct builder *builder, const struct variant *variant,
			const char *config, GError **error);
/* That, and this host has the tools to build it. Warns of lesser losses. */
bool config_check_buildable(const struct builder *builder, const struct variant *variant,
			    const char *config, GError **error);
