// SPDX-License-Identifier: GPL-2.0-or-later
/* Evidence written by hand, for what no guest here produces: other kernels, wrapped counters,
 * faults. */
#include "tests/unit/unit.h"

#include "collectors/collector.h"
#include "collectors/environment.h"
#include "collectors/fio_result.h"
#include "collectors/kernel_log.h"
#include "collectors/threads.h"
#include "runner/bench/checks.h"
#include "runner/session/kinds.h"

#define IDLE_DIRECTION "{\"total_ios\":0,\"iops\":0,\"runtime\":0}"
#define FIO_JOB(ios, mean, bins) \
	"{\"jobname\":\"job\",\"error\":0,\"ctx\":100,\"iodepth_level\":{\"1\":100,\"2\":0,\"4\":" \
	"0,\"8\":0,\"16\":0,\"32\":0,\">=64\":0}," \
	"\"write\":" IDLE_DIRECTION ",\"trim\":" IDLE_DIRECTION ",\"read\":{\"total_ios\":" #ios \
	",\"iops\":" #ios ",\"runtime\":1000," \
	"\"io_bytes\":" #ios "000,\"bw_bytes\":" #ios "000,\"lat_ns\":{\"N\":" #ios \
	",\"mean\":" #mean "},\"clat_ns\":{\"bins\":{" bins "}}}}"

static void put(struct measurement *measurement, const char *name, const char *text)
{
	json_set_text(measurement->evidence, name, text);
}

/* Two jobs, and a window of half a second with 512 I/Os of 1000 bytes. */
static struct measurement *evidence_for(const char *collector, const char *more_context)
{
	struct measurement *measurement = measurement_new("m", "v", "c", 1, true);
	g_autofree char *context = g_strdup_printf("{\"direct\":true,\"collectors\":{\"%s\":true}%"
						   "s}",
						   collector, more_context);
	g_autoptr(GString) window = g_string_new("{\"status\":0,\"probes\":{");

	for (const char *const *probe = ARGV("disks", "idle", "ran", "threads", "perf", "perf1");
	     *probe; probe++)
		g_string_append_printf(window, "\"%s\":{\"before_ns\":0,\"after_ns\":500000000}%s",
				       *probe, probe[1] ? "," : "}}");
	put(measurement, "context.json", context);
	put(measurement, "window.json", window->str);
	put(measurement, "fio.json",
	    "note: something\n{\"jobs\":[" FIO_JOB(900, 1000, "\"1000\":900") "," FIO_JOB(
		    100, 11000, "\"9000\":95,\"50000\":5") "]}");
	put(measurement, "disks.before",
	    "==> /sys/block/a/stat <==\n 1 0 100 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n");
	put(measurement, "disks.after",
	    "==> /sys/block/a/stat <==\n 9 0 1100 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n");
	return measurement;
}

#define assert_value(measurement, metric, expected) \
	g_assert_cmpfloat_with_epsilon(value_of(measurement, metric), expected, 1e-6)
#define assert_missing(measurement, metric, reason) \
	assert_contains(measurement_find(measurement, metric)->missing, reason)

static void test_fio_jobs_are_pooled(void)
{
	g_autoptr(Measurement) measurement = evidence_for("fio", "");

	collectors_derive(measurement);
	assert_value(measurement, "iops", 1000);
	assert_value(measurement, "lat_mean_us", 2);
	assert_value(measurement, "clat_p50_us", 1);
	assert_value(measurement, "clat_p99_us", 9);
	assert_value(measurement, "read_clat_p9999_us", 50);
	assert_value(measurement, "fio_ctx_per_io", 0.2);
	assert_value(measurement, "job_min_iops", 100);
	g_assert_null(measurement_find(measurement, "write_iops"));
}

static void test_percentiles_are_those_of_real_fio(void)
{
	g_autofree char *output = process_output(ARGV("fio", "--name=x", "--ioengine=null",
						      "--size=100m", "--output-format=json+"),
						 NULL);
	g_autoptr(FioResult) result = fio_result_parse(output, NULL);
	const json_t *latency =
		json_object_get(json_object_get(json_array_get(result->jobs, 0), "read"), "clat_"
											  "ns");
	const json_t *own = json_object_get(latency, "percentile");

	g_assert_cmpfloat(fio_percentile_ns(&result->all, 50), ==,
			  json_get_figure(own, "50.000000"));
	g_assert_cmpfloat(fio_percentile_ns(&result->all, 99.99), ==,
			  json_get_figure(own, "99.990000"));
}

static void test_schedstat_versions(void)
{
	const char *const domains[] = { "domain0 3 1 2 3", "domain0 3 3 2 1", "domain0 MC 3 1 2 3",
					"domain0 new" };

	for (int version = 15; version <= 18; version++) {
		g_autoptr(Measurement) measurement = evidence_for("sched", "");
		const char *form = "version %d\ntimestamp 1\ncpu0 0 0 1 1 1 1 70 %d 9\n%s\ncpu10 0 "
				   "0 1 1 1 1 70 %d 9\n";
		g_autofree char *before = g_strdup_printf(form, version, 1000,
							  domains[version - 15], 0);
		g_autofree char *after = g_strdup_printf(form, version, 513000,
							 domains[version - 15], 1024000);

		put(measurement, "schedstat.before", before);
		put(measurement, "schedstat.after", after);
		put(measurement, "switches.before", "cpu 1 2\nctxt 100\n");
		put(measurement, "switches.after", "cpu 1 2\nctxt 1124\n");
		collectors_derive(measurement);
		assert_value(measurement, "sys_ctx_per_io", 2);
		assert_value(measurement, "sys_ctx_per_s", 2048);
		if (version <= 17)
			assert_value(measurement, "runq_wait_us_per_io", 3);
		else
			assert_missing(measurement, "runq_wait_us_per_io", "version");
	}
}

static void test_absent_files_are_missing_not_zero(void)
{
	g_autoptr(Measurement) measurement = evidence_for("sched", "");

	collectors_derive(measurement);
	assert_missing(measurement, "runq_wait_us_per_s", "CONFIG_SCHEDSTATS");
}

static void test_interrupts_wrap_and_come(void)
{
	g_autoptr(Measurement) measurement = evidence_for("irq", ",\"device_interrupts\":\"nvme0q["
								 "1-9]\"");

	put(measurement, "interrupts.before",
	    "  CPU0 CPU2\n 24: 5 0 PCI-MSI nvme0q0\n 25: 4294967290 0 PCI-MSI nvme0q1\nERR: 0\n");
	put(measurement, "interrupts.after",
	    "  CPU0 CPU2\n 24: 7 0 PCI-MSI nvme0q0\n 25: 26 0 PCI-MSI nvme0q1\n 26: 0 32 PCI-MSI "
	    "nvme0q2\nERR: 9\n");
	collectors_derive(measurement);
	assert_value(measurement, "ios_per_irq", 8);
	assert_value(measurement, "cpu0_irqs_per_s", 68);
	assert_value(measurement, "cpu2_irqs_per_s", 64);
	g_assert_nonnull(measurement_find(measurement, "softirqs_per_io")->missing);
}

static void test_cpu_time_keeps_the_target_apart(void)
{
	g_autoptr(Measurement) measurement = evidence_for("cpu", ",\"cpus\":\"0-1\",\"target_"
								 "cpus\":\"1\",\"nodes\":{\"8\":"
								 "\"0-1\"}");

	put(measurement, "idle.before", "cpu 0\ncpu0 0 0 0 100 0 0 0 0\ncpu1 0 0 0 100 0 0 0 0\n");
	put(measurement, "idle.after", "cpu 0\ncpu0 0 0 0 100 0 0 0 0\ncpu1 0 0 0 130 10 0 0 0\n");
	collectors_derive(measurement);
	assert_value(measurement, "host_cpu_us_per_s", 1e6);
	assert_value(measurement, "target_cpu_us_per_s", 2e5);
	assert_value(measurement, "node8_cpu_us_per_io", 6e5 / 512);
}

/* fio's own mean is 1000 bytes here, as if it had counted the bytes of I/Os from its ramp. */
static void test_window_counts_blocks_of_the_asked_size(void)
{
	g_autoptr(Measurement) measurement = evidence_for("cpu",
							  ",\"cpus\":\"0\",\"block_bytes\":800");

	put(measurement, "idle.before", "cpu 0\ncpu0 0 0 0 100 0 0 0 0\n");
	put(measurement, "idle.after", "cpu 0\ncpu0 0 0 0 100 0 0 0 0\n");
	collectors_derive(measurement);
	assert_value(measurement, "cpu_us_per_io", 5e5 / 640);
}

/* The tick saw CPU 0 idle throughout; the scheduler saw tasks on it for 40% of the window. */
static void test_sampled_idle_time_is_bounded(void)
{
	for (int has_irq_time = 0; has_irq_time <= 1; has_irq_time++) {
		g_autoptr(Measurement) measurement = evidence_for(
			"cpu", ",\"cpus\":\"0\",\"accounting\":{\"samples_idle\":true}");

		put(measurement, "idle.before", "cpu 0 0 0 100 0 0 0 0\ncpu0 0 0 0 100 0 0 0 0\n");
		put(measurement, "idle.after",
		    has_irq_time ? "cpu 0 0 0 150 0 1 0 0\ncpu0 0 0 0 150 0 1 0 0\n" :
				   "cpu 0 0 0 150 0 0 0 0\ncpu0 0 0 0 150 0 0 0 0\n");
		put(measurement, "ran.before", "version 17\ncpu0 0 0 0 0 0 0 0 0 0\n");
		put(measurement, "ran.after", "version 17\ncpu0 0 0 0 0 0 0 200000000 0 9000\n");
		collectors_derive(measurement);
		if (has_irq_time)
			assert_value(measurement, "cpu_us_per_s", 4e5);
		else
			assert_missing(measurement, "cpu_us_per_s", "CONFIG_IRQ_TIME_ACCOUNTING");
	}
}

static void test_perf_output(void)
{
	g_autoptr(Measurement) measurement = evidence_for("perf", ",\"perf_events\":[\"no:such\"]");

	put(measurement, "perf.errors",
	    "Events enabled\n256;;cpu-migrations;5;100.00;;\n<not "
	    "supported>;;cycles;0;100.00;;\n<not counted>;;instructions;0;100.00;;\n");
	put(measurement, "perf1.errors",
	    "event syntax error: 'no:such'\n      \\___ unknown tracepoint\n");
	collectors_derive(measurement);
	assert_value(measurement, "migrations_per_io", 0.5);
	assert_missing(measurement, "perf.cycles_per_io", "no such counter");
	assert_missing(measurement, "perf.instructions_per_s", "did not count");
	assert_missing(measurement, "perf.no:such_per_io", "unknown tracepoint");
}

static void test_perf_on_hybrid_cpus(void)
{
	g_autoptr(Measurement) measurement =
		evidence_for("perf", ",\"perf_events\":[\"cpu_atom/cycles/\"]");

	put(measurement, "perf.errors",
	    "1024;;cpu_atom/cycles/;5;100.00;;\n4096;;cpu_core/cycles/;5;100.00;;\n"
	    "512;;cpu_atom/instructions/;5;100.00;;\n<not "
	    "counted>;;cpu_core/instructions/;0;0;;\n");
	put(measurement, "perf1.errors", "1024;;cpu_atom/cycles/;5;100.00;;\n");
	collectors_derive(measurement);
	assert_value(measurement, "perf.cycles_per_io", 10);
	assert_value(measurement, "perf.cpu_atom/cycles/_per_io", 2);
	assert_missing(measurement, "perf.instructions_per_io", "did not count");
}

static void put_thread(struct measurement *measurement, const char *name, const char *thread,
		       int cpu, int run_ms)
{
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "==> /proc/7/task/7/stat <==\n7 (%s) R", thread);
	for (int field = 4; field < 39; field++)
		g_string_append(text, " 0");
	g_string_append_printf(text,
			       " %d 0\n==> /proc/7/task/7/schedstat <==\n%d000000 %d000000 3\n",
			       cpu, run_ms, run_ms / 10);
	put(measurement, name, text->str);
}

/* The disk saw 512 I/Os, and fio counted 1000 in its second. */
static struct measurement *with_held_window(int milliseconds)
{
	struct measurement *measurement = evidence_for("fio", ",\"counted\":true");
	g_autofree char *window =
		g_strdup_printf("{\"status\":0,\"held_ns\":%d000000,\"probes\":{}}", milliseconds);

	put(measurement, "window.json", window);
	collectors_derive(measurement);
	return measurement;
}

static void test_window_agrees_with_count(void)
{
	g_autoptr(Measurement) right = with_held_window(1001);
	g_autoptr(Measurement) short_one = with_held_window(166);
	g_autoptr(Measurement) long_one = with_held_window(1200);

	assert_value(right, "iops", 1000 / 1.001);
	assert_missing(short_one, "iops", "not the time in which fio counted");
	assert_missing(long_one, "iops", "not the time in which fio counted");
}

static void test_threads(void)
{
	g_autoptr(Measurement) measurement =
		evidence_for("threads", ",\"threads\":{\"nvme_tcp_wq\":null,\"kworker\":null}");

	put_thread(measurement, "threads.before", "kworker/66:1H+nvme_tcp_wq", 66, 100);
	put_thread(measurement, "threads.after", "kworker/66:1H-) 1 (-nvme_tcp_wq", 66, 400);
	collectors_derive(measurement);
	assert_value(measurement, "thread.kworker_cpu_pct", 60);
	assert_value(measurement, "thread.kworker_wait_pct", 6);
	assert_missing(measurement, "thread.nvme_tcp_wq_cpu_pct", "workqueues share their threads");
	g_assert_cmpstr(((struct observation *)measurement->observations->pdata[0])->observed, ==,
			"CPU 66");
}

static void test_fio_timer_thread(void)
{
	g_autoptr(Measurement) measurement = evidence_for("threads", "");
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(Cpuset) cpus = NULL;
	g_autofree char *seen = NULL;

	/* Each ran on the CPU of its own number. Only the last is a job. */
	for (int id = 9; id <= 11; id++) {
		g_string_append_printf(text, "==> /proc/9/task/%d/stat <==\n%d (fio) R", id, id);
		for (int field = 4; field < 39; field++)
			g_string_append(text, " 0");
		g_string_append_printf(text, " %d 0\n==> /proc/9/task/%d/schedstat <==\n5 5 5\n",
				       id, id);
	}
	put(measurement, "window.json", "{\"pid\":9}");
	put(measurement, "threads.after", text->str);
	cpus = threads_busy_cpus(measurement, "fio");
	seen = cpuset_describe(cpus);
	g_assert_cmpstr(seen, ==, "CPU 11");
}

static char *kinds_of(const char *log)
{
	g_autoptr(Complaints) complaints = kernel_log_complaints(log);
	GString *kinds = g_string_new(NULL);

	FOR_EACH(struct complaint, complaint, complaints)
		g_string_append_c(kinds, "SWE"[complaint->kind]);
	return g_string_free(kinds, FALSE);
}

static void test_kernel_log(void)
{
	const char *const logs[][2] = {
		{ "6,1,2,-;fine\n4,2,3,-;nvme nvme0: queue 1: timeout request 0x1\n", "S" },
		{ "3,1,2,-;nvme nvme0: failed\n SUBSYSTEM=nvme\n", "E" },
		{ "4,1,2,-;hrtimer: interrupt took 3 ns\n30,2,3,-;systemd: timeout\n", "" },
		{ "0,1,2,-;watchdog: BUG: soft lockup - CPU#0 stuck for 22s!\n", "S" },
		{ "4,1,2,-;WARNING: CPU: 0 PID: 9 at kernel/rcu/tree.c:1 rcu_core+0x1/0x2\n"
		  "4,2,2,-; ? timeout+0x1/0x2\n4,3,2,-; schedule_timeout+0x1/0x2\n",
		  "W" },
		{ "3,1,2,-;rcu: INFO: rcu_sched detected stalls on CPUs/tasks:\n"
		  "3,2,2,-;rcu: \\x090-...!: (1 ticks this GP) idle=b3a4\n",
		  "W" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(logs); i++) {
		g_autofree char *kinds = kinds_of(logs[i][0]);

		g_assert_cmpstr(kinds, ==, logs[i][1]);
	}
}

static bool are_one_complaint(const char *a, const char *b)
{
	g_autofree char *first = complaint_key(a);
	g_autofree char *second = complaint_key(b);

	return streq(first, second);
}

static void test_complaint_keys(void)
{
	const char *old = "WARNING: CPU: 0 PID: 71 at block/blk-mq.c:12 blk_mq_poll+0x1a/0x30";
	const char *new = "WARNING: block/blk-mq.c:12 at blk_mq_poll+0x1a/0x30, CPU#0: fio/71";

	g_assert_true(are_one_complaint(
		old, "WARNING: CPU: 1 PID: 9 at block/blk-mq.c:19 blk_mq_poll.cold+0xff/0x1b0"));
	g_assert_true(are_one_complaint(
		new, "WARNING: block/blk-mq.c:19 at blk_mq_poll+0x2/0x4c, CPU#1: kworker/1:0H/9"));
	g_assert_false(are_one_complaint(
		old, "WARNING: CPU: 0 PID: 71 at block/blk-mq.c:12 blk_mq_end+0x1a/0x30"));
	g_assert_false(are_one_complaint(
		new, "WARNING: block/blk-core.c:12 at blk_mq_poll+0x1a/0x30, CPU#0: fio/71"));
}

static void test_environment_has_no_identifiers(void)
{
	g_autoptr(Environment) facts = environment_parse(
		"==> /proc/cpuinfo <==\nSerial : 12345\nmodel "
		"name\t: Intel(R) Xeon(R) Gold 6238 CPU\n"
		"==> /x/scaling_governor <==\nperformance\n==> "
		"/x/meltdown <==\nMitigation: PTI\n");
	g_autofree char *text = record_to_text(facts, 0);

	g_assert_cmpstr(text, ==,
			"{\"cpu\": \"Intel Xeon Gold 6238\", \"governor\": \"performance\", "
			"\"mitigations\": \"on\"}");
}

static void test_mitigations(void)
{
	const char *const cases[][2] = {
		{ "==> /x/l1tf <==\nMitigation: PTE Inversion\n==> /x/meltdown <==\nVulnerable\n",
		  "off" },
		{ "==> /proc/cmdline <==\nro mitigations=off\n==> /x/gds <==\nMitigation: "
		  "Microcode\n",
		  "off" },
		{ "==> /proc/cmdline <==\nmitigations=off mitigations=auto\n==> /x/a "
		  "<==\nMitigation: PTI\n",
		  "on" },
		{ "==> /x/meltdown <==\nMitigation: PTI\n==> /x/mds <==\nVulnerable\n", "partial" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(Environment) facts = environment_parse(cases[i][0]);

		g_assert_cmpstr(facts->mitigations, ==, cases[i][1]);
	}
}

static void test_checks(void)
{
	const struct {
		struct job job;
		int fio_cpu;
		const char *name, *evidence, *reason;
	} cases[] = {
		{ { .runtime = 1000000, .depth = 1 }, 0, "kernel.log", "", NULL },
		{ { .runtime = 2000000, .depth = 1 },
		  0,
		  "kernel.log",
		  "",
		  "fio ran for 1000 ms of 2000" },
		{ { .runtime = 1000000, .depth = 32 },
		  0,
		  "kernel.log",
		  "",
		  "did not reach the depth of 32" },
		{ { .runtime = 1000000, .depth = 1 },
		  3,
		  "kernel.log",
		  "",
		  "fio ran on CPUs 0,3, not on CPU 0" },
		{ { .runtime = 1000000, .depth = 1 },
		  0,
		  "window.json",
		  "{\"status\":132}",
		  "--disable-native" },
		{ { .runtime = 1000000, .depth = 1 },
		  0,
		  "window.json",
		  "{\"status\":128}",
		  "fio exited with status 128" },
		{ { .runtime = 1000000, .depth = 1 },
		  0,
		  "fio.json",
		  "{\"jobs\":[{\"error\":5}]}",
		  "Input/output error" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(Measurement) measurement = evidence_for("fio", "");
		g_auto(Placement) placement = { .fio = cpuset_of(0) };
		struct job job = cases[i].job;

		job.kind = all_kinds.workloads[0];
		put_thread(measurement, "threads.before", "fio", 0, 0);
		put_thread(measurement, "threads.after", "fio", cases[i].fio_cpu, 400);
		put(measurement, cases[i].name, cases[i].evidence);
		collectors_derive(measurement);
		check_evidence(measurement, &job, &placement, false);
		if (!cases[i].reason) {
			g_assert_cmpstr(measurement->invalid, ==, NULL);
			continue;
		}
		assert_contains(measurement->invalid, cases[i].reason);
		FOR_EACH(struct sample, sample, measurement->samples)
			g_assert_true(sample->missing && isnan(sample->value));
	}
}

/* Whatever a snapshot holds, a sample is a finite number or has a reason. */
static void test_any_evidence(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	for (int trial = 0; trial < TRIALS / 3; trial++) {
		g_autoptr(Measurement) measurement = evidence_for("sched\":true,\"irq\":true,"
								  "\"numa\":true,\"cpu\":true,"
								  "\"perf\":true,\"threads",
								  ",\"threads\":{\"a\":null}");

		for (const char *const *probe = ARGV("schedstat", "switches", "interrupts",
						     "softirqs", "numa", "idle", "threads", "perf");
		     *probe; probe++) {
			for (const char *const *part = ARGV(".before", ".after", ".errors"); *part;
			     part++) {
				g_autofree char *name = g_strconcat(*probe, *part, NULL);
				g_autofree char *text = awkward_text(random, 30);

				put(measurement, name, text);
			}
		}
		collectors_derive(measurement);
		FOR_EACH(struct sample, sample, measurement->samples)
			g_assert_true(sample->missing || isfinite(sample->value));
		g_assert_nonnull(measurement_find(measurement, "sys_ctx_per_io")->missing);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/fio/pooled", test_fio_jobs_are_pooled);
	g_test_add_func("/fio/percentiles", test_percentiles_are_those_of_real_fio);
	g_test_add_func("/sched/versions", test_schedstat_versions);
	g_test_add_func("/sched/absent", test_absent_files_are_missing_not_zero);
	g_test_add_func("/irq/wrap", test_interrupts_wrap_and_come);
	g_test_add_func("/cpu/target", test_cpu_time_keeps_the_target_apart);
	g_test_add_func("/perf/output", test_perf_output);
	g_test_add_func("/window/held", test_window_agrees_with_count);
	g_test_add_func("/threads/usage", test_threads);
	g_test_add_func("/threads/fio-timer", test_fio_timer_thread);
	g_test_add_func("/window/block-size", test_window_counts_blocks_of_the_asked_size);
	g_test_add_func("/cpu/sampled-idle", test_sampled_idle_time_is_bounded);
	g_test_add_func("/perf/hybrid", test_perf_on_hybrid_cpus);
	g_test_add_func("/environment/mitigations", test_mitigations);
	g_test_add_func("/kernel-log/trouble", test_kernel_log);
	g_test_add_func("/kernel-log/keys", test_complaint_keys);
	g_test_add_func("/environment/facts", test_environment_has_no_identifiers);
	g_test_add_func("/checks/evidence", test_checks);
	g_test_add_func("/collectors/any-evidence", test_any_evidence);
	return g_test_run();
}
