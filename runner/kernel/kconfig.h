/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"
#include "lib/text.h"

/* The lines that a kernel's .config starts from, before a variant's own. */
struct kconfig {
	char *base; /* the user's config, or the fragment that goes on top of tinyconfig */
	char *required;
	bool from_tinyconfig;
	char *label;
};

/* @path is the user's config, or NULL for the shipped small one. */
bool kconfig_load(struct kconfig *kconfig, const char *path, GError **error);
void kconfig_clear(struct kconfig *kconfig);

/* The lines of @asked that @config does not bear out. */
GPtrArray *kconfig_lost_lines(const char *asked, const char *config);
