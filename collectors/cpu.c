// SPDX-License-Identifier: GPL-2.0-or-later
/* CPU time: the window less the time spent idle. On the counted clock a nanosecond is an
 * instruction. */
#include "collectors/collector.h"
#include "collectors/proc_text.h"

#include "lib/cpuset.h"

#include <math.h>

static void capture(const json_t *context, json_t *probes)
{
	/* /proc/stat counts in hundredths of a second, too coarse for the counted clock. */
	capture_files(probes, "idle",
		      json_get_bool(context, "counted") ? "/proc/timer_list" : "/proc/stat");
}

static double timer_list_idle_ns(const char *text)
{
	g_autofree char *idle = first_match("\\.idle_sleeptime *: *(\\d+)", text);
	g_autofree char *iowait = first_match("\\.iowait_sleeptime *: *(\\d+)", text);

	return nth_number(idle, 0) + nth_number(iowait, 0);
}

static void derive_counted(const struct derivation *from)
{
	const char *before, *after;
	const char *missing = snapshots(from, "idle", "there is no /proc/timer_list", &before,
					&after);
	double busy_ns = from->seconds * 1e9 -
			 (timer_list_idle_ns(after) - timer_list_idle_ns(before));

	/* A kernel that never accounts idle time shows 0, and waits would pass for instructions. */
	if (!missing && !(timer_list_idle_ns(after) > 0))
		missing = "the kernel does not account idle time; it needs CONFIG_NO_HZ_IDLE";
	measurement_add(from->measurement, "insns_per_io", missing ? NAN : busy_ns / from->ios,
			missing);
	add_rates(from, busy_ns / 1000, missing, "cpu_us");
}

static double busy_us(const struct derivation *from, const char *before, const char *after,
		      const Cpuset *cpus)
{
	double sum = 0;

	CPUSET_FOR_EACH(cpu, cpus)
		sum += busy_share(before, after, cpu, probe_seconds(from, "idle")) * from->seconds *
		       1e6;
	return sum;
}

static void derive_real(const struct derivation *from)
{
	const char *before, *after;
	const char *missing = snapshots(from, "idle", "there is no /proc/stat", &before, &after);
	g_autoptr(Cpuset) all = cpuset_parse(json_get_text(from->context, "cpus") ?: "0");
	g_autoptr(Cpuset) target = cpuset_parse(json_get_text(from->context, "target_cpus") ?: "");
	json_t *nodes = json_object_get(from->context, "nodes");
	double total = busy_us(from, before, after, all);

	add_rates(from, total, missing, "cpu_us");
	if (json_get_text(from->context, "target"))
		add_rates(from, total, missing, "host_cpu_us");
	if (target) {
		const char *shared = json_get_bool(from->context, "target_is_shared") ?
					     "the target shares its CPUs with fio or the load" :
					     NULL;
		double apart = busy_us(from, before, after, target);

		add_rates(from, total - apart, missing ?: shared, "host_cpu_us");
		add_rates(from, apart, missing ?: shared, "target_cpu_us");
	}
	CPUSET_FOR_EACH(cpu, all) {
		g_autoptr(Cpuset) one = cpuset_of(cpu);

		add_rates(from, busy_us(from, before, after, one), missing, "cpu%d_us", cpu);
	}
	JSON_FOR_EACH_KEY(node, nodes) {
		g_autoptr(Cpuset) cpus = cpuset_parse(json_get_text(nodes, node));

		if (cpus)
			add_rates(from, busy_us(from, before, after, cpus), missing,
				  "node%s_cpu_us", node);
	}
}

static void derive(const struct derivation *from)
{
	if (json_get_bool(from->context, "counted"))
		derive_counted(from);
	else
		derive_real(from);
}

const struct collector cpu_collector = { "cpu", capture, derive, .always = true };
