// SPDX-License-Identifier: GPL-2.0-or-later
/* The numbers that an experiment's own commands printed. */
#include "collectors/collector.h"
#include "lib/units.h"

#include <math.h>

static void derive(const struct derivation *from)
{
	JSON_FOR_EACH(name, json_object_get(from->context, "user_metrics")) {
		const char *metric = json_string_value(name) ?: "";
		g_autofree char *output =
			g_strdup(evidence_text(from->measurement, metric, "output") ?: "");
		g_autofree char *failure = first_match(
			"\\A(.+)$", evidence_text(from->measurement, metric, "failure"));
		double value = NAN;

		if (!failure && !parse_printed_number(g_strstrip(output), &value))
			failure = g_strdup("the command did not print just one number");
		measurement_add(from->measurement, metric, value, failure);
	}
}

const struct collector user_collector = { "user", NULL, derive, .always = true,
					  .needs_no_window = true };
