// SPDX-License-Identifier: GPL-2.0-or-later
/* Context switches and run-queue wait, for the whole system. The perf collector has migrations. */
#include "collectors/collector.h"
#include "collectors/proc_text.h"

/* These versions of /proc/schedstat differ only in their domain lines. */
#define OLDEST_VERSION 15
#define NEWEST_VERSION 17
#define WAIT_NS_FIELD 7

static void capture(const json_t *context, json_t *probes)
{
	capture_files(probes, "schedstat", "/proc/schedstat");
	capture_files(probes, "switches", "/proc/stat");
}

static void derive_wait(const struct derivation *from)
{
	const char *before, *after;
	const char *missing = snapshots(from, "schedstat", "the kernel has no CONFIG_SCHEDSTATS",
					&before, &after);
	double version = nth_number(after_label(after, "version"), 0), wait_ns = 0;
	g_autoptr(GArray) cpus = listed_cpus(after);

	if (!missing && !(version >= OLDEST_VERSION && version <= NEWEST_VERSION && cpus->len))
		missing = "/proc/schedstat is not of version 15, 16 or 17";
	for (guint i = 0; i < cpus->len; i++) {
		g_autofree char *label = g_strdup_printf("cpu%d", g_array_index(cpus, int, i));

		wait_ns += growth(before, after, label, WAIT_NS_FIELD);
	}
	add_rates(from, wait_ns / 1000, missing, "runq_wait_us");
}

static void derive(const struct derivation *from)
{
	const char *before, *after;
	const char *missing = snapshots(from, "switches", "there is no /proc/stat", &before,
					&after);

	add_rates(from, growth(before, after, "ctxt", 0), missing, "sys_ctx");
	derive_wait(from);
}

const struct collector sched_collector = { "sched", capture, derive };
