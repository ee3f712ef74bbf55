// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/instructions.h"

#include "collectors/proc_text.h"

#include <math.h>

#define NO_IDLE_ACCOUNTING "the kernel does not account idle time; it needs CONFIG_NO_HZ_IDLE"

/* /proc/stat counts in hundredths of a second, which is too coarse. */
void instructions_capture(json_t *probes)
{
	capture_files(probes, "idle", "/proc/timer_list");
}

static double timer_list_field(const char *text, const char *name)
{
	g_autofree char *pattern = g_strdup_printf("\\.%s *: *(\\d+)", name);
	g_autofree char *number = first_match(pattern, text);

	return nth_number(number, 0);
}

static double timer_list_idle_ns(const char *text)
{
	return timer_list_field(text, "idle_sleeptime") +
	       timer_list_field(text, "iowait_sleeptime");
}

/* Gives the idle time in the window, or returns why it cannot. */
static const char *idle_from_timer_list(const char *before, const char *after, double *idle_ns)
{
	*idle_ns = timer_list_idle_ns(after) - timer_list_idle_ns(before);
	/* A kernel that never accounts idle time shows 0, and waits would pass for instructions. */
	if (!(timer_list_idle_ns(after) > 0))
		return NO_IDLE_ACCOUNTING;
	return NULL;
}

/*
 * From Linux 7.2 on, timer_list tells only when the CPU last became idle. Its idle_calls will not
 * do, since they leave out the short sleeps in which the tick goes on.
 */
static const char *check_never_idle(const char *before, const char *after)
{
	double entered = timer_list_field(after, "idle_entrytime");

	if (isnan(entered))
		return UNKNOWN_FORMAT("/proc/timer_list");
	if (entered == 0)
		return NO_IDLE_ACCOUNTING;
	if (entered != timer_list_field(before, "idle_entrytime"))
		return "the CPU was idle at times, which this kernel does not measure exactly";
	return NULL;
}

void instructions_derive(const struct derivation *from)
{
	const char *before, *after;
	const char *missing = snapshots(from, "idle", "there is no /proc/timer_list", &before,
					&after);
	double idle_ns = 0, busy_ns;

	if (!missing && !isnan(timer_list_idle_ns(after)))
		missing = idle_from_timer_list(before, after, &idle_ns);
	else if (!missing)
		missing = check_never_idle(before, after);
	busy_ns = from->seconds * 1e9 - idle_ns;
	measurement_add(from->measurement, "insns_per_io", missing ? NAN : busy_ns / from->ios,
			missing);
	add_rates(from, busy_ns / 1000, missing, "cpu_us");
}
