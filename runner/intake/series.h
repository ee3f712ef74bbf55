/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/progress.h"
#include "runner/intake/patch.h"

/* Patches, wherever they came from. */
struct series {
	char *name, *title; /* NULL where the source suggests none */
	Patches *patches;
	char *cover; /* the text of its cover letter, or NULL */
	char *base; /* the commit that they go on, as the source names it; or NULL */
	bool has_prerequisites; /* other patches lie between that and these */
	char *by_content; /* for a git source, a reference that means the same tomorrow; or NULL */
	bool is_uncommitted;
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

/* Takes what "git format-patch --base" wrote into @text, unless the series has a base. */
void series_take_base(struct series *series, const char *text);
