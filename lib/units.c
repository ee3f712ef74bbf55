// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/units.h"

#include "lib/process.h"
#include "lib/text.h"

#include <math.h>

struct unit {
	const char *const *names;
	double factor;
};

bool parse_integer(const char *text, gint64 *value)
{
	return g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, value, NULL);
}

bool parse_number(const char *text, double *value)
{
	char *end;

	if (!*text || text[strspn(text, G_CSET_DIGITS "+-.eE")])
		return false;
	*value = g_ascii_strtod(text, &end);
	return !*end && isfinite(*value);
}

bool parse_boolean(const char *text, bool *value)
{
	g_autofree char *lower = g_ascii_strdown(text, -1);

	*value = g_strv_contains(ARGV("1", "yes", "on", "true", "y"), lower);
	return *value || g_strv_contains(ARGV("0", "no", "off", "false", "n"), lower);
}

static bool parse_with_unit(const char *text, const struct unit *units, gint64 *value)
{
	size_t digits = strspn(text, G_CSET_DIGITS ".");
	g_autofree char *number = g_strndup(text, digits);
	g_autofree char *suffix = g_strchug(g_ascii_strdown(text + digits, -1));
	double amount;

	if (!parse_number(number, &amount))
		return false;
	for (; units->names; units++) {
		if (g_strv_contains(units->names, suffix) && amount * units->factor < 0x1p62) {
			*value = llround(amount * units->factor);
			return true;
		}
	}
	return false;
}

bool parse_size(const char *text, gint64 *bytes)
{
	const struct unit units[] = {
		{ ARGV("", "b"), 1 },
		{ ARGV("k", "kb", "kib"), 0x1p10 },
		{ ARGV("m", "mb", "mib"), 0x1p20 },
		{ ARGV("g", "gb", "gib"), 0x1p30 },
		{ ARGV("t", "tb", "tib"), 0x1p40 },
		{ 0 },
	};

	return parse_with_unit(text, units, bytes);
}

bool parse_duration(const char *text, gint64 *microseconds)
{
	const struct unit units[] = {
		{ ARGV("us", "usec"), 1 },     { ARGV("ms", "msec"), 1e3 },
		{ ARGV("", "s", "sec"), 1e6 }, { ARGV("m", "min"), 60e6 },
		{ ARGV("h"), 3600e6 },	       { 0 },
	};

	return parse_with_unit(text, units, microseconds);
}

char *format_duration(double seconds)
{
	long minutes = lround(seconds / 60);

	if (seconds < 100)
		return g_strdup_printf("%.0f s", seconds);
	if (minutes < 60)
		return g_strdup_printf("%ld min", minutes);
	return g_strdup_printf("%ld h %ld min", minutes / 60, minutes % 60);
}

char *format_exact(double value)
{
	for (int digits = 15;; digits++) {
		char *text = g_strdup_printf("%.*g", digits, value);

		if (digits == 17 || g_ascii_strtod(text, NULL) == value)
			return text;
		g_free(text);
	}
}

bool parse_printed_number(const char *text, double *value)
{
	g_auto(GStrv) groups = split_on(text, ",_'");
	g_autofree char *digits = g_strjoinv("", groups);

	return parse_number(
		matches("[-+]?[1-9]\\d{0,2}([,_']\\d{3})+(\\.\\d*)?", text) ? digits : text, value);
}
