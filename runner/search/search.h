/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/coverage/watch.h"
#include "runner/machine/machine.h"

/* Where a search runs: on a machine whose kernels are built. */
struct search_site {
	struct plan *plan;
	struct machine *machine;
	const Watches *watches;
	struct progress *progress;
	Strings *lacks; /* gets each fault that is seen on the way */
};

/*
 * Finds the plan's cells that run the variants' changed lines. Adds to @choice the lines that
 * narrow the experiment to those.
 */
bool search_cells(const struct search_site *site, Ini *choice, GError **error);
