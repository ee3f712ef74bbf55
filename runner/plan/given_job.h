/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/plan.h"

/*
 * Reads the job file, if there is one, into the plan. One that --set names beats all that a shipped
 * or chosen experiment says of the workload, so that is taken out of plan->file.
 */
bool given_job_load(struct plan *plan, GError **error);
