// SPDX-License-Identifier: GPL-2.0-or-later
/* CPU time on the real clock: the window less the time spent idle. */
#include "collectors/collector.h"
#include "collectors/cpu_time.h"
#include "collectors/instructions.h"
#include "collectors/proc_text.h"

#include "lib/cpuset.h"

#include <math.h>

/* A task's run time is added when it leaves the CPU, so it lags unless that is often. */
#define LEAST_TIMESLICES_PER_SECOND 500

static bool samples_idle(const json_t *context)
{
	return accounting_samples_idle(json_object_get(context, "accounting"));
}

static void capture(const json_t *context, json_t *probes)
{
	if (json_get_bool(context, "shared_clock"))
		return;
	if (json_get_bool(context, "counted")) {
		instructions_capture(probes);
		return;
	}
	if (samples_idle(context))
		capture_files(probes, "ran", "/proc/schedstat");
	capture_files(probes, "idle", "/proc/stat");
}

/*
 * Where short idle periods are only sampled, the scheduler's exact figures bound the result: a CPU
 * was busy while tasks ran on it, and besides at most while it took interrupts.
 */
static double within_bounds(const struct derivation *from, int cpu, double share, double in_irqs)
{
	const char *before, *after;
	double seconds = probe_seconds(from, "ran"), ran;

	if (snapshots(from, "ran", "absent", &before, &after) || schedstat_problem(after) ||
	    !(schedstat_growth(before, after, cpu, SCHEDSTAT_TIMESLICES) >=
	      LEAST_TIMESLICES_PER_SECOND * seconds))
		return share;
	ran = MIN(schedstat_growth(before, after, cpu, SCHEDSTAT_RUN_NS) / 1e9 / seconds, 1);
	return CLAMP(share, ran, ran + in_irqs);
}

static double busy_us(const struct derivation *from, const char *before, const char *after,
		      const Cpuset *cpus)
{
	double seconds = probe_seconds(from, "idle"), shares = 0;

	CPUSET_FOR_EACH(cpu, cpus)
		shares += within_bounds(from, cpu, busy_share(before, after, cpu, seconds),
					irq_share(before, after, cpu, seconds));
	return shares * from->seconds * 1e6;
}

static void derive_real(const struct derivation *from)
{
	const char *before, *after;
	const char *missing = snapshots(from, "idle", "there is no /proc/stat", &before, &after);
	g_autoptr(Cpuset) all = cpuset_parse(json_get_text(from->context, "cpus") ?: "0");
	g_autoptr(Cpuset) target = cpuset_parse(json_get_text(from->context, "target_cpus") ?: "");
	json_t *nodes = json_object_get(from->context, "nodes");
	double total = busy_us(from, before, after, all);

	missing = missing ?:
			    busy_share_problem(after, json_object_get(from->context, "accounting"));
	missing = missing ?:
			    steal_problem(before, after, total / 1e6,
					  json_object_get(from->context, "accounting"));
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
	if (json_get_bool(from->context, "shared_clock"))
		add_rates(from, NAN, MISSING_SHARED_CLOCK, "cpu_us");
	else if (json_get_bool(from->context, "counted"))
		instructions_derive(from);
	else
		derive_real(from);
}

const struct collector cpu_collector = { "cpu", capture, derive, .always = true };
