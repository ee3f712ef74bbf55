// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/lines.h"
#include "model/tally.h"

#include <math.h>

#define MOST_NAMED 3
/* The bits of a number say which parts of a line ran. */
#define MOST_PARTS 64

static void coverage_free(void *pointer)
{
	g_ptr_array_unref(((struct line_coverage *)pointer)->cells);
	g_free(pointer);
}

/* A report may take another baseline than the run had. Then that has the changes. */
static const struct variant_facts *side_with_lines(const struct run *run, const char *variant)
{
	const struct variant_facts *facts = setup_find_variant(run->setup, variant);

	return facts && (facts->lines->len || facts->no_lines) ?
		       facts :
		       setup_find_variant(run->setup, run->baseline);
}

static int rounds_of(const struct run *run, const struct measurement *one)
{
	int rounds = 0;

	FOR_EACH(struct measurement, other, run->measurements)
		rounds += !other->invalid && streq(other->variant, one->variant) &&
			  streq(other->cell, one->cell);
	return rounds;
}

static void add_runs(LineCoverages *all, guint64 *parts, const struct run *run,
		     const struct measurement *measurement, const GArray *runs)
{
	int rounds = runs->len ? rounds_of(run, measurement) : 0;

	for (guint i = 0; i < runs->len; i++) {
		const struct line_runs *one = &g_array_index(runs, struct line_runs, i);
		struct line_coverage *coverage = one->line < all->len ? all->pdata[one->line] :
									NULL;

		if (!coverage)
			continue;
		parts[one->line] |= 1ULL << one->part % MOST_PARTS;
		if (!one->part)
			coverage->runs += (double)one->runs / rounds;
		strings_add_once(coverage->cells, measurement->cell);
	}
}

bool lines_were_watched(const struct run *run, const char *variant)
{
	const struct variant_facts *facts = side_with_lines(run, variant);

	if (!facts || !(facts->lines->len || facts->no_lines))
		return false;
	FOR_EACH(struct measurement, measurement, run->measurements)
		if (tally_insns_of(measurement))
			return true;
	return facts->has_same_effect && !run->measurements->len;
}

LineCoverages *lines_of(const struct run *run, const char *variant, const char *cell)
{
	const struct variant_facts *facts = side_with_lines(run, variant);
	LineCoverages *all = g_ptr_array_new_with_free_func(coverage_free);
	g_autofree guint64 *parts = g_new0(guint64, facts ? facts->lines->len : 0);
	bool were_watched = lines_were_watched(run, variant);

	if (!facts)
		return all;
	FOR_EACH(struct diff_line, line, facts->lines)
		g_ptr_array_add(all, g_memdup2(&(struct line_coverage){ line, line->state, 0,
									strings_new() },
					       sizeof(struct line_coverage)));
	FOR_EACH(struct measurement, measurement, run->measurements) {
		g_autoptr(GArray) runs = measurement_line_runs(measurement, facts->name);

		if (runs && !measurement->invalid && (!cell || streq(cell, measurement->cell)))
			add_runs(all, parts, run, measurement, runs);
	}
	for (guint i = 0; i < all->len; i++) {
		struct line_coverage *coverage = all->pdata[i];
		int count = coverage->line->parts;

		if (count > 0 && __builtin_popcountll(parts[i]) >= MIN(count, MOST_PARTS))
			coverage->state = LINE_RAN;
		else if (count > 0 && !were_watched && !streq(coverage->state, LINE_COLD))
			coverage->state = NULL;
	}
	return all;
}

bool line_is_unseen(const struct line_coverage *coverage)
{
	return streq(coverage->state, LINE_NOT_RUN) || streq(coverage->state, LINE_NOT_BUILT);
}

static bool has_enough(const LineCoverages *all, const char *patch, double least_pct)
{
	int ran = 0, unseen = 0;

	FOR_EACH(struct line_coverage, coverage, all) {
		ran += streq(coverage->line->patch, patch) && streq(coverage->state, LINE_RAN);
		unseen += streq(coverage->line->patch, patch) && line_is_unseen(coverage);
	}
	return 100.0 * ran >= least_pct * (ran + unseen);
}

static double least_pct_of(const struct run *run)
{
	const struct gate_rules *rules = run->setup->gate;

	return rules && !isnan(rules->least_coverage_pct) ? rules->least_coverage_pct : 100;
}

bool lines_are_enough(const struct run *run, const LineCoverages *lines)
{
	FOR_EACH(struct line_coverage, coverage, lines)
		if (line_is_unseen(coverage) &&
		    !has_enough(lines, coverage->line->patch, least_pct_of(run)))
			return false;
	return true;
}

static char *why_too_few(const struct run *run, const char *variant)
{
	const struct variant_facts *facts = side_with_lines(run, variant);
	double least_pct = least_pct_of(run);
	g_autoptr(LineCoverages) all = lines_of(run, variant, NULL);
	g_autoptr(GString) places = g_string_new(NULL);
	g_autoptr(Strings) short_patches = strings_new();
	int count = 0;

	if (!facts)
		return NULL;
	if (facts->no_lines && least_pct > 0)
		return g_strdup_printf("the changed lines of %s are not known, since %s; --set "
				       "gate.least_coverage=0 judges it by its figures alone",
				       facts->name, facts->no_lines);
	FOR_EACH(struct line_coverage, coverage, all) {
		const char *patch = coverage->line->patch;

		if (!line_is_unseen(coverage) || (!strings_have(short_patches, patch ?: "") &&
						  has_enough(all, patch, least_pct)))
			continue;
		strings_add_once(short_patches, patch ?: "");
		if (++count <= MOST_NAMED)
			g_string_append_printf(places, "%s%s:%d", count > 1 ? ", " : "",
					       coverage->line->file, coverage->line->line);
	}
	if (count > MOST_NAMED)
		g_string_append_printf(places, " and %d more", count - MOST_NAMED);
	return count ? g_strdup_printf("%d changed line%s of %s did not run: %s", count,
				       plural(count), facts->name, places->str) :
		       NULL;
}

char *lines_gap(const struct run *run, const char *variant)
{
	return why_too_few(run, variant) ?: why_too_few(run, run->baseline);
}

char *lines_summary(const struct run *run, const char *variant)
{
	static const struct {
		const char *state, *one, *more;
	} phrases[] = { { LINE_RAN, "ran", "ran" },
			{ LINE_NOT_RUN, "did not run", "did not run" },
			{ LINE_NOT_BUILT, "was not built", "were not built" },
			{ LINE_COLD, "is cold", "are cold" },
			{ LINE_OUTSIDE, "is outside the storage stack and did not run",
			  "are outside the storage stack and did not run" },
			{ LINE_SAME_CODE, "changes no code", "change no code" },
			{ NULL, "has code, and this machine cannot tell if that ran",
			  "have code, and this machine cannot tell if that ran" } };
	g_autoptr(LineCoverages) all = lines_of(run, variant, NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	int total = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
		int count = 0;

		FOR_EACH(struct line_coverage, coverage, all)
			count += coverage->line->state && streq(coverage->state, phrases[i].state);
		if (count)
			g_string_append_printf(text, "%s%d %s", total ? ", " : "", count,
					       count == 1 ? phrases[i].one : phrases[i].more);
		total += count;
	}
	return total ? g_strdup_printf("Of the %d line%s that %s changes, %s.", total,
				       plural(total), side_with_lines(run, variant)->name,
				       text->str) :
		       NULL;
}

Strings *cells_with_lines(const struct run *run)
{
	Strings *cells = strings_new();

	FOR_EACH(char, variant, run->variants) {
		g_autoptr(LineCoverages) lines = streq(variant, run->baseline) ?
							 NULL :
							 lines_of(run, variant, NULL);

		for (guint i = 0; lines && i < lines->len; i++)
			FOR_EACH(char, cell, ((struct line_coverage *)lines->pdata[i])->cells)
				strings_add_once(cells, cell);
	}
	return cells;
}
