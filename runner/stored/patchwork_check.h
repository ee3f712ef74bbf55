/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/progress.h"
#include "report/analysis/comparison.h"

/* Posting a gate's result to Patchwork. */

/* Takes the token out of the environment, before any child can inherit it. */
void check_take_token(void);
/* The number of the patch to post to. Fails if that could not be done, so ask before measuring. */
char *check_find_patch(const struct run *run, GError **error);
bool check_post(const struct comparison *comparison, const char *patch, struct progress *progress,
		GError **error);
