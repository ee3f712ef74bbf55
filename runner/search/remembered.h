/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What each workload did on a baseline. It is kept with the kernel, so that the next patch needs
 * little search. */

#include "model/blocks.h"
#include "model/measurement.h"
#include "model/setup.h"
#include "runner/kernel/kernel.h"

/* What one run of a cell showed. */
struct glimpse {
	char *fault; /* why it failed; or NULL */
	bool has_warning;
	json_t *figures; /* by metric */
	Blocks *blocks;
};

struct glimpse glimpse_of(const struct measurement *measurement);
void glimpse_clear(struct glimpse *glimpse);
typedef struct glimpse Glimpse;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Glimpse, glimpse_clear)

/* @identity is that of the plan. The name is the same on every baseline. */
char *remembered_name(const struct setup *identity, const struct cell_facts *cell);
void remember(const struct kernel *kernel, const char *name, const struct measurement *measurement);
/* False if nothing is remembered. */
bool recall(const struct kernel *kernel, const char *name, struct glimpse *glimpse);

/*
 * A workload runs much the same functions a few commits later. So a guide, another baseline on
 * which all workloads have run, says which are worth trying on this one.
 */
Kernels *guides_for(const struct kernel *kernel);
void make_guide(const struct kernel *kernel);
/* Where the guide has these functions. Both hold struct site. */
GArray *functions_in_guide(const struct kernel *guide, const GArray *functions, bool *lacks_some);
