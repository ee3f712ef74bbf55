/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"

struct cleaning {
	gint64 removed_bytes, kept_bytes;
};

/* Removes from the cache what was used longest ago, until at most @limit bytes are left. */
void clean_cache(gint64 limit, struct cleaning *result);
