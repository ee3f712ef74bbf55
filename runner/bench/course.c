// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/course.h"

#include "lib/text.h"

bool cell_feels_earlier_ones(const struct cell *cell)
{
	return cell->job.kind->counts_operations && cell->machine->counts_instructions;
}

Cells *course_open_cells(const struct bench *bench, const struct machine_spec *machine)
{
	const struct variant *baseline = bench->plan->variants->pdata[0];
	Cells *open = g_ptr_array_new();

	FOR_EACH(struct cell, cell, bench->plan->cells)
		if (cell->machine == machine &&
		    !bench_is_decided(bench, baseline->name, cell->name))
			g_ptr_array_add(open, cell);
	return open;
}

struct course course_of_boot(const struct bench *bench, const struct variant *variant, int round,
			     const struct machine_spec *machine)
{
	g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(Cells) open = course_open_cells(bench, machine);
	struct course course = { g_ptr_array_new(), g_ptr_array_new() };
	bool is_on_the_way = false;

	if (strings_have(bench->crashed, variant->name) ||
	    (bench->leaves_out_several_cpus && machine->shares_clock))
		return course;
	FOR_EACH(struct measurement, measurement, bench->measurements)
		if (measurement->round == round && streq(measurement->variant, variant->name))
			g_hash_table_add(done, measurement->cell);
	for (guint i = open->len; i--;) {
		struct cell *cell = open->pdata[i];
		bool is_wanted = !g_hash_table_contains(done, cell->name) &&
				 !bench_is_decided(bench, variant->name, cell->name);

		is_on_the_way |= is_wanted && cell_feels_earlier_ones(cell);
		if (is_wanted)
			g_ptr_array_insert(course.wanted, 0, cell);
		if (is_wanted || is_on_the_way)
			g_ptr_array_insert(course.cells, 0, cell);
	}
	return course;
}

void course_clear(struct course *course)
{
	g_ptr_array_unref(course->cells);
	g_ptr_array_unref(course->wanted);
}
