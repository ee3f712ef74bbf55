/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/job.h"
#include "runner/plan/matrix.h"

#define USER_METRIC_PREFIX "user."

/* An experiment's [hooks] and [precondition]. */
struct hooks {
	const struct ini_entry *before, *after; /* commands, around each measurement */
	Ini *metrics; /* the entries whose key is user.NAME; they run after fio */
	gint64 timeout;

	struct job *precondition; /* NULL if there is none */
	const struct ini_entry *precondition_cases; /* NULL if it is for all cells */
	const char *precondition_each; /* run, boot or cell */
	gint64 precondition_timeout;
};

bool hooks_read(struct hooks *hooks, const struct kinds *kinds, const Ini *ini, GError **error);
void hooks_clear(struct hooks *hooks);
/* The first word of each command. */
Strings *hooks_programs(const struct hooks *hooks);

/* The first command that has ${@variable}; or NULL. */
const struct ini_entry *hooks_find_use(const struct hooks *hooks, const char *variable);
bool hooks_precondition_cell(const struct hooks *hooks, const struct cell *cell);
