/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/bench/rig.h"

#define WORKER_THREAD "nvme_tcp_wq"

/* The collectors that a plan runs, as collectors_choose() gives them. */
json_t *plan_collectors(const struct plan *plan);
json_t *plan_user_metrics(const struct plan *plan);

/* All that collectors are told of a measurement. */
json_t *make_context(const struct rig *rig, const struct cell *cell,
		     const struct placement *placement);
