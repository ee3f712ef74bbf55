/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* When the counters are taken, in microseconds from the workload's first I/O. */
#include "runner/plan/job.h"

struct window {
	gint64 opening, closing;
	gint64 margin; /* by which it keeps inside the workload's measured time */
	gint64 ramp; /* that the workload is to run with */
	bool is_held; /* it is just the workload's measured time, at whose ends that waits */
};

struct window window_for(const struct job *job, const struct machine_spec *machine);
