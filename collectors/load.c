// SPDX-License-Identifier: GPL-2.0-or-later
/* A placement's background load, one spinner per CPU, and how much work it got done. */
#include "collectors/collector.h"
#include "collectors/proc_text.h"

#include "lib/process.h"

static char *probe_name(const json_t *cpu)
{
	return g_strdup_printf("load%d", (int)json_integer_value(cpu));
}

static void capture(const json_t *context, json_t *probes)
{
	JSON_FOR_EACH(cpu, json_object_get(context, "load_cpus")) {
		g_autofree char *name = probe_name(cpu);
		json_t *probe = capture_program(probes, name, ARGV("/proc/self/exe", "load"));

		json_object_update_new(probe, json_pack("{s[O] ss ss}", "cpus", cpu, "open",
							"open\n", "close", "close\n"));
	}
}

static void derive(const struct derivation *from)
{
	const json_t *cpus = json_object_get(from->context, "load_cpus");
	const char *missing = NULL;
	double loops = 0;

	JSON_FOR_EACH(cpu, cpus) {
		g_autofree char *name = probe_name(cpu);

		missing = missing ?: probe_problem(from, name);
		loops += nth_number(evidence_text(from->measurement, name, "output"), 0);
	}
	if (json_array_size(cpus))
		measurement_add(from->measurement, "load_loops_per_s", loops, missing);
}

const struct collector load_collector = { "load", capture, derive, .always = true };
