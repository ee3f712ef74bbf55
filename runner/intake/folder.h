/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/progress.h"
#include "runner/intake/series.h"

/* A folder of patches, as git format-patch, b4 or quilt leaves it. */

bool is_patch_name(const char *name);
/* The names of its files in their order; of several revisions, the highest. @progress may be NULL.
 */
Strings *folder_list_patches(const char *folder, struct progress *progress, GError **error);
/* A cover letter is no patch, but it may name the base. */
struct series *folder_load_file(const char *path, GError **error);
