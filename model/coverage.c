// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/coverage.h"

#include <stdlib.h>

/* The observation has the variant as what was asked, and "LINE PART RUNS" for each that ran. */
void measurement_set_line_runs(struct measurement *measurement, const char *variant,
			       const GArray *runs)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < runs->len; i++) {
		const struct line_runs *one = &g_array_index(runs, struct line_runs, i);

		g_string_append_printf(text, "%s%u %u %" G_GUINT64_FORMAT, i ? "," : "", one->line,
				       one->part, one->runs);
	}
	measurement_observe(measurement, SUBJECT_LINES, variant, runs->len ? text->str : "none");
}

static GArray *parse(const char *text)
{
	GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct line_runs));

	for (char *at = (char *)text; at && g_ascii_isdigit(*at); at += *at == ',') {
		struct line_runs one;

		one.line = strtoul(at, &at, 10);
		one.part = strtoul(at, &at, 10);
		one.runs = strtoull(at, &at, 10);
		g_array_append_val(runs, one);
	}
	return runs;
}

GArray *measurement_line_runs(const struct measurement *measurement, const char *variant)
{
	FOR_EACH(struct observation, seen, measurement->observations)
		if (streq(seen->subject, SUBJECT_LINES) && streq(seen->asked, variant))
			return parse(seen->observed);
	return NULL;
}
