/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The lines in which a variant's source differs from the baseline's, whatever its patches' offsets.
 */

#include "model/setup.h"
#include "runner/intake/patch.h"

enum side_name { BASELINE_SIDE, VARIANT_SIDE, SIDES };

struct file_diff {
	const char *path; /* interned */
	char *texts[SIDES]; /* "" where it is absent */
	DiffLines *lines; /* with some of context */
	GArray *new_numbers; /* an int for each of the baseline's lines, from 0; 0 if it was removed
			      */
};
DEFINE_LIST(FileDiffs, struct file_diff)

/* Takes the texts over. Each changed line goes to one of @patches, which are in their order. */
struct file_diff *file_diff_new(const char *path, char *baseline, char *variant,
				const Patches *patches, GError **error);
void file_diff_free(void *diff);
/* 0 if the baseline has no such line, or it was changed. */
int file_diff_new_number(const struct file_diff *diff, int line);
