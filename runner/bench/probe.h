/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Runs each of many cells once, to see what it does. Cells of one case share their stack as it
 * ages. */

#include "runner/machine/machine.h"

struct probing {
	struct machine *machine;
	const struct variant *variant;
	const Cells *cells; /* in the order in which they are begun */
	const char *purpose; /* for the progress */
	/*
	 * Called for one at a time. One that failed is invalid, and @may_be_chance if the guest was
	 * lost over it. Returns whether to go on.
	 */
	bool (*take)(const struct cell *cell, const struct measurement *measurement,
		     bool may_be_chance, void *data);
	void *data;
	const GArray *ends; /* or NULL; of guint: the cells up to each get one new guest */
};

/* False only if it was interrupted. */
bool probe_cells(const struct probing *probing, GError **error);

/* Where to cut @cells into a course for each guest, of like length and the same each time. */
GArray *probe_cut_courses(const struct machine *machine, const Cells *cells);
