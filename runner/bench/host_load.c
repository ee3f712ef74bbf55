// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/host_load.h"

#include "collectors/proc_text.h"
#include "lib/file.h"

#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

/* Of the "cpu" line of /proc/stat. Niced work gives way to a guest, and is left out. */
enum { USER = 0, SYSTEM = 2, STEAL = 7 };
#define LEAST_SECONDS 2

static double cpu_seconds(int who)
{
	struct rusage usage;

	getrusage(who, &usage);
	return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
	       (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

struct host_load host_load_now(void)
{
	g_autofree char *stat = read_file_or_null("/proc/stat");
	const char *all = after_label(stat ?: "", "cpu");
	double ticks = nth_number(all, USER) + nth_number(all, SYSTEM) + nth_number(all, STEAL);

	return (struct host_load){ (double)g_get_monotonic_time() / 1e6,
				   ticks / (double)sysconf(_SC_CLK_TCK),
				   cpu_seconds(RUSAGE_SELF) + cpu_seconds(RUSAGE_CHILDREN) };
}

double host_load_of_others(struct host_load start, struct host_load end)
{
	double seconds = end.time - start.time;

	return seconds < LEAST_SECONDS ?
		       NAN :
		       (end.busy - start.busy - (end.ours - start.ours)) / seconds;
}
