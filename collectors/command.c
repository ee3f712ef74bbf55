// SPDX-License-Identifier: GPL-2.0-or-later
/* How long a command took, and the figures that the experiment picks out of its output. */
#include "collectors/collector.h"
#include "lib/units.h"

#include <math.h>

/* A program that reports as it goes has its result last. Unless it is raw, each match would check
 * the rest for UTF-8. */
static char *last_match(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	char *found = NULL;

	if (!regex)
		return NULL;
	for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_free(found);
		found = g_match_info_fetch(match, 1);
	}
	return found;
}

static void derive(const struct derivation *from)
{
	json_t *figures = json_object_get(from->context, "figures");
	/* Only the evidence of an earlier release has the errors apart. */
	g_autofree char *printed =
		g_strconcat(evidence_text(from->measurement, "command", "output") ?: "", "\n",
			    evidence_text(from->measurement, "command", "errors"), NULL);

	measurement_add(from->measurement, "elapsed_s", from->elapsed_ns / 1e9, NULL);
	JSON_FOR_EACH_KEY(name, figures) {
		g_autofree char *text = last_match(json_get_text(figures, name) ?: "", printed);
		double value = NAN;
		g_autofree char *plain = text ? to_ascii(text) : NULL;
		g_autofree char *reason = NULL;

		if (!text)
			reason = g_strdup("the command printed nothing that fits its pattern");
		else if (!parse_printed_number(g_strstrip(text), &value))
			reason = g_strdup_printf(
				"its pattern matched \"%.40s\", which is no number", plain);
		measurement_add(from->measurement, name, value, reason);
	}
}

const struct collector command_collector = { "command", NULL, derive, .only_by_name = true };
