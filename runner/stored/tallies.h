/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "db/db.h"
#include "model/tally.h"

/* Those of all valid measurements that have one, from the evidence. They point into @run. */
Tallies *load_tallies(struct run *run, struct db *db, GError **error);
/* Gives a measurement on several CPUs its samples of the moves that the variants are behind. */
void tally_add_changed_moves(struct measurement *measurement, const struct run *run);
