// SPDX-License-Identifier: GPL-2.0-or-later
/* The parsers of /proc and /sys, on what each version of Linux really printed: tests/captures. */
#include "tests/unit/unit.h"

#include "collectors/collector.h"
#include "collectors/environment.h"
#include "collectors/proc_text.h"
#include "lib/file.h"
#include "lib/linux_version.h"
#include "model/paths.h"
#include "runner/plan/sysfs_topology.h"

static struct measurement *captured(const char *version, const char *name)
{
	g_autofree char *path = g_strdup_printf("%s/tests/captures/%s-%s.json", shipped_dir(),
						version, name);
	g_autoptr(json_t) evidence = json_load_file(path, 0, NULL);
	struct measurement *measurement = measurement_new("m", "v", "c", 1, true);

	g_assert_nonnull(evidence);
	json_object_update(measurement->evidence, evidence);
	return measurement;
}

static void assert_near(double value, double expected, double percent)
{
	g_assert_cmpfloat_with_epsilon(value, expected, expected * percent / 100);
}

static const char *observed(const struct measurement *measurement, const char *subject)
{
	FOR_EACH(struct observation, observation, measurement->observations)
		if (streq(observation->subject, subject))
			return observation->observed;
	return NULL;
}

/* fio polls on the worker's CPU, and the target has the other. Each figure is held against another.
 */
static void test_real_clock(const void *version)
{
	g_autoptr(Measurement) measurement = captured(version, "real");
	bool is_first = streq(version, "6.1");

	collectors_derive(measurement);
	g_assert_cmpstr(observed(measurement, "fio"), ==, is_first ? "CPU 0" : "CPU 1");
	g_assert_cmpstr(observed(measurement, "nvmet_tcp_wq"), !=, "idle");
	assert_near(value_of(measurement, is_first ? "cpu0_us_per_s" : "cpu1_us_per_s"), 1e6, 3);
	g_assert_cmpfloat(value_of(measurement, "target_cpu_us_per_io"), >, 0);
	assert_contains(measurement_find(measurement, "thread.nvmet_tcp_wq_us_per_io")->missing,
			"workqueues share");
	g_assert_cmpfloat(value_of(measurement, "host_cpu_us_per_io"), >,
			  0.97 * value_of(measurement, "thread.fio_us_per_io"));
	g_assert_cmpfloat(value_of(measurement, "softirqs_per_io"), >=,
			  value_of(measurement, "cpu0_net_rx_per_io") +
				  value_of(measurement, "cpu1_net_rx_per_io"));
	for (const char *const *metric =
		     ARGV("sys_ctx_per_io", "runq_wait_us_per_io", "irqs_per_io",
			  "cpu1_net_rx_per_io", "node1_cpu_us_per_io");
	     *metric; metric++)
		g_assert_cmpfloat(value_of(measurement, *metric), >, 0);
	g_assert_cmpfloat(value_of(measurement, "numa_hit_per_io"), >=, 0);
	g_assert_cmpfloat(value_of(measurement, "migrations_per_io"), >=, 0);
}

static void test_counted_clock(const void *version)
{
	g_autoptr(Measurement) busy = captured(version, "counted");
	g_autoptr(Measurement) waiting = captured(version, "waiting");

	collectors_derive(busy);
	collectors_derive(waiting);
	assert_near(value_of(busy, "insns_per_io"), 1e9 / value_of(busy, "iops"), 1);
	/* Of each 100 us that the drive takes, a few are instructions. */
	if (linux_version_parse(version) >= LINUX_VERSION(7, 2))
		assert_contains(measurement_find(waiting, "insns_per_io")->missing,
				"idle at times");
	else
		g_assert_cmpfloat(value_of(waiting, "insns_per_io"), <,
				  0.2e9 / value_of(waiting, "iops"));
}

static void test_machine_facts(const void *version)
{
	g_autoptr(Measurement) measurement = captured(version, "real");
	const char *text = evidence_text(measurement, "after", "output");
	g_autoptr(Environment) facts = environment_parse(text);
	g_autoptr(json_t) files = split_files(text);
	g_autoptr(Topology) topology = topology_from_sysfs(text, NULL);
	g_autofree char *release = linux_release_in_banner(json_get_text(files, "/proc/version"));

	g_assert_cmpstr(facts->cpu, ==, "Intel Core i7 9xx");
	g_assert_cmpstr(facts->mitigations, ==, "off");
	g_assert_cmpint(linux_version_parse(release), ==, linux_version_parse(version));
	g_assert_cmpint(topology->cores->len, ==, 2);
	g_assert_cmpint(topology->nodes->len, ==, 2);
	g_assert_cmpint(node_distance(topology->nodes->pdata[0], topology->nodes->pdata[1]), ==,
			20);
}

/* A later kernel's way with the same file: nothing of ours may take it for zeroes. */
static void rewrite(struct measurement *measurement, const char *probe, const char *pattern,
		    const char *replacement)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);

	for (const char *const *edge = ARGV("before", "after"); *edge; edge++) {
		g_autofree char *text = g_regex_replace(regex,
							evidence_text(measurement, probe, *edge),
							-1, 0, replacement, 0, NULL);

		measurement_keep(measurement, probe, *edge, text);
	}
}

static void test_unknown_formats(const void *version)
{
	const struct {
		const char *capture, *probe, *pattern, *replacement, *metric, *reason;
	} cases[] = {
		{ "counted", "idle", "idle_", "rest_", "insns_per_io",
		  "/proc/timer_list has a format" },
		{ "counted", "disks", "(\\d+) ", "n=\\1 ", "insns_per_io",
		  "stat file has a format" },
		{ "real", "idle", "^cpu", "core", "cpu_us_per_io", "/proc/stat has a format" },
		{ "real", "switches", "^ctxt ", "ctxt=", "sys_ctx_per_io",
		  "/proc/stat has a format" },
		{ "real", "schedstat", "^version \\d+", "version 99", "runq_wait_us_per_io",
		  "not of version" },
		{ "real", "interrupts", "CPU", "core ", "irqs_per_io",
		  "/proc/interrupts has a format" },
		{ "real", "softirqs", "CPU", "core ", "softirqs_per_io",
		  "/proc/softirqs has a format" },
		{ "real", "numa", "^numa_hit ", "hit=", "numa_miss_per_io",
		  "numastat has a format" },
		{ "real", "threads", "^(\\d+ \\d+ \\d+)$", "run=\\1", "thread.fio_cpu_pct",
		  "schedstat has a format" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(Measurement) measurement = captured(version, cases[i].capture);

		rewrite(measurement, cases[i].probe, cases[i].pattern, cases[i].replacement);
		collectors_derive(measurement);
		assert_contains(measurement_find(measurement, cases[i].metric)->missing,
				cases[i].reason);
	}
}

/* As with a patch that sleeps for a millisecond now and then. */
static void test_short_sleeps_are_no_instructions(void)
{
	g_autoptr(Measurement) measurement = captured("7.3", "waiting");

	rewrite(measurement, "idle", "(idle_calls *: )\\d+", "\\g<1>195");
	collectors_derive(measurement);
	assert_contains(measurement_find(measurement, "insns_per_io")->missing, "idle at times");
}

static void add_for_each_version(const char *name, GTestDataFunc test)
{
	static const char *const versions[] = { "6.1", "6.12", "7.3" };

	for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
		g_autofree char *path = g_strdup_printf("/%s/%s", versions[i], name);

		g_test_add_data_func(path, versions[i], test);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	add_for_each_version("real-clock", test_real_clock);
	add_for_each_version("counted-clock", test_counted_clock);
	add_for_each_version("machine-facts", test_machine_facts);
	add_for_each_version("unknown-formats", test_unknown_formats);
	g_test_add_func("/7.3/short-sleeps", test_short_sleeps_are_no_instructions);
	return g_test_run();
}
