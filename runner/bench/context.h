/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/bench/rig.h"

/* The collectors that a plan runs, as collectors_choose() gives them. */
json_t *plan_collectors(const struct plan *plan, const struct workload_kind *workload);
Strings *plan_user_metrics(const struct plan *plan);

/* All that collectors are told of a measurement. */
json_t *make_context(const struct rig *rig, const struct cell *cell,
		     const struct placement *placement);
