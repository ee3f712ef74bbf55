// SPDX-License-Identifier: GPL-2.0-or-later
/* What patchbench-micro printed: its operations, their time, and what reached the disks. */
#include "collectors/micro.h"
#include "lib/process.h"

static json_t *result_of(const struct measurement *measurement)
{
	return json_loads(evidence_text(measurement, MICRO_COLLECTOR, "json") ?: "", 0, NULL);
}

void micro_take_window(struct derivation *from)
{
	g_autoptr(json_t) result = result_of(from->measurement);

	from->ios = json_get_figure(result, "operations");
	from->seconds = json_get_figure(result, "elapsed_ns") / 1e9;
	if (!(from->ios > 0 && from->seconds > 0))
		from->no_window = "the microbenchmark gave no result";
}

static void derive(const struct derivation *from)
{
	g_autoptr(json_t) result = result_of(from->measurement);

	measurement_add(from->measurement, "ops_per_s", from->ios / from->seconds, from->no_window);
	for (const char *const *count = ARGV("requests", "bytes", "flushes"); *count; count++) {
		g_autofree char *metric = g_strdup_printf("disk_%s_per_io", *count);

		if (json_object_get(result, *count))
			measurement_add(from->measurement, metric,
					json_get_figure(result, *count) / from->ios,
					from->no_window);
	}
}

const struct collector micro_collector = { MICRO_COLLECTOR, NULL, derive, .only_by_name = true };
