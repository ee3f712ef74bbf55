// SPDX-License-Identifier: GPL-2.0-or-later
/* A few lines: each metric's range over the cells, and what got worse. */
#include "report/layout/layouts.h"

#include "report/layout/cell_names.h"
#include "report/layout/figures.h"
#include "report/layout/findings.h"

#include <math.h>

#define MOST_CELLS_NAMED 3

enum loss {
	LOSS_NONE,
	LOSS_SHOWN,
	LOSS_UNTESTED,
	LOSS_EMULATED,
	LOSS_UNCLEAR,
	LOSS_UNKNOWN,
	GAIN_UNTESTED
};

static char *format_range(double low, double high)
{
	int decimals = fmin(fabs(low), fabs(high)) < 0.95 || fmax(fabs(low), fabs(high)) < 9.95 ||
		       (low < -99 && low > -100);
	g_autofree char *from = g_strdup_printf("%+.*f", decimals, low);
	g_autofree char *to = g_strdup_printf("%+.*f", decimals, high);

	return streq(from, to) ? g_strdup_printf("%s%%", from) :
				 g_strdup_printf("%s..%s%%", from, to);
}

static enum loss loss_of(const struct row *row)
{
	double gain = (row->estimate.value - row->estimate.baseline) *
		      (row->about.better == BETTER_HIGHER ? 1 : -1);

	if (row->about.better == BETTER_NEITHER)
		return LOSS_NONE;
	if (row->verdict == VERDICT_WORSE)
		return LOSS_SHOWN;
	if (row->verdict == VERDICT_NEUTRAL && gain < 0)
		return LOSS_EMULATED;
	if (row->verdict == VERDICT_MISSING && !row->measured)
		return row->vote ? LOSS_UNKNOWN : LOSS_NONE;
	if (row->missing)
		return row->is_untimed ? LOSS_NONE : LOSS_UNKNOWN;
	if (row->verdict == VERDICT_NONE)
		return gain < 0 ? LOSS_UNTESTED : GAIN_UNTESTED;
	if (row->verdict == VERDICT_UNCLEAR && !row_is_no_worse(row))
		return LOSS_UNCLEAR;
	return LOSS_NONE;
}

/* Without it, an unclear figure whose estimate is a gain would read as a gain. */
static void append_worst_case(GString *text, const struct row *row)
{
	double change = row->about.better == BETTER_HIGHER ? row->interval.low_pct :
							     row->interval.high_pct;

	if (isfinite(change))
		g_string_append_printf(text, " (at worst %+.*f%%)", fabs(change) < 9.95, change);
}

static void append_change(GString *text, const struct row *row)
{
	double change = estimate_change_pct(&row->estimate);
	g_autofree char *absolute = format_change_alone(row);

	if (!isfinite(change))
		return;
	if (starts_near_zero(row)) {
		list_append(text, " ", absolute);
		return;
	}
	g_string_append_printf(text, " %+.*f%%", fabs(change) < 0.095 ? 2 : 1, change);
	if (loss_of(row) == LOSS_UNCLEAR)
		append_worst_case(text, row);
}

/* "avg lat +9.1% at 32/8, +2.0% at 1/1", the worst first. */
static void append_losses(GString *text, const struct comparison *comparison, Rows *rows,
			  guint most)
{
	g_ptr_array_sort(rows, largest_change_first);
	for (guint i = 0; i < MIN(rows->len, most); i++) {
		const struct row *row = rows->pdata[i];
		g_autofree char *cell =
			comparison->cells->len > 1 ?
				cell_in_brief(comparison_keys(comparison, row->cell)) :
				NULL;

		if (!i)
			list_append(text, "; ", row->about.heading);
		g_string_append(text, i ? "," : "");
		append_change(text, row);
		if (cell)
			g_string_append_printf(text, " at %s", cell);
	}
	if (rows->len > most)
		g_string_append_printf(text, " and in %u more cell%s", rows->len - most,
				       rows->len > most + 1 ? "s" : "");
}

static char *list_losses(const struct selection *selection, const char *variant, enum loss kind)
{
	g_autoptr(Strings) metrics = selection_watched_metrics(selection);
	GString *text = g_string_new(NULL);

	FOR_EACH(char, metric, metrics) {
		g_autoptr(Rows) rows = g_ptr_array_new();

		FOR_EACH(char, cell, selection->comparison->cells) {
			const struct row *row = selection_row(selection, variant, cell, metric);

			if (row && loss_of(row) == kind)
				g_ptr_array_add(rows, (void *)row);
		}
		append_losses(text, selection->comparison, rows,
			      kind == LOSS_SHOWN || kind == LOSS_UNTESTED ? MOST_CELLS_NAMED : 1);
	}
	return g_string_free(text, FALSE);
}

bool is_same_kernel(const struct run *run, const char *variant)
{
	const struct variant_facts *facts = setup_find_variant(run->setup, variant);
	const struct variant_facts *baseline = setup_find_variant(run->setup, run->baseline);

	if (!facts || !baseline)
		return false;
	return run->setup->measures_noise ||
	       (facts->same_code && baseline == run->setup->variants->pdata[0] &&
		g_strv_equal(strings_vector(facts->settings), strings_vector(baseline->settings)));
}

void say_what_got_worse(Document *document, const struct selection *selection, const char *variant,
			const char *lead)
{
	const char *const formats[] = {
		[LOSS_SHOWN] = "Worse%s: %s",
		[LOSS_UNTESTED] = "Worse%s, on too few samples to test: %s",
		[LOSS_EMULATED] = "Slower to emulate%s, which says nothing of hardware: %s",
		[LOSS_UNCLEAR] = "Too noisy to rule out a loss%s: %s",
		[LOSS_UNKNOWN] = "Not known%s, since figures are missing: %s"
	};
	const struct run *run = selection->comparison->run;
	g_autofree char *untested = list_losses(selection, variant, GAIN_UNTESTED);
	bool has_loss = false;

	if (is_same_kernel(run, variant)) {
		document_say(document, "Both sides are the same kernel%s, so every change is noise",
			     lead);
		return;
	}
	for (enum loss kind = LOSS_SHOWN; kind <= LOSS_UNKNOWN; kind++) {
		g_autofree char *list = list_losses(selection, variant, kind);

		has_loss |= *list;
		if (*list)
			document_say(document, formats[kind], lead, list);
	}
	if (has_loss)
		return;
	if (*untested)
		document_say(document,
			     "No figure is worse%s, but there are too few samples to test that",
			     lead);
	else if (run->setup->lost->len || setup_missing_shards(run->setup) ||
		 !streq(run->state, RUN_FINISHED))
		document_say(document, "No figure is worse%s, but some results are not here", lead);
	else
		document_say(document, "Nothing that was measured got worse%s", lead);
}

static void say_range(Document *document, const struct selection *selection, const char *variant,
		      const char *metric)
{
	double low = NAN, high = NAN;
	int cells = 0, unclear = 0;
	g_autofree char *range = NULL;
	g_autofree char *noise = NULL;
	g_autoptr(Rows) from_zero = g_ptr_array_new();
	g_autoptr(GString) absolute = g_string_new(NULL);

	FOR_EACH(char, cell, selection->comparison->cells) {
		const struct row *row = selection_row(selection, variant, cell, metric);
		double change = row ? estimate_change_pct(&row->estimate) : NAN;

		if (!row)
			continue;
		if (starts_near_zero(row) && row->estimate.value != row->estimate.baseline &&
		    !isnan(row->estimate.value))
			g_ptr_array_add(from_zero, (void *)row);
		if (!isfinite(change) || starts_near_zero(row))
			continue;
		low = fmin(low, change);
		high = fmax(high, change);
		cells++;
		unclear += row->verdict == VERDICT_UNCLEAR;
	}
	append_losses(absolute, selection->comparison, from_zero, MOST_CELLS_NAMED);
	if (absolute->len)
		document_say(document, "%s", absolute->str);
	if (!cells)
		return;
	range = format_range(low, high);
	noise = unclear == cells ?
			g_strdup(" (within the noise)") :
			g_strdup_printf(" (within the noise in %d of %d cells)", unclear, cells);
	document_say(document, "%s %s%s",
		     metric_describe_on(metric, run_is_counted(selection->comparison->run)).heading,
		     range, unclear ? noise : "");
}

void layout_summary(Document *document, struct selection *selection)
{
	FOR_EACH(char, variant, selection->comparison->variants) {
		document_gap(document);
		document_say(document, "%s against %s:", variant,
			     selection->comparison->run->baseline);
		FOR_EACH(char, metric, selection->metrics)
			say_range(document, selection, variant, metric);
		say_what_got_worse(document, selection, variant, "");
	}
}
