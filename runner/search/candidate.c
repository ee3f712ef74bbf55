// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/search/candidate.h"

#include <math.h>

#include "model/tally.h"

struct candidate *candidate_new(const struct cell *cell)
{
	struct candidate candidate = { cell,
				       .functions = g_hash_table_new_full(NULL, NULL, NULL, g_free),
				       .blocks = g_hash_table_new(NULL, NULL) };

	return g_memdup2(&candidate, sizeof(candidate));
}

void candidate_free(void *pointer)
{
	struct candidate *candidate = pointer;

	json_decref(candidate->figures);
	g_hash_table_unref(candidate->functions);
	g_hash_table_unref(candidate->blocks);
	for (int side = 0; side < SIDES; side++)
		g_clear_pointer(&candidate->runs[side], g_array_unref);
	g_free(candidate->fault);
	g_free(candidate);
}

static double size_of(const struct code_block *blocks, guint count)
{
	double bytes = 0;

	for (guint i = 0; i < count; i++)
		bytes += (double)blocks[i].runs * (blocks[i].last - blocks[i].place + 1);
	return bytes;
}

static double size_of_all(Blocks *blocks)
{
	GHashTableIter walk;
	double size = 1;
	GArray *own;

	for (g_hash_table_iter_init(&walk, blocks);
	     g_hash_table_iter_next(&walk, NULL, (void **)&own);)
		size += size_of((struct code_block *)own->data, own->len);
	return size;
}

double candidate_share_of(const struct candidate *candidate, const char *name)
{
	const double *share = g_hash_table_lookup(candidate->functions, name);

	return share ? *share : 0;
}

void candidate_take_guide(struct candidate *candidate, const GArray *functions,
			  const struct glimpse *glimpse)
{
	g_clear_pointer(&candidate->figures, json_decref);
	g_hash_table_remove_all(candidate->functions);
	g_hash_table_remove_all(candidate->blocks);
	candidate->share = 0;
	if (glimpse->fault)
		return;
	candidate->figures = json_incref(glimpse->figures);
	candidate->has_warning = glimpse->has_warning;
	candidate->size = size_of_all(glimpse->blocks);
	for (guint i = 0; i < functions->len; i++) {
		const struct site *function = &g_array_index(functions, struct site, i);
		guint count;
		const struct code_block *blocks = blocks_within(
			glimpse->blocks, function->binary, function->place, function->end, &count);
		double share = size_of(blocks, count) / candidate->size;

		for (guint k = 0; k < count; k++)
			g_hash_table_add(candidate->blocks, GUINT_TO_POINTER(blocks[k].place));
		candidate->share += share;
		share += candidate_share_of(candidate, function->function);
		if (count)
			g_hash_table_insert(candidate->functions, (void *)function->function,
					    g_memdup2(&share, sizeof(share)));
	}
}

void candidate_take_baseline(struct candidate *candidate, const struct watch *watch,
			     const struct glimpse *glimpse)
{
	candidate->is_tried_on_baseline = true;
	candidate_take_guide(candidate, watch->functions[BASELINE_SIDE], glimpse);
	if (!glimpse->fault)
		candidate->runs[BASELINE_SIDE] = watch_runs(watch, BASELINE_SIDE, glimpse->blocks);
}

void candidate_take_figures(struct candidate *candidate, const struct glimpse *glimpse)
{
	g_clear_pointer(&candidate->figures, json_decref);
	if (glimpse->fault)
		return;
	candidate->figures = json_incref(glimpse->figures);
	candidate->has_warning |= glimpse->has_warning;
}

void candidate_take_variant(struct candidate *candidate, const struct watch *watch,
			    const struct glimpse *glimpse)
{
	/* The floors keep a count that is nearly 0 from swinging widely. */
	static const struct {
		const char *metric;
		double worse, floor;
	} figures[] = { { "kernel_insns_per_io", 1, 0 },
			{ "ops_per_s", -1, 0 },
			{ "iops", -1, 0 },
			{ "disk_requests_per_io", 1, 1 },
			{ "disk_bytes_per_io", 1, 4096 },
			{ "disk_flushes_per_io", 1, 1 },
			{ DOORBELLS_METRIC, 1, 1 } };

	candidate->runs[VARIANT_SIDE] = watch_runs(watch, VARIANT_SIDE, glimpse->blocks);
	if (glimpse->fault || (glimpse->has_warning && !candidate->has_warning))
		candidate->fault = g_strdup(glimpse->fault ?: "the kernel printed a warning");
	for (size_t i = 0; candidate->is_tried_on_baseline && i < G_N_ELEMENTS(figures); i++) {
		double change = figures[i].worse *
				log((json_get_figure(glimpse->figures, figures[i].metric) +
				     figures[i].floor) /
				    (json_get_figure(candidate->figures, figures[i].metric) +
				     figures[i].floor));

		candidate->loss = fmax(candidate->loss, change);
		candidate->gain = fmax(candidate->gain, -change);
	}
}
