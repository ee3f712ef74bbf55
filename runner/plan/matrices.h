/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Which matrices an experiment has on a machine, and what --set does to them. */
#include "runner/plan/matrix.h"

/* Their sections. Adds the axes of @overrides to them in @experiment, which has none yet. */
Strings *matrices_in_force(Ini *experiment, const Ini *overrides,
			   const struct machine_spec *machine);
