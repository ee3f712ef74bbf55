/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "db/db.h"

/* For plots_describe(): fio's histograms, pooled over the rounds. Evidence that is not in @db is in
 * @run. */
json_t *pool_latencies(struct run *run, struct db *db, GError **error);
/* Adds the samples of collectors/latency.h that the run's table or gate names. */
void latency_add_named(struct measurement *measurement, const struct run *run);
/* The same for a stored run, and for @metrics too. Without @db, the run has its evidence. */
bool derive_latencies(struct run *run, struct db *db, const char *const *metrics, GError **error);
