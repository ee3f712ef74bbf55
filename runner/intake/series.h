/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/progress.h"
#include "lib/text.h"

#define MAX_PATCH_BYTES (64LL << 20)

struct patch {
	char *path; /* for messages; it ends in a name that is fit for a file */
	char *text;
};

void patch_free(void *patch);

/* Patches, wherever they came from. */
struct series {
	char *name, *title; /* NULL where the source suggests none */
	GPtrArray *patches;
	char *base; /* the commit that they go on, as the source names it; or NULL */
	bool is_whole_tree; /* no patches: the base itself is what is meant */
	char *patchwork_patch; /* the number of the last one, on the configured server */
};

struct series *series_new(void);
void series_free(struct series *series);
typedef struct series Series;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Series, series_free)

/* Adds "@origin/0001-the-subject.patch", with the subject and @message above the diff. */
void series_add(struct series *series, const char *origin, const char *subject, const char *message,
		const char *diff);
/* Letters, digits and hyphens, whatever @text is. */
char *slug_of(const char *text, size_t most);
bool has_diff(const char *text);
