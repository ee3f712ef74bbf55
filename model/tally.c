// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/tally.h"

const char *const tally_metrics[TALLY_COUNTS] = {
	[COUNT_INSNS] = "kernel_insns_per_io",
	[COUNT_WAITING] = "spin_insns_per_io",
	[COUNT_LOCKED] = "locked_ops_per_io",
	[COUNT_MOVES] = "line_moves_per_io",
	[COUNT_FAR_MOVES] = "far_line_moves_per_io",
	[COUNT_IPIS] = "ipis_per_io",
	[COUNT_MMIO] = "mmio_per_io",
};

void tally_counts_add(struct tally_counts *sum, const struct tally_counts *more, double factor)
{
	for (int count = 0; count < TALLY_COUNTS; count++)
		sum->of[count] += factor * more->of[count];
}

static void function_free(void *pointer)
{
	struct tally_function *function = pointer;

	g_free(function->name);
	g_free(function->binary);
	g_free(function);
}

static void line_free(void *pointer)
{
	struct tally_line *line = pointer;

	g_free(line->function);
	g_free(line->variable);
	g_free(line->source_line);
	g_free(line);
}

struct tally *tally_new(void)
{
	struct tally *tally = g_new0(struct tally, 1);

	tally->functions = g_ptr_array_new_with_free_func(function_free);
	tally->lines = g_ptr_array_new_with_free_func(line_free);
	return tally;
}

void tally_free(void *pointer)
{
	struct tally *tally = pointer;

	g_ptr_array_unref(tally->functions);
	g_ptr_array_unref(tally->lines);
	g_free(tally);
}

struct tally_function *tally_add_function(struct tally *tally, const char *name, const char *binary)
{
	struct tally_function *function = g_new0(struct tally_function, 1);

	function->name = g_strdup(name);
	function->binary = g_strdup(binary);
	g_ptr_array_add(tally->functions, function);
	return function;
}

struct tally_line *tally_add_line(struct tally *tally, const char *function, const char *variable)
{
	struct tally_line *line = g_new0(struct tally_line, 1);

	line->function = g_strdup(function);
	line->variable = g_strdup(variable);
	g_ptr_array_add(tally->lines, line);
	return line;
}

struct tally_counts tally_total(const struct tally *tally)
{
	struct tally_counts total = { 0 };

	FOR_EACH(struct tally_function, function, tally->functions) {
		struct tally_counts counts = function->counts;

		if (streq(function->name, USER_CODE)) {
			counts.of[COUNT_INSNS] = 0;
			counts.of[COUNT_LOCKED] = 0;
		}
		tally_counts_add(&total, &counts, 1);
	}
	return total;
}

const struct sample *tally_insns_of(const struct measurement *measurement)
{
	const struct sample *insns = measurement_find(measurement, tally_metrics[COUNT_INSNS]) ?:
					     measurement_find(measurement, WHOLE_INSNS_METRIC);

	return insns && !insns->missing ? insns : NULL;
}
