/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/ini.h"
#include "runner/intake/intake.h"

#define BASELINE_VARIANT "baseline"
#define RUNNING_VARIANT "running"

/* A kernel to measure, with all that it inherits from its parents. */
struct variant {
	char *name;
	char *reference; /* finds it again, from any folder */
	char *argument; /* [NAME=]VARIANT, as it was given */
	bool is_uncommitted; /* so no reference finds it again */
	char *title;
	char *cover; /* the text of its cover letter, or NULL */
	char *compare_to; /* these four are NULL, or ready to be looked up */
	char *alongside;
	char *experiment;
	char *gate; /* the experiment for --gate */
	char *applies_to; /* host or target; NULL or "both" for both */
	char *base; /* the commit under its patches; NULL for --kernel as it is */
	char *patchwork_patch;
	bool is_running; /* whatever kernel the machine runs now */
	Patches *patches; /* in the order to apply them */
	struct patch *commits; /* from the baseline's base to its own, if those differ a little */
	Ini *settings; /* [kconfig], [cmdline] and the TUNING_SECTIONS */
};
DEFINE_LIST(Variants, struct variant)

/* The NAME of an @argument that is NAME=VARIANT; otherwise NULL. */
char *variant_given_name(const char *argument);
/* @argument is [NAME=]VARIANT: "baseline", a name in patches/, a folder, or what intake_load()
 * takes. */
struct variant *variant_load(struct intake *intake, const char *argument, GError **error);
/* A copy with only the first @count patches. */
struct variant *variant_prefix(const struct variant *variant, guint count);
void variant_free(void *variant);
typedef struct variant Variant;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variant, variant_free)

/* Adds the [kconfig] section of @ini: over the variant's own lines if it @overrides, else under. */
bool variant_add_kconfig(struct variant *variant, const Ini *ini, bool overrides, GError **error);

/* All in which it differs from the baseline's base: those commits, and its patches. Borrowed. */
Patches *variant_changes(const struct variant *variant);
bool variant_has_patch(const struct variant *variant, const struct patch *wanted);
/* A hash of its patches and settings. */
char *variant_identity(const struct variant *variant);
/* Whether it differs from the plain kernel in what is compiled. */
bool variant_changes_code(const struct variant *variant);
/* Its [kconfig] section, as lines of a .config. */
char *variant_kconfig(const struct variant *variant);
