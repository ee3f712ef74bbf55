/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/progress.h"
#include "lib/text.h"

#define CACHE_FOR_EVER G_MAXINT64

static inline bool is_url(const char *text)
{
	return matches("[A-Za-z][A-Za-z0-9+.-]*://.*", text);
}

/*
 * Gives the path of a copy in the cache, which is taken as it is while younger than @max_age_us.
 * A web page is never what is wanted, and is an error.
 */
char *http_get(const char *url, gint64 max_bytes, gint64 max_age_us, struct progress *progress,
	       GError **error);
/* Posts JSON, once. The token goes to @url and nowhere else: a redirect is an error. */
bool http_post(const char *url, const char *token, const char *body, GError **error);
