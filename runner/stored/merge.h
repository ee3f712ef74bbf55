/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"
#include "lib/progress.h"

/* Copies the runs of the databases at @paths, and joins shards. Merging twice adds nothing. */
bool merge_databases(const char *db_path, const char *const *paths, struct progress *progress,
		     GError **error);
