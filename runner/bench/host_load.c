// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/host_load.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include "collectors/proc_text.h"
#include "lib/file.h"

/* Of a CPU's line in /proc/stat. Niced work gives way to a guest that is not niced itself. */
enum { USER = 0, NICE = 1, SYSTEM = 2, STEAL = 7 };

#define LEAST_BUSY_CPUS 0.25
/* /proc/stat counts in ticks, and may be off by a few. */
#define SLACK_SECONDS 0.05

static double busy_seconds(void)
{
	g_autofree char *stat = read_file_or_null("/proc/stat");
	bool is_niced = getpriority(PRIO_PROCESS, 0) > 0;
	double ticks = 0;
	cpu_set_t allowed;

	if (!stat || sched_getaffinity(0, sizeof(allowed), &allowed))
		return 0;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		g_autofree char *label = CPU_ISSET(cpu, &allowed) ? g_strdup_printf("cpu%d", cpu) :
								    NULL;
		const char *line = label ? after_label(stat, label) : NULL;

		if (line)
			ticks += nth_number(line, USER) + nth_number(line, SYSTEM) +
				 nth_number(line, STEAL) + (is_niced ? nth_number(line, NICE) : 0);
	}
	return ticks / (double)sysconf(_SC_CLK_TCK);
}

struct host_load host_load_now(const struct boot *boot)
{
	struct timespec own;

	if (!boot->spec->feels_host_load)
		return (struct host_load){ 0 };
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
	return (struct host_load){ (double)g_get_monotonic_time() / 1e6, busy_seconds(),
				   (double)own.tv_sec + (double)own.tv_nsec / 1e9 +
					   boot->machine->ops->host_seconds(boot) };
}

bool host_load_disturbs(const struct boot *boot, struct host_load start)
{
	struct host_load end = host_load_now(boot);
	double others = (end.busy - start.busy - (end.ours - start.ours) - SLACK_SECONDS) /
			(end.time - start.time);

	return boot->spec->feels_host_load && others > LEAST_BUSY_CPUS &&
	       g_get_num_processors() - others < boot->spec->cpus;
}
