// SPDX-License-Identifier: GPL-2.0-or-later
/* What a Kconfig symbol depends on, as far as plain conditions go. "make olddefconfig" has the last
 * word. */
#include "lib/file.h"
#include "lib/process.h"
#include "lib/text.h"
#include "runner/coverage/symbols.h"
#include "runner/kernel/kconfig.h"
#include "lib/json.h"

#define MOST_DEPTH 6
/* These would make every figure that of another kernel, or take one that a guest cannot boot. */
#define NOT_FOR_MEASURING \
	"\\w*(DEBUG(?!_FS)|ASSERT|WARN|TEST|FAULT_INJ|FAIL_|LOCKDEP|PROVE_|SAN\\b|KASAN|KCOV|" \
	"VERIFY|BROKEN)\\w*|" \
	"PREEMPT_RT|RUST|JUMP_LABEL|X86_32|HIGHMEM"

struct definition {
	bool has_prompt, is_tristate;
	Strings *conditions;
};

static char *file_defining(const char *symbol, const char *tree)
{
	g_autofree char *pattern = g_strdup_printf("^(menu)?config[[:space:]]+%s[[:space:]]*$",
						   symbol);
	g_autofree char *files = process_output(ARGV("grep", "-rlE", "--include=Kconfig*",
						     "--exclude-dir=arch", "--exclude-dir=scripts",
						     "--exclude-dir=Documentation",
						     "--exclude-dir=tools", pattern, tree),
						NULL);
	g_autofree char *first = first_match("\\A(.+)$", files);

	return first ? read_file_or_null(first) : NULL;
}

static void read_entry(struct definition *definition, char **line)
{
	for (;
	     *line && matches("(\\s.*|#.*)?", *line) && !matches("\\s*(---)?help(---)?\\s*", *line);
	     line++) {
		char *condition = first_match("^\\s*depends on\\s+([^#]*)", *line);

		definition->has_prompt |= matches("\\s*(bool|tristate|prompt)\\s+[\"'].*", *line);
		definition->is_tristate |= matches("\\s*tristate\\b.*", *line);
		if (condition)
			strings_take(definition->conditions, condition);
	}
}

/* Its conditions begin with those of the if blocks around it. */
static void read_definition(struct definition *definition, const char *symbol, const char *text)
{
	g_autofree char *start = g_strdup_printf("(menu)?config\\s+%s\\s*", symbol);
	g_auto(GStrv) lines = split_lines(text);

	for (char **line = lines; *line; line++) {
		char *condition = first_match("^if\\s+([^#]*)", *line);

		if (condition)
			strings_take(definition->conditions, condition);
		else if (matches("endif\\b.*", *line) && definition->conditions->len)
			strings_remove(definition->conditions, definition->conditions->len - 1);
		if (matches(start, *line)) {
			read_entry(definition, line + 1);
			return;
		}
	}
}

static bool add_symbol(json_t *values, const char *symbol, const char *tree, const char *config,
		       int depth)
{
	g_autofree char *present = kconfig_value(config, symbol);
	g_autoptr(Strings) conditions = strings_new();
	struct definition definition = { .conditions = conditions };
	g_autofree char *text = NULL;

	if (present || json_object_get(values, symbol))
		return true;
	if (depth > MOST_DEPTH || matches(NOT_FOR_MEASURING, symbol))
		return false;
	text = file_defining(symbol, tree);
	read_definition(&definition, symbol, text);
	if (!definition.has_prompt)
		return false;
	json_set_text(values, symbol, definition.is_tristate ? "m" : "y");
	FOR_EACH(char, condition, conditions) {
		g_auto(GStrv) needed = strpbrk(condition, "|(") ? g_new0(char *, 1) :
								  split_on(condition, "& \t\\");

		for (char **name = needed; *name; name++)
			if (matches("[A-Z]\\w+", *name) &&
			    !add_symbol(values, *name, tree, config, depth + 1))
				return false;
	}
	return true;
}

bool symbols_add_with_dependencies(Strings *settings, const char *wanted, const char *tree,
				   const char *config)
{
	g_autofree char *symbol = first_match("\\A(\\w+)=[ym]\\z", wanted);
	g_autoptr(json_t) values = json_object();

	if (!symbol || !add_symbol(values, symbol, tree, config, 0))
		return false;
	JSON_FOR_EACH_KEY(name, values) {
		g_autofree char *setting = g_strjoin("=", name, json_get_text(values, name), NULL);

		strings_add_once(settings, setting);
	}
	return true;
}
