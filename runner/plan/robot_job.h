/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* An experiment that is a job.yaml of the kernel test robot. */
#include "runner/plan/plan.h"

static inline bool is_robot_job(const char *experiment)
{
	return matches("(?si).*\\.ya?ml", experiment);
}

/* Adds its cells to plan->file, scaled to the machine. */
bool robot_job_add_cells(struct plan *plan, GError **error);
