/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/variant.h"

/* Every file that the patch reads, writes, creates or deletes. @dir is any folder of ours. */
GPtrArray *patch_files(const struct patch *patch, const char *dir, GError **error);
/* Applies it to the files under @dir, or says which hunk of which file does not fit. */
bool patch_apply(const struct patch *patch, const char *dir, GError **error);
