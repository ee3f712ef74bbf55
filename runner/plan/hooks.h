/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/ini.h"

#define USER_METRIC_PREFIX "user."

/* An experiment's [hooks] and [precondition]. */
struct hooks {
	const struct ini_entry *before, *after; /* commands, around each measurement */
	GPtrArray *metrics; /* the entries whose key is user.NAME; they run after fio */
	gint64 timeout;

	GPtrArray *precondition; /* section "fio"; NULL if there is none */
	const char *precondition_each; /* run, boot or cell */
	gint64 precondition_timeout;
};

bool hooks_read(struct hooks *hooks, const GPtrArray *ini, GError **error);
void hooks_clear(struct hooks *hooks);
/* The first word of each command. */
GPtrArray *hooks_programs(const struct hooks *hooks);
