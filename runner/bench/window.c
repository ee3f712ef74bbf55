// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/window.h"

/* The window keeps this far inside fio's measured time, whose ends are known only roughly. */
#define MARGIN_SHARE 0.05
#define LEAST_MARGIN_US (4 * G_TIME_SPAN_MILLISECOND)
#define MOST_RESERVE_US (400 * G_TIME_SPAN_MILLISECOND)
#define MOST_MARGIN_US G_TIME_SPAN_SECOND
#define RAMP_LEAD_US (3 * G_TIME_SPAN_MILLISECOND)
#define SHARE_IN_RAMP 0.5
#define LEAST_IN_RAMP_US (40 * G_TIME_SPAN_MILLISECOND)
/* The I/Os in flight at its ends are then under 1% of the window's, at a depth of 32 on nvme-tcp.
 */
#define USUAL_IN_RAMP_US (100 * G_TIME_SPAN_MILLISECOND)

/*
 * On a counted CPU every snapshot stalls the I/O in flight, and short runs would show that as
 * latency. So the ramp is lengthened to hold the whole window, and fio's own time has nothing of
 * ours.
 */
static struct window window_in_ramp(const struct job *job, double share)
{
	struct window window = { .margin = LEAST_MARGIN_US, .is_in_ramp = true };
	/* The I/Os in flight blur its ends, so a deep queue needs the longer window. */
	gint64 wanted = job->depth > 1 ? 2 * job->runtime : job->runtime;
	gint64 least = CLAMP(wanted, LEAST_IN_RAMP_US, USUAL_IN_RAMP_US);

	window.opening = MAX(job->ramp, LEAST_MARGIN_US);
	window.closing = window.opening + MAX((gint64)(share * (double)job->runtime), least);
	window.ramp = window.closing + LEAST_MARGIN_US;
	return window;
}

struct window window_for(const struct job *job, const struct machine_spec *machine, bool is_sampled)
{
	gint64 margin = CLAMP((gint64)(MARGIN_SHARE * (double)job->runtime), LEAST_MARGIN_US,
			      MOST_MARGIN_US);
	/* Interrupts can keep the agent from its last snapshots for a long while. */
	gint64 reserve = MIN(job->runtime / 6, MOST_RESERVE_US);
	struct window window = { .margin = margin, .ramp = job->ramp };

	if (machine->counts_instructions)
		return window_in_ramp(job, is_sampled ? 1 : SHARE_IN_RAMP);
	window.opening = job->ramp + margin;
	window.closing = job->ramp + job->runtime - MAX(margin, reserve);
	/* On one CPU a snapshot stalls the I/O in flight. At the end of the ramp, fio does not
	 * count that. */
	if (machine->cpus == 1 && job->ramp > RAMP_LEAD_US)
		window.opening = job->ramp - RAMP_LEAD_US;
	return window;
}
