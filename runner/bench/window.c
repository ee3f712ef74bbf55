// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/window.h"

/* The window keeps this far inside fio's measured time, whose ends are known only roughly. */
#define MARGIN_SHARE 0.05
#define LEAST_MARGIN_US (4 * G_TIME_SPAN_MILLISECOND)
#define MOST_RESERVE_US (400 * G_TIME_SPAN_MILLISECOND)
#define MOST_MARGIN_US G_TIME_SPAN_SECOND
#define RAMP_LEAD_US (3 * G_TIME_SPAN_MILLISECOND)

struct window window_for(const struct job *job, const struct machine_spec *machine)
{
	gint64 margin = CLAMP((gint64)(MARGIN_SHARE * (double)job->runtime), LEAST_MARGIN_US,
			      MOST_MARGIN_US);
	/* Interrupts can keep the agent from its last snapshots for a long while. */
	gint64 reserve = MIN(job->runtime / 6, MOST_RESERVE_US);
	struct window window = { .margin = margin, .ramp = job->ramp };

	/* On a counted CPU a snapshot stalls all else, so the workload stops for it. */
	if (machine->counts_instructions && job->kind->count_workers) {
		window.ramp = window.opening = MAX(job->ramp, LEAST_MARGIN_US);
		window.is_held = true;
		return window;
	}
	window.opening = job->ramp + margin;
	window.closing = job->ramp + job->runtime - MAX(margin, reserve);
	/* On one CPU a snapshot stalls the I/O in flight. At the end of the ramp, fio does not
	 * count that. */
	if (machine->cpus == 1 && !machine->counts_instructions && job->ramp > RAMP_LEAD_US)
		window.opening = job->ramp - RAMP_LEAD_US;
	return window;
}
