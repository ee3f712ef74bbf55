/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* From a plan to the identity of its measurements; see model/identity.h. */
#include "model/run.h"
#include "model/setup.h"
#include "runner/machine/machine.h"

/* A set-up that has only the conditions, and the names of cells and variants. Builds nothing. */
struct setup *identify_plan(const struct machine *machine);
/* The same, with only the cells from @first on. */
struct setup *identify_cells(const struct machine *machine, guint first);

/* Refuses to go on with a stored run under other conditions than its own. */
bool check_same_identity(const struct run *run, const struct setup *now, GError **error);
