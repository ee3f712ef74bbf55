// SPDX-License-Identifier: GPL-2.0-or-later
/* What is made of the tally. */
#include "tests/unit/unit.h"

#include "collectors/collector.h"
#include "collectors/tally.h"
#include "report/analysis/shifts.h"

static void test_output_is_whole(void)
{
	const char *whole = "code ffffffff81000000 9 8 7 6 5 4 3 ffffffff81000008 3\nmove 10 20 30 "
			    "40 2 1\nlap 9\nend\n";

	for (size_t length = 0; length <= strlen(whole); length++) {
		g_autofree char *part = g_strndup(whole, length);
		g_auto(TallyOutput) output = { 0 };

		g_assert_cmpint(tally_output_parse(&output, part), ==, length >= strlen(whole) - 1);
	}
}

/* A window of 10 ms with 100 I/Os. */
static struct measurement *derived(const char *more_context, const char *functions)
{
	struct measurement *measurement = measurement_new("m", "v", "c", 1, true);
	g_autofree char *context = g_strdup_printf("{\"collectors\": {\"fio\": true, \"cpu\": "
						   "true, \"tally\": true}, \"counted\": true, "
						   "\"direct\": true %s}",
						   more_context);

	measurement_keep(measurement, "context", "json", context);
	measurement_keep(measurement, "window", "json",
			 "{\"probes\": {\"disks\": {\"before_ns\": 0, \"after_ns\": 10000000}}}");
	measurement_keep(measurement, "disks", "before",
			 "==> stat <==\n0 0 0 0 0 0 0 0 0 0 0 0 0 0 0");
	measurement_keep(measurement, "disks", "after",
			 "==> stat <==\n100 0 800 0 0 0 0 0 0 0 0 0 0 0 0");
	measurement_keep(
		measurement, "fio", "json",
		"{\"jobs\": [{\"read\": {\"total_ios\": 1, \"io_bytes\": 4096, \"iops\": 9}}]}");
	measurement_keep(measurement, "tally", "functions", functions);
	collectors_derive(measurement);
	return measurement;
}

static void test_samples(void)
{
	const char *functions = "(user) - 5000 0 100 10 0 0 0\n"
				"submit vmlinux 20000 900 300 150 0 50 200\n";
	g_autoptr(Measurement) several = derived(", \"shared_clock\": true", functions);
	g_autoptr(Measurement) one = derived("", functions);
	g_autoptr(Measurement) empty = derived("", NULL);
	g_autoptr(Measurement) refused = derived(", \"no_tally\": \"why\"", NULL);

	g_assert_cmpfloat(value_of(several, "kernel_insns_per_io"), ==, 200);
	g_assert_cmpfloat(value_of(several, "insns_per_io"), ==, 250);
	g_assert_cmpfloat(value_of(several, "spin_insns_per_io"), ==, 9);
	g_assert_cmpfloat(value_of(several, "locked_ops_per_io"), ==, 3);
	g_assert_cmpfloat(value_of(several, "line_moves_per_io"), ==, 1.6);
	g_assert_cmpfloat(value_of(several, "ipis_per_io"), ==, 0.5);
	g_assert_cmpfloat(value_of(several, "mmio_per_io"), ==, 2);
	g_assert_cmpstr(measurement_find(several, "iops")->missing, ==, MISSING_SHARED_CLOCK);
	/* This evidence has no idle time, so the tally stands in. */
	g_assert_cmpfloat(value_of(one, "insns_per_io"), ==, 259);
	g_assert_cmpfloat(value_of(one, "iops"), ==, 10000);
	g_assert_null(measurement_find(one, "line_moves_per_io"));
	assert_contains(measurement_find(empty, "locked_ops_per_io")->missing, "no counts");
	g_assert_cmpstr(measurement_find(refused, "kernel_insns_per_io")->missing, ==, "why");
}

static void add_round(Tallies *tallies, const char *variant, GRand *random, double more)
{
	struct tally *tally = tally_new();
	struct tally_line *line = tally_add_line(tally, "slowed", "counter");

	tally->variant = variant;
	tally->cell = "c";
	tally->ios = g_rand_int_range(random, 900, 1100);
	tally_add_function(tally, "slowed", "m")->counts.of[COUNT_INSNS] = (100 + more) *
									   tally->ios;
	tally_add_function(tally, "sped", "m")->counts.of[COUNT_INSNS] = (90 - more / 2) *
									 tally->ios;
	tally_add_function(tally, "steady", "m")->counts.of[COUNT_INSNS] = 500 * tally->ios;
	tally_add_function(tally, USER_CODE, "-")->counts.of[COUNT_INSNS] = 9 * more * tally->ios;
	line->moves = more * tally->ios;
	line->false_moves = 0.9 * line->moves;
	g_ptr_array_add(tallies, tally);
}

static void test_shifts(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	for (int trial = 0; trial < TRIALS; trial++) {
		g_autoptr(Tallies) tallies = g_ptr_array_new_with_free_func(tally_free);
		struct tally_pair pair = { tallies, "c", "a", "b" };
		double more = g_rand_double_range(random, 1, 50);
		g_autoptr(Shifts) insns = NULL;
		g_autoptr(Shifts) moves = NULL;
		const struct shift *first, *second, *moved;

		for (int round = g_rand_int_range(random, 1, 6); round; round--) {
			add_round(tallies, "a", random, 0);
			add_round(tallies, "b", random, more);
			add_round(tallies, "third", random, 77);
		}
		insns = shifts_find(&pair, COUNT_INSNS);
		moves = shifts_find(&pair, COUNT_MOVES);
		g_assert_cmpuint(insns->len, ==, 2);
		g_assert_cmpuint(moves->len, ==, 1);
		first = insns->pdata[0];
		second = insns->pdata[1];
		moved = moves->pdata[0];
		g_assert_cmpstr(first->function, ==, "slowed");
		g_assert_cmpfloat_with_epsilon(first->variant - first->baseline, more, 1e-6);
		g_assert_cmpfloat_with_epsilon(second->variant - second->baseline, -more / 2, 1e-6);
		g_assert_cmpstr(moved->variable, ==, "counter");
		g_assert_true(moved->is_false_sharing);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);

	g_test_add_func("/tally/output-is-whole", test_output_is_whole);
	g_test_add_func("/tally/samples", test_samples);
	g_test_add_func("/tally/shifts", test_shifts);
	return g_test_run();
}
