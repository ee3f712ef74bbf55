// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/metric.h"

#include "lib/process.h"
#include "lib/text.h"
#include "model/tally.h"

/* As a percentile: the digits of the name give it, with a point after the second. */
#define FROM_NAME (-1)

/* A * stands for a CPU's number, an event's name and the like; it goes into the heading. */
static const struct definition {
	const char *name, *heading, *unit;
	enum better_way better;
	bool per_direction;
	double percentile;
} definitions[] = {
	{ "iops", "IOPS", "1/s", BETTER_HIGHER, true },
	{ "bw_bytes_per_s", "bandwidth", "B/s", BETTER_HIGHER, true },
	{ "lat_mean_us", "avg lat", "us", BETTER_LOWER, true },
	{ "clat_p50_us", "50% clat", "us", BETTER_LOWER, true, 50 },
	{ "clat_p99_us", "99% clat", "us", BETTER_LOWER, true, 99 },
	{ "clat_p9999_us", "99.99% clat", "us", BETTER_LOWER, true, 99.99 },
	{ "clat_p*_us", "*% clat", "us", BETTER_LOWER, true, FROM_NAME },
	{ "lat_p*_us", "*% lat", "us", BETTER_LOWER, true, FROM_NAME },
	{ "slat_p*_us", "*% slat", "us", BETTER_LOWER, true, FROM_NAME },
	{ "clat_mean_us", "avg clat", "us", BETTER_LOWER, true },
	{ "slat_mean_us", "avg slat", "us", BETTER_LOWER, true },
	{ "lat_max_us", "max lat", "us", BETTER_LOWER, true },
	{ "clat_max_us", "max clat", "us", BETTER_LOWER, true },
	{ "slat_max_us", "max slat", "us", BETTER_LOWER, true },
	{ "lat_stddev_us", "stddev lat", "us", BETTER_LOWER, true },
	{ "clat_stddev_us", "stddev clat", "us", BETTER_LOWER, true },
	{ "slat_stddev_us", "stddev slat", "us", BETTER_LOWER, true },
	{ "sync_lat_mean_us", "avg sync lat", "us", BETTER_LOWER },
	{ "elapsed_s", "elapsed", "s", BETTER_LOWER },
	{ "ops_per_s", "ops/s", "1/s", BETTER_HIGHER },
	{ "wait_us_per_io", "waiting/IO", "us", BETTER_LOWER },
	{ "disk_requests_per_io", "disk requests/IO", "", BETTER_LOWER },
	{ "disk_bytes_per_io", "disk bytes/IO", "", BETTER_LOWER },
	{ "disk_flushes_per_io", "disk flushes/IO", "", BETTER_LOWER },
	{ METRIC_RATE_STEP, "rounding of rates", "%" },
	{ "ios", "I/Os", "", BETTER_NEITHER, true },
	{ "job_min_iops", "slowest job", "1/s", BETTER_HIGHER },
	{ "job_max_iops", "fastest job", "1/s", BETTER_HIGHER },
	{ "subsystem*_iops", "subsys * IOPS", "1/s", BETTER_HIGHER },
	{ "fio_ctx", "ctx switches", "", BETTER_NEITHER },
	{ "fio_ctx_per_io", "ctx switches/IO", "", BETTER_LOWER },
	{ "insns_per_io", "instructions/IO", "", BETTER_LOWER },
	{ "kernel_insns_per_io", "kernel insns/IO", "", BETTER_LOWER },
	{ WHOLE_INSNS_METRIC, "kernel insns", "", BETTER_LOWER },
	{ "spin_insns_per_io", "spinning insns/IO", "" },
	{ "locked_ops_per_io", "locked ops/IO", "", BETTER_LOWER },
	{ "line_moves_per_io", "line moves/IO", "", BETTER_LOWER },
	{ "far_line_moves_per_io", "far moves/IO", "", BETTER_LOWER },
	{ CHANGED_MOVES_METRIC, "moves in patch/IO", "", BETTER_LOWER },
	{ ADDED_MOVES_METRIC, "added moves/IO", "" },
	{ "ipis_per_io", "IPIs/IO", "", BETTER_LOWER },
	{ "mmio_per_io", "MMIO/IO", "", BETTER_LOWER },
	{ "initiator_insns_per_io", "initiator insns/IO", "", BETTER_LOWER },
	{ "target_insns_per_io", "target insns/IO", "", BETTER_LOWER },
	{ "cpu*_kernel_insns_per_io", "CPU * insns/IO", "" },
	{ DOORBELLS_METRIC, "doorbells/IO", "", BETTER_LOWER },
	{ "polled_completions_per_io", "polled/IO", "" },
	{ "ring_lines_per_io", "ring lines/IO", "", BETTER_LOWER },
	{ "far_ring_lines_per_io", "CPU far ring/IO", "", BETTER_LOWER },
	{ "drive_far_lines_per_io", "drive far ring/IO", "", BETTER_LOWER },
	{ "far_memory_lines_per_io", "far memory/IO", "", BETTER_LOWER },
	{ "sys_ctx_per_io", "system ctx/IO", "", BETTER_LOWER },
	{ "sys_ctx_per_s", "system ctx/s", "1/s" },
	{ "migrations_per_io", "migrations/IO", "", BETTER_LOWER },
	{ "migrations_per_s", "migrations/s", "1/s" },
	{ "runq_wait_us_per_io", "runq wait/IO", "us", BETTER_LOWER },
	{ "runq_wait_us_per_s", "runq wait/s", "us" },
	{ "cpu_us_per_io", "CPU/IO", "us", BETTER_LOWER },
	{ "cpu_us_per_s", "CPU/s", "us" },
	{ "host_cpu_us_per_io", "host CPU/IO", "us", BETTER_LOWER },
	{ "host_cpu_us_per_s", "host CPU/s", "us" },
	{ "target_cpu_us_per_io", "target CPU/IO", "us", BETTER_LOWER },
	{ "target_cpu_us_per_s", "target CPU/s", "us" },
	{ "target_ctx_per_io", "target ctx/IO", "", BETTER_LOWER },
	{ "target_ctx_per_s", "target ctx/s", "1/s" },
	{ "target_irqs_per_io", "target irqs/IO", "", BETTER_LOWER },
	{ "target_irqs_per_s", "target irqs/s", "1/s" },
	{ "target_softirqs_per_io", "target softirqs/IO", "" },
	{ "target_softirqs_per_s", "target softirqs/s", "1/s" },
	{ "cpu*_us_per_io", "CPU */IO", "us" },
	{ "cpu*_us_per_s", "CPU */s", "us" },
	{ "node*_cpu_us_per_io", "node * CPU/IO", "us" },
	{ "node*_cpu_us_per_s", "node * CPU/s", "us" },
	{ "thread.*_cpu_pct", "* CPU", "%" },
	{ "thread.*_wait_pct", "* wait", "%" },
	{ "thread.*_us_per_io", "* CPU/IO", "us" },
	{ "thread.*_us_per_s", "* CPU/s", "us" },
	{ "irqs_per_io", "interrupts/IO", "", BETTER_LOWER },
	{ "irqs_per_s", "interrupts/s", "1/s" },
	{ "device_irqs_per_io", "device irqs/IO", "", BETTER_LOWER },
	{ "device_irqs_per_s", "device irqs/s", "1/s" },
	{ "ios_per_irq", "IOs/interrupt", "", BETTER_HIGHER },
	{ "softirqs_per_io", "softirqs/IO", "" },
	{ "softirqs_per_s", "softirqs/s", "1/s" },
	{ "cpu*_irqs_per_io", "CPU * irqs/IO", "" },
	{ "cpu*_irqs_per_s", "CPU * irqs/s", "1/s" },
	{ "cpu*_softirqs_per_io", "CPU * softirqs/IO", "" },
	{ "cpu*_softirqs_per_s", "CPU * softirqs/s", "1/s" },
	{ "cpu*_net_rx_per_io", "CPU * NET_RX/IO", "" },
	{ "cpu*_net_rx_per_s", "CPU * NET_RX/s", "1/s" },
	{ "numa_*_per_io", "NUMA */IO", "" },
	{ "numa_*_per_s", "NUMA */s", "1/s" },
	{ "profile_us_per_io", "profiled CPU/IO", "us", BETTER_LOWER },
	{ "profile_us_per_s", "profiled CPU/s", "us" },
	{ "kernel_log_lines", "kernel log lines", "" },
	{ "load_loops_per_s", "load loops/s", "1/s", BETTER_HIGHER },
	{ "perf.cycles_per_io", "cycles/IO", "", BETTER_LOWER },
	{ "perf.instructions_per_io", "perf insns/IO", "", BETTER_LOWER },
	{ "perf.*_per_io", "*/IO", "" },
	{ "perf.*_per_s", "*/s", "1/s" },
	{ "perf.*", "perf.*", "" },
	{ "user.ops_per_s", "user.ops_per_s", "1/s", BETTER_HIGHER },
	{ "user.*_ops_per_s", "user.*_ops_per_s", "1/s", BETTER_HIGHER },
	{ "user.*", "user.*", "" },
};

static const struct direction {
	const char *prefix, *heading, *count_metric;
} directions[] = {
	{ "", "", "ios" },
	{ "read_", "read ", "read_ios" },
	{ "write_", "write ", "write_ios" },
	{ "trim_", "trim ", "trim_ios" },
};

/* "99.9" for 999. NULL for what is no percentile, or could be misread, as 100 for 10.0. */
static char *percentile_in(const char *digits)
{
	if (!matches("[1-9]\\d?|\\d\\d\\d{0,3}[1-9]", digits))
		return NULL;
	return strlen(digits) > 2 ? g_strdup_printf("%.2s.%s", digits, digits + 2) :
				    g_strdup(digits);
}

/* The definition's heading for @name, or NULL if it does not define that name. */
static char *heading_for(const struct definition *definition, const char *name)
{
	const char *star = strchr(definition->name, '*');
	g_autofree char *part = NULL;
	g_auto(GStrv) around = NULL;
	size_t before, after;

	if (!star)
		return streq(definition->name, name) ? g_strdup(definition->heading) : NULL;
	before = star - definition->name;
	after = strlen(star + 1);
	if (strlen(name) <= before + after || strncmp(name, definition->name, before) != 0 ||
	    !g_str_has_suffix(name, star + 1))
		return NULL;
	part = g_strndup(name + before, strlen(name) - before - after);
	/* Straight after a word, as in cpu3, the star is a number. */
	if (g_ascii_isalpha(star[-1]) && part[strspn(part, G_CSET_DIGITS)])
		return NULL;
	if (definition->percentile == FROM_NAME) {
		g_autofree char *digits = g_steal_pointer(&part);

		part = percentile_in(digits);
	}
	if (!part)
		return NULL;
	around = g_strsplit(definition->heading, "*", 2);
	return g_strjoinv(part, around);
}

struct metric metric_describe(const char *name)
{
	const struct direction *direction = &directions[0];
	struct metric metric = { .unit = "" };

	for (size_t i = 1; i < G_N_ELEMENTS(directions); i++)
		if (g_str_has_prefix(name, directions[i].prefix))
			direction = &directions[i];
	for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++) {
		const struct definition *definition = &definitions[i];
		g_autofree char *heading = heading_for(definition,
						       name + strlen(direction->prefix));

		if (!heading || (*direction->prefix && !definition->per_direction))
			continue;
		metric = (struct metric){ .unit = definition->unit,
					  .better = definition->better,
					  .percentile = definition->percentile,
					  .count_metric = direction->count_metric,
					  .one_direction = *direction->prefix,
					  .of_io = definition->per_direction,
					  .known = true };
		if (definition->percentile == FROM_NAME)
			metric.percentile = g_ascii_strtod(heading, NULL);
		g_snprintf(metric.heading, sizeof(metric.heading), "%s%s", direction->heading,
			   heading);
		return metric;
	}
	g_strlcpy(metric.heading, name, sizeof(metric.heading));
	return metric;
}

const char *metric_without_direction(const char *name)
{
	for (size_t i = 1; name && i < G_N_ELEMENTS(directions); i++)
		if (g_str_has_prefix(name, directions[i].prefix) &&
		    metric_describe(name).one_direction)
			return name + strlen(directions[i].prefix);
	return name;
}

bool metric_is_of_time(const char *name)
{
	return matches("1/s|B/s|us|s", metric_describe(name).unit);
}

bool metric_is_of_some_cells(const char *name)
{
	return g_strv_contains(ARGV("line_moves_per_io", "far_line_moves_per_io",
				    CHANGED_MOVES_METRIC, "ipis_per_io", DOORBELLS_METRIC),
			       name);
}

bool metric_check_name(const char *name, GError **error)
{
	g_autoptr(Strings) known = strings_new();
	g_autofree char *advice = NULL;

	if (metric_describe(name).known)
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++)
		strings_add(known, "%s", definitions[i].name);
	advice = suggest_name(name, strings_vector(known));
	return fail_input(error, "unknown metric '%s'; %s", name, advice);
}

struct metric metric_describe_on(const char *name, bool is_counted)
{
	struct metric about = metric_describe(name);
	g_autofree char *heading = g_strconcat("counted ", about.heading, NULL);

	if (is_counted && about.better == BETTER_HIGHER && g_str_has_suffix(about.unit, "/s"))
		g_strlcpy(about.heading, heading, sizeof(about.heading));
	return about;
}
