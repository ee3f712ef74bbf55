// SPDX-License-Identifier: GPL-2.0-or-later
/* The gate as JUnit XML: a test case for each gated figure. */
#include "report/render/render.h"

#include "report/layout/figures.h"
#include "report/analysis/gate.h"
#include "report/analysis/covered.h"

struct case_counts {
	int tests, failures, errors, skipped;
};

static void add_attribute(GString *out, const char *name, const char *value)
{
	g_autofree char *escaped = escape_markup(value);

	g_string_append_printf(out, " %s=\"%s\"", name, escaped);
}

/* @outcome is "failure", "error", "skipped", or NULL for a pass. */
static void add_case(GString *out, struct case_counts *counts, const char *class, const char *name,
		     const char *outcome, const char *message)
{
	counts->tests++;
	counts->failures += streq(outcome, "failure");
	counts->errors += streq(outcome, "error");
	counts->skipped += streq(outcome, "skipped");
	g_string_append(out, "    <testcase");
	add_attribute(out, "classname", class);
	add_attribute(out, "name", name);
	if (!outcome) {
		g_string_append(out, "/>\n");
		return;
	}
	g_string_append_printf(out, ">\n      <%s", outcome);
	add_attribute(out, "message", message);
	g_string_append(out, "/>\n    </testcase>\n");
}

static void add_row(GString *out, struct case_counts *counts, const struct row *row)
{
	g_auto(Figures) figures = figures_of(row);
	g_autofree char *name = g_strconcat(row->cell, *row->cell ? " " : "", row->metric, NULL);
	g_autofree char *sides = row->is_relative ? g_strdup("") :
						    g_strdup_printf(" %s to %s,", figures.baseline,
								    figures.value);
	g_autofree char *limit = row->is_relative && row->threshold.absolute ?
					 g_strdup("absolute") :
					 g_strdup_printf("%g%s", row->threshold.amount,
							 row->threshold.absolute ? "" : "%");
	g_autofree char *message = g_strdup_printf("%s: %s%s %s; the threshold is %s",
						   vote_name(row->vote), figures.heading, sides,
						   figures.change, limit);

	if (row->missing)
		add_case(out, counts, row->variant, name, "error", row->missing);
	else if (row->vote == VOTE_FAIL)
		add_case(out, counts, row->variant, name, "failure", message);
	else if (row->vote == VOTE_INCONCLUSIVE)
		add_case(out, counts, row->variant, name, "skipped", message);
	else
		add_case(out, counts, row->variant, name, NULL, NULL);
}

char *render_junit(const struct comparison *comparison)
{
	g_autoptr(GString) cases = g_string_new(NULL);
	g_autofree char *covered = coverage_summary(comparison);
	g_autofree char *escaped = escape_markup(covered);
	struct case_counts counts = { 0 };

	FOR_EACH(struct row, row, comparison->rows)
		if (row->vote)
			add_row(cases, &counts, row);
	if (comparison->broken)
		add_case(cases, &counts, "patchbench", "the run is whole", "error",
			 comparison->broken);
	if (comparison->unseen)
		add_case(cases, &counts, "patchbench", "the run covers the change", "skipped",
			 comparison->unseen);
	g_string_append_printf(cases, "    <system-out>%s</system-out>\n", escaped);
	return g_strdup_printf("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
			       "  <testsuite name=\"patchbench\" tests=\"%d\" failures=\"%d\" "
			       "errors=\"%d\" skipped=\"%d\">\n%s  </testsuite>\n</testsuites>\n",
			       counts.tests, counts.failures, counts.errors, counts.skipped,
			       cases->str);
}
