/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * The cells that one boot goes through. A counted microbenchmark is short enough to feel what
 * those before it have left in the heap, so all sides of a round take the same way to it.
 */

#include "runner/bench/bench.h"

struct course {
	Cells *cells;
	Cells *wanted; /* among them, and the last is; the others only prepare the way */
};

bool cell_feels_earlier_ones(const struct cell *cell);
/* Those that some variant still needs. */
Cells *course_open_cells(const struct bench *bench, const struct machine_spec *machine);
struct course course_of_boot(const struct bench *bench, const struct variant *variant, int round,
			     const struct machine_spec *machine);

void course_clear(struct course *course);
typedef struct course Course;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Course, course_clear)
