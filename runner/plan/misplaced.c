// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/misplaced.h"

#include "lib/settings.h"
#include "runner/plan/stack_spec.h"

/* In the others, any key can stand. */
#define SECTIONS_WITH_KEYS \
	"experiment|device|fio|workload|counters|placement( .*)?|gate|hooks|machine|kernel " \
	"log|layer .*"

/* The keys that people reach for. Those of devices and layers come from their kinds. */
static const struct home {
	const char *section, *keys;
} homes[] = {
	{ "experiment", "title|machine|rounds|max_rounds|layout" },
	{ "device", "stack|io_queues|write_queues|poll_queues|queue_size|queue_limits|subsystems|"
		    "count|latency" },
	{ "fio", "rw|pattern|bs|qd|iodepth|batch|jobs|numjobs|engine|ioengine|direct|hipri|runtime|"
		 "ramp_time|rwmixread|job" },
	{ "workload", "command" },
	{ "counters", "collect|perf_events" },
	{ "placement", "fio|irq|rfs|load" },
	{ "gate", "threshold(\\..+)?|absolute\\..+" },
	{ "hooks", "before|after" },
	{ "queue",
	  "scheduler|nomerges|iostats|nr_requests|rq_affinity|read_ahead_kb|wbt_lat_usec" },
	{ "machine", "cpus|nodes|memory|clock|accel|cpu_model|boot_timeout|parallel" },
	{ "kernel log", "allow" },
};

static char *home_of(const struct kinds *kinds, const struct ini_entry *entry)
{
	for (size_t i = 0; i < G_N_ELEMENTS(homes); i++)
		if (matches(homes[i].keys, entry->key))
			return g_strdup(homes[i].section);
	FOR_EACH_KIND(device_kind, kind, kinds->devices)
		if (setting_find(kind->own_keys.settings, entry->key))
			return g_strdup("device");
	if (g_str_has_prefix(entry->section, LAYER_SECTION_PREFIX))
		return NULL;
	FOR_EACH_KIND(layer_kind, kind, kinds->layers)
		if (setting_find(kind->own_keys.settings, entry->key))
			return g_strconcat(LAYER_SECTION_PREFIX, kind->name, NULL);
	return NULL;
}

void hint_at_right_section(const struct plan *plan, GError *error)
{
	if (!error_is(error, PB_ERROR_UNKNOWN_KEY))
		return;
	FOR_EACH(struct ini_entry, entry, plan->settings) {
		g_autofree char *blame = g_strconcat(entry->origin, ": ", NULL);
		g_autofree char *home = NULL;

		if (!entry->key || !g_str_has_prefix(error->message, blame) ||
		    !matches(SECTIONS_WITH_KEYS, entry->section))
			continue;
		home = home_of(plan->kinds, entry);
		if (!home || g_str_has_prefix(entry->section, home))
			return;
		g_free(error->message);
		error->message = g_strdup_printf(
			"%sunknown key '%s' in [%s]; it belongs in [%s]%s", blame, entry->key,
			entry->section, home, streq(home, "machine") ? " of a machine file" : "");
		return;
	}
}
