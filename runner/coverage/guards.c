// SPDX-License-Identifier: GPL-2.0-or-later
/* Which lines the preprocessor's conditionals leave out. */
#include "runner/coverage/symbols.h"

#include "runner/coverage/condition.h"

/* One #if that is open. */
struct conditional {
	struct condition this_branch, any_branch; /* whether it is taken; whether one so far is */
};

/* The condition of the directive that begins at @line. */
static struct condition read_directive(char **line, const char *config)
{
	g_autoptr(GString) whole = g_string_new(*line);
	g_autofree char *name = first_match("^#\\s*(\\w+)", *line);
	g_autofree char *text = NULL;
	g_autofree char *test = NULL;

	while (g_str_has_suffix(whole->str, "\\") && line[1])
		g_string_append(g_string_truncate(whole, whole->len - 1), *++line);
	if (streq(name, "else"))
		return (struct condition){ ALWAYS };
	text = first_match("^#\\s*\\w+\\s*(.*?)\\s*(?:/[*/].*)?$", whole->str);
	if (!g_str_has_suffix(name, "def"))
		return condition_read(text ?: "", config);
	test = g_strconcat(g_str_has_suffix(name, "ndef") ? "!" : "", "defined ", text, NULL);
	return condition_read(test, config);
}

static const char *first_guard(const GArray *open)
{
	for (guint i = 0; i < open->len; i++) {
		const struct conditional *conditional = &g_array_index(open, struct conditional, i);

		if (conditional->this_branch.holds == NEVER)
			return conditional->this_branch.change;
	}
	return "";
}

Strings *symbols_lacking_for_lines(const char *text, const char *config)
{
	g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct conditional));
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	Strings *guards = strings_new();

	for (char **line = lines; *line; line++) {
		g_autofree char *directive =
			**line == '#' ? first_match("^#\\s*(if|elif|else|endif)", *line) : NULL;

		if (streq(directive, "if")) {
			struct condition condition = read_directive(line, config);
			struct conditional conditional = { condition, condition };

			g_array_append_val(open, conditional);
		} else if (open->len && matches("elif|else", directive)) {
			struct conditional *inner = &g_array_index(open, struct conditional,
								   open->len - 1);
			struct condition condition = read_directive(line, config);

			inner->this_branch = condition_and(condition_not(inner->any_branch),
							   condition);
			inner->any_branch = condition_or(inner->any_branch, condition);
		}
		strings_add(guards, "%s", first_guard(open));
		if (open->len && streq(directive, "endif"))
			g_array_set_size(open, open->len - 1);
	}
	return guards;
}
