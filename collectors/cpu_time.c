// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/cpu_time.h"

#include "collectors/collector.h"
#include "collectors/proc_text.h"
#include "lib/linux_version.h"

#include <math.h>

#define TICKS_PER_SECOND 100.0
#define MOST_STEAL_SHARE 0.05
/* These versions of /proc/schedstat differ only in their domain lines. */
#define OLDEST_SCHEDSTAT 15
#define NEWEST_SCHEDSTAT 17
#define SAMPLES_IDLE_SINCE LINUX_VERSION(7, 2)

enum { IDLE_FIELD = 3, IOWAIT_FIELD, IRQ_FIELD, SOFTIRQ_FIELD, STEAL_FIELD };

static double cpu_growth(const char *before, const char *after, int cpu, int field)
{
	g_autofree char *label = g_strdup_printf("cpu%d", cpu);

	return growth(before, after, label, field);
}

const char *schedstat_problem(const char *text)
{
	double version = nth_number(after_label(text, "version"), 0);
	g_autoptr(GArray) cpus = listed_cpus(text);

	if (version >= OLDEST_SCHEDSTAT && version <= NEWEST_SCHEDSTAT && cpus->len)
		return NULL;
	return "/proc/schedstat is not of version 15, 16 or 17";
}

double schedstat_growth(const char *before, const char *after, int cpu, enum schedstat_field field)
{
	return cpu_growth(before, after, cpu, (int)field);
}

json_t *accounting_of(const char *release, bool has_irq_time)
{
	return json_pack("{sb sb}", "samples_idle",
			 linux_version_parse(release) >= SAMPLES_IDLE_SINCE, "irq_time",
			 has_irq_time);
}

bool accounting_samples_idle(const json_t *accounting)
{
	return json_get_bool(accounting, "samples_idle");
}

const char *busy_share_problem(const char *stat, const json_t *accounting)
{
	g_autoptr(GArray) cpus = listed_cpus(stat);
	/* The tick never lands in an interrupt, so only a kernel that times them fills this column.
	 */
	bool has_irq_time = json_get_bool(accounting, "irq_time") ||
			    nth_number(after_label(stat, "cpu"), IRQ_FIELD) > 0;

	if (!cpus->len || isnan(cpu_growth(stat, stat, g_array_index(cpus, int, 0), STEAL_FIELD)))
		return UNKNOWN_FORMAT("/proc/stat");
	if (accounting_samples_idle(accounting) && !has_irq_time)
		return "this kernel counts an idle CPU's interrupts as idle time; it needs "
		       "CONFIG_IRQ_TIME_ACCOUNTING";
	return NULL;
}

/* From idle time, since the columns for work are only sampled at the tick. */
double busy_share(const char *before, const char *after, int cpu, double seconds)
{
	double ticks = cpu_growth(before, after, cpu, IDLE_FIELD) +
		       cpu_growth(before, after, cpu, IOWAIT_FIELD) +
		       cpu_growth(before, after, cpu, STEAL_FIELD);
	double share = 1 - ticks / TICKS_PER_SECOND / seconds;

	/* Rounding to ticks can make an idle CPU look more than idle. */
	return share < 0 ? 0 : share;
}

double irq_share(const char *before, const char *after, int cpu, double seconds)
{
	double ticks = cpu_growth(before, after, cpu, IRQ_FIELD) +
		       cpu_growth(before, after, cpu, SOFTIRQ_FIELD);

	return ticks / TICKS_PER_SECOND / seconds;
}

/* Where idle time is elapsed time, the wait for a host's CPU to wake up is in it and in steal time.
 */
const char *steal_problem(const char *before, const char *after, double busy_seconds,
			  const json_t *accounting)
{
	double stolen = growth(before, after, "cpu", STEAL_FIELD) / TICKS_PER_SECOND;

	return !accounting_samples_idle(accounting) &&
			       stolen > MOST_STEAL_SHARE * busy_seconds + 1 / TICKS_PER_SECOND ?
		       "the host stole so much time that this kernel's idle time cannot be "
		       "trusted" :
		       NULL;
}
