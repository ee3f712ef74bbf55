// SPDX-License-Identifier: GPL-2.0-or-later
/* How a search shares the cells of a trial among its guests. */
#include "tests/unit/unit.h"

#include "runner/bench/probe.h"

#define MOST_CELLS 40
#define MOST_GUESTS 8

/* A letter for each cell names its stack, and a capital one has a filesystem. */
static GArray *cut(const char *stacks, int guests)
{
	struct machine_spec spec = { .parallel = guests };
	struct machine machine = { .spec = &spec };
	struct cell made[MOST_CELLS] = { 0 };
	g_autoptr(Cells) cells = g_ptr_array_new();
	GArray *ends;

	for (guint i = 0; stacks[i]; i++) {
		made[i].keys = cell_keys_new();
		cell_keys_add(made[i].keys, CASE_AXIS, (char[]){ stacks[i], 0 });
		if (g_ascii_isupper(stacks[i]))
			made[i].device.top.offer = OFFER_FILE;
		g_ptr_array_add(cells, &made[i]);
	}
	ends = probe_cut_courses(&machine, cells);
	FOR_EACH(struct cell, cell, cells)
		g_ptr_array_unref(cell->keys);
	return ends;
}

static void test_each_cell_is_in_one_course(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	for (int trial = 0; trial < TRIALS; trial++) {
		int count = g_rand_int_range(random, 0, MOST_CELLS + 1);
		int guests = g_rand_int_range(random, 1, MOST_GUESTS + 1);
		char stacks[MOST_CELLS + 1] = "";
		g_autoptr(GArray) ends = NULL;
		guint before = 0;

		for (int i = 0; i < count; i++)
			stacks[i] = "aabAAB"[g_rand_int_range(random, 0, 6)];
		ends = cut(stacks, guests);
		g_assert_cmpuint(ends->len, <=, guests);
		for (guint i = 0; i < ends->len; i++) {
			g_assert_cmpuint(g_array_index(ends, guint, i), >, before);
			before = g_array_index(ends, guint, i);
		}
		g_assert_cmpuint(before, ==, count);
	}
}

static void test_set_up_counts(void)
{
	g_autoptr(GArray) ends = cut("ABaaaaaaaaaaaa", 2);

	g_assert_cmpuint(ends->len, ==, 2);
	g_assert_cmpuint(g_array_index(ends, guint, 0), ==, 2);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/courses/each-cell", test_each_cell_is_in_one_course);
	g_test_add_func("/courses/set-up", test_set_up_counts);
	return g_test_run();
}
