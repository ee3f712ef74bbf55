/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A condition of the preprocessor, as far as a config alone decides it. */
#include "lib/text.h"

struct condition {
	enum { NEVER, PERHAPS, ALWAYS } holds;
	char change[96]; /* unless that is PERHAPS, a NAME=VALUE that it depends on */
};

/* @text is what follows "#if". */
struct condition condition_read(const char *text, const char *config);
struct condition condition_not(struct condition condition);
struct condition condition_and(struct condition first, struct condition second);
struct condition condition_or(struct condition first, struct condition second);
