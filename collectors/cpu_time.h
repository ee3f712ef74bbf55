/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What /proc/stat and /proc/schedstat say of a CPU's time, which depends on the version of Linux.
 */
#include "lib/json.h"

enum schedstat_field { SCHEDSTAT_RUN_NS = 6, SCHEDSTAT_WAIT_NS, SCHEDSTAT_TIMESLICES };

/* Why @text cannot be read as /proc/schedstat, or NULL. */
const char *schedstat_problem(const char *text);
double schedstat_growth(const char *before, const char *after, int cpu, enum schedstat_field field);

/* How a kernel accounts time, for a context. @has_irq_time: it is known to time interrupts. */
json_t *accounting_of(const char *release, bool has_irq_time);
/* Whether it measures only long idle periods, and samples the others at the tick. */
bool accounting_samples_idle(const json_t *accounting);

/* Why busy_share() would be wrong with this /proc/stat, or NULL. */
const char *busy_share_problem(const char *stat, const json_t *accounting);
/* The share of @seconds in which a CPU was not idle, from two snapshots of /proc/stat. */
double busy_share(const char *before, const char *after, int cpu, double seconds);
/* The share that it spent in interrupts and softirqs, where the kernel times those. */
double irq_share(const char *before, const char *after, int cpu, double seconds);

/* NULL unless steal time may have been taken off twice. */
const char *steal_problem(const char *before, const char *after, double busy_seconds,
			  const json_t *accounting);
