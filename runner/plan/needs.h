/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What a plan's kinds, settings and hooks take to run. */
#include "runner/plan/plan.h"

DEFINE_LIST(NeedsList, const struct needs)

/* Those of the workload, and of each device and layer that a cell has. */
NeedsList *plan_needs(const struct plan *plan);
/* The names of all modules that the run may load on @machine, less what those depend on. */
Strings *plan_modules(const struct plan *plan, const struct machine_spec *machine);
/* The lines that they and the schedulers want in every kernel's config. */
Strings *plan_kconfig(const struct plan *plan, const struct machine_spec *machine);
/* Those that the experiment itself names, in its hooks and commands. */
Strings *plan_own_programs(const struct plan *plan);
/* All the programs that a machine lacks, and how to get them; NULL if it has all. */
char *needs_lacking(const NeedsList *all, bool (*has_program)(const char *name, void *data),
		    void *data);

/* All that are run for one cell, but for the collectors'. */
Strings *cell_programs(const struct plan *plan, const struct cell *cell);

/* Takes out the microbenchmarks that a search could not try for want of a program, with a note. */
void plan_drop_untriable(struct plan *plan, bool (*has_program)(const char *name, void *data),
			 void *data);

/* Those that its device, its layers and its scheduler load, less what they depend on. */
Strings *cell_modules(const struct plan *plan, const struct cell *cell);

/* All but the microbenchmarks of a search. */
Cells *plan_firm_cells(const struct plan *plan);

/* Whether anything that the plan runs or sets might use tracefs. */
bool plan_may_trace(const struct plan *plan);

/* Leaves out the microbenchmarks on a drive that this QEMU cannot count.  */
void plan_drop_counted_drives(struct plan *plan, const char *reason);
