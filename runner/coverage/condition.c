// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/condition.h"

#include "runner/kernel/kconfig.h"

#define MOST_DEPTH 32

struct reading {
	const char *at, *config;
	int depth;
};

struct condition condition_not(struct condition condition)
{
	condition.holds = ALWAYS - condition.holds;
	return condition;
}

struct condition condition_and(struct condition first, struct condition second)
{
	return second.holds < first.holds ? second : first;
}

struct condition condition_or(struct condition first, struct condition second)
{
	return second.holds > first.holds ? second : first;
}

/* Whether the symbol has one of the letters in @values. */
static struct condition is_set_to(const char *symbol, const char *values, const char *config)
{
	g_autofree char *value = kconfig_value(config, symbol);
	bool holds = value && strchr(values, streq(value, "m") ? 'm' : 'y');
	struct condition condition = { holds ? ALWAYS : NEVER };

	g_snprintf(condition.change, sizeof(condition.change), "%s=%c", symbol,
		   holds ? 'n' : values[0]);
	return condition;
}

static struct condition judge_test(const char *test, const char *config)
{
	g_autofree char *symbol = first_match("\\A(?:defined|IS_(?:ENABLED|REACHABLE|BUILTIN|"
					      "MODULE))[ \t(]+CONFIG_(\\w+)[ \t)]*\\z",
					      test);
	g_autofree char *module = symbol ? first_match("\\A(\\w+)_MODULE\\z", symbol) : NULL;

	if (!symbol)
		return (struct condition){ PERHAPS };
	if (matches("IS_(ENABLED|REACHABLE).*", test))
		return is_set_to(symbol, "ym", config);
	if (g_str_has_prefix(test, "IS_MODULE"))
		return is_set_to(symbol, "m", config);
	/* For X=m, Kconfig defines CONFIG_X_MODULE. */
	if (module)
		return condition_or(is_set_to(module, "m", config), is_set_to(symbol, "y", config));
	return is_set_to(symbol, "y", config);
}

static bool take(struct reading *reading, const char *sign)
{
	reading->at += strspn(reading->at, " \t");
	if (!g_str_has_prefix(reading->at, sign))
		return false;
	reading->at += strlen(sign);
	return true;
}

/* Up to the next && or ||, or to the bracket that closes around it. */
static char *take_operand(struct reading *reading)
{
	const char *start = reading->at;

	for (int open = 0; *reading->at; reading->at++) {
		if (!open && (*reading->at == ')' || g_str_has_prefix(reading->at, "&&") ||
			      g_str_has_prefix(reading->at, "||")))
			break;
		open += (*reading->at == '(') - (*reading->at == ')');
	}
	return g_strstrip(g_strndup(start, reading->at - start));
}

static struct condition read_alternatives(struct reading *reading);

static struct condition read_operand(struct reading *reading)
{
	struct condition condition = { PERHAPS };
	g_autofree char *rest = NULL;
	bool is_negated = false;

	while (take(reading, "!"))
		is_negated = !is_negated;
	if (reading->depth < MOST_DEPTH && take(reading, "(")) {
		reading->depth++;
		condition = read_alternatives(reading);
		reading->depth--;
		take(reading, ")");
		rest = take_operand(reading);
		if (*rest)
			condition.holds = PERHAPS;
	} else {
		rest = take_operand(reading);
		condition = judge_test(rest, reading->config);
	}
	return is_negated ? condition_not(condition) : condition;
}

static struct condition read_operands(struct reading *reading)
{
	struct condition condition = read_operand(reading);

	while (take(reading, "&&"))
		condition = condition_and(condition, read_operand(reading));
	return condition;
}

static struct condition read_alternatives(struct reading *reading)
{
	struct condition condition = read_operands(reading);

	while (take(reading, "||"))
		condition = condition_or(condition, read_operands(reading));
	return condition;
}

struct condition condition_read(const char *text, const char *config)
{
	struct reading reading = { text, config };

	return read_alternatives(&reading);
}
