/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/cpuset.h"
#include "model/measurement.h"

/*
 * The CPUs on which the busy threads with @pattern in their names were seen; empty if none ran.
 * A kworker's name ends in the workqueue that it served last.
 */
Cpuset *threads_busy_cpus(const struct measurement *measurement, const char *pattern);
/* How long they all ran. */
double threads_run_ns(const struct measurement *measurement, const char *pattern);

/* The pattern for the threads of all workqueues. */
#define ALL_WORKERS "kworker"
