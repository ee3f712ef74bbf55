/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "db/db.h"

/* What "history" is to show. Any text but the metric may be NULL. */
struct history_filter {
	const char *metric, *variant, *cell, *machine, *experiment;
};

/* Oldest first. That there are none is an error. */
HistoryPoints *history_select(struct db *db, const struct history_filter *filter, GError **error);
