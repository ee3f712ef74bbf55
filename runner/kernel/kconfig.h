/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/text.h"
#include "runner/kernel/arch.h"

/* Ends the release of every kernel that a box boots, and so the names of its files there. */
#define BOX_RELEASE_SUFFIX "-patchbench"

enum kernel_use { KERNEL_FOR_GUEST, KERNEL_FOR_BOOTING_A_BOX, KERNEL_FOR_MODULES };

/* Where a config comes from. With neither @path nor @text, it is the shipped small one. */
struct kconfig_choice {
	const char *path;
	const char *text; /* a box's own */
	const struct arch *arch;
	enum kernel_use use;
	bool has_all_stacks;
};

/* The lines that a kernel's .config starts from, before a variant's own. */
struct kconfig {
	char *base; /* the user's config, or the fragment that goes on top of tinyconfig */
	char *required;
	bool from_tinyconfig;
	bool is_trimmed; /* of the modules that the run does not load */
	char *label;
	const struct arch *arch;
};

bool kconfig_load(struct kconfig *kconfig, const struct kconfig_choice *choice, GError **error);
void kconfig_clear(struct kconfig *kconfig);

/* @text without the paragraphs whose "# only: RANGE" does not hold @version of Linux. */
char *kconfig_for_version(const char *text, int version);
/* The last value of CONFIG_@symbol in @config, as written; NULL if it is not set. */
char *kconfig_value(const char *config, const char *symbol);
/* The lines of @asked that @config does not bear out. */
Strings *kconfig_lost_lines(const char *asked, const char *config);
