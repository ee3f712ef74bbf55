// SPDX-License-Identifier: GPL-2.0-or-later
/* A line with no code of its own is followed to the code that it changes, or that reads it. */
#include "lib/text.h"
#include "runner/coverage/sites.h"

#define FOR_EACH_FUNCTION(function, placing) \
	FOR_EACH(struct unit, unit, (placing)->builds->sides[(placing)->side].units) \
		FOR_EACH(struct piece, function, unit->pieces) \
			if (!function->is_code) { \
			} else

static const struct reference *reference_at(const struct piece *piece, guint index)
{
	return &g_array_index(piece->references, struct reference, index);
}

static bool is_changed_variable(const struct placing *placing, const char *name)
{
	FOR_EACH(struct unit, unit, placing->builds->sides[placing->side].units)
		FOR_EACH(struct piece, piece, unit->pieces)
			if (!piece->is_code && streq(piece->name, name))
				return builds_differ_in(placing->builds, piece);
	return false;
}

static void add_readers(struct placing *placing, struct watched_line *line, GArray *sites,
			const char *variable)
{
	FOR_EACH_FUNCTION(function, placing)
	for (guint i = 0; i < function->references->len; i++)

		if (streq(reference_at(function, i)->name, variable))
			add_site(placing, line, sites, function, reference_at(function, i)->offset);
}

/* A row of a table of operations runs when the function that it names does. */
static bool place_named_function(struct placing *placing, struct watched_line *line,
				 const char *code)
{
	g_autofree char *name = first_match("=&?([a-z_]\\w*),?\\z", code);
	struct part *part = part_new();

	if (name)
		build_read_definition_of(&placing->builds->sides[placing->side], name);
	FOR_EACH_FUNCTION(function, placing)
	if (streq(function->linked_name, name))
		add_site(placing, line, part->sites, function, 0);
	return line_add_part(line, part);
}

static bool place_data(struct placing *placing, struct watched_line *line,
		       const struct source_file *file, const struct statement *statement,
		       const char *variable)
{
	struct part *part;

	if (place_named_function(placing, line, c_text_code(file->text, line->facts->line)))
		return true;
	if (!g_str_has_prefix(statement->text, "static"))
		build_read_users_of(&placing->builds->sides[placing->side], variable);
	part = part_new();
	add_readers(placing, line, part->sites, variable);
	/* A module's start hands a table on, and others read it later through a pointer. */
	line->is_for_start_or_end &= !strchr(statement->text, '{');
	return line_add_part(line, part);
}

static bool mentions(const struct statement *statement, const Strings *names)
{
	FOR_EACH(char, name, names) {
		g_autofree char *pattern = strstr(statement->text, name) ?
						   g_strdup_printf(".*\\b%s\\b.*", name) :
						   NULL;

		if (pattern && matches(pattern, statement->text))
			return true;
	}
	return false;
}

#define FOR_EACH_STATEMENT(statement, file, placing) \
	FOR_EACH(struct source_file, file, (placing)->files) \
		if (!file->text) { \
		} else \
			FOR_EACH(struct statement, statement, file->text->statements)

/* With the macros that are made of it. */
static Strings *names_for(const struct placing *placing, const char *name)
{
	Strings *names = strings_of(ARGV(name));

	FOR_EACH_STATEMENT(statement, file, placing)
	{
		g_autofree char *macro = statement->kind == STATEMENT_DIRECTIVE &&
							 mentions(statement, names) ?
						 statement_subject(statement) :
						 NULL;

		if (macro)
			strings_add_once(names, macro);
	}
	return names;
}

static bool place_uses(struct placing *placing, struct watched_line *line, const char *name)
{
	g_autoptr(Strings) names = names_for(placing, name);
	struct part *part = part_new();

	FOR_EACH_STATEMENT(statement, file, placing)
	{
		const char *guard = strings_vector(file->guards)[statement->first_line - 1];

		if (!statement->function || !mentions(statement, names))
			continue;
		add_sites_of_statement(placing, line, part->sites, file->path, statement);
		if (*guard && !line->symbols->len)
			strings_add(line->symbols, "%s", guard);
	}
	return line_add_part(line, part);
}

/* The macros' own variables begin with an underscore. False if no function is seen to read those
 * that differ. */
static bool place_changed_variables(struct placing *placing, struct watched_line *line)
{
	g_autoptr(Strings) names = strings_new();
	struct part *part = part_new();

	FOR_EACH(struct unit, unit, placing->builds->sides[placing->side].units)
		FOR_EACH(struct piece, piece, unit->pieces)
			if (!piece->is_code && *piece->name != '_' &&
			    builds_differ_in(placing->builds, piece))
				strings_add_once(names, piece->name);
	FOR_EACH(char, name, names)
		add_readers(placing, line, part->sites, name);
	/* A module's start hands them on, and others read them later through a pointer. */
	line->is_for_start_or_end &= !names->len;
	return line_add_part(line, part) || !names->len;
}

static bool is_unexplained(const struct placing *placing, const struct piece *function)
{
	return builds_differ_in(placing->builds, function) &&
	       !g_hash_table_contains(placing->explained, function->name);
}

static const struct piece *twin_of(const struct placing *placing, const struct piece *function)
{
	FOR_EACH(struct unit, unit, placing->builds->sides[!placing->side].units)
		FOR_EACH(struct piece, other, unit->pieces)
			if (other->name == function->name && other->size == function->size &&
			    other->is_code)
				return other;
	return NULL;
}

/* Where only constants differ, it is those that have to run. */
static void add_differences(struct placing *placing, struct watched_line *line, GArray *sites,
			    const struct piece *function)
{
	const struct piece *twin = twin_of(placing, function);
	guint before = sites->len;

	for (guint at = 1; twin && at < function->size; at++)
		if (function->bytes->data[at] != twin->bytes->data[at] &&
		    function->bytes->data[at - 1] == twin->bytes->data[at - 1])
			add_site(placing, line, sites, function, at);
	if (sites->len == before)
		add_site(placing, line, sites, function, 0);
}

static void place_unexplained(struct placing *placing, struct watched_line *line)
{
	struct part *part = part_new();

	FOR_EACH_FUNCTION(function, placing)
	if (is_unexplained(placing, function))
		add_differences(placing, line, part->sites, function);
	line_add_part(line, part);
}

/* All of a macro's code counts as the line that uses it, so a call under its own condition could
 * hide. */
static void place_new_calls(struct placing *placing, struct watched_line *line)
{
	struct part *part = part_new();

	FOR_EACH_FUNCTION(function, placing)
	for (guint i = 0; is_unexplained(placing, function) && i < function->references->len; i++)
		if (builds_is_own_call(placing->builds, placing->side, function,
				       reference_at(function, i)))
			add_site(placing, line, part->sites, function,
				 reference_at(function, i)->offset);
	line_add_part(line, part);
}

/* These only name what other lines use, so the code that differs is those lines'. */
static bool only_declares(const struct statement *statement)
{
	return statement && matches("#(?!define|undef).*|[^={#]*\\)[^=]*;", statement->text);
}

bool place_definition(struct placing *placing, struct watched_line *line,
		      const struct source_file *file, const struct statement *statement)
{
	g_autofree char *subject = statement ? statement_subject(statement) : NULL;
	g_autofree char *member =
		statement ? first_match("\\A(?:[^=]*\\W)?(\\w+)(?:\\[.*\\]|:\\d+|=.*)?[,;]\\z",
					c_text_code(file->text, line->facts->line)) :
			    NULL;
	bool is_macro = subject && statement->kind == STATEMENT_DIRECTIVE;

	if (subject && !is_macro && is_changed_variable(placing, subject))
		return place_data(placing, line, file, statement, subject);
	if (is_macro && matches(".*\\w\\(.*", c_text_code(file->text, line->facts->line)))
		place_new_calls(placing, line);
	if ((subject ?: member) && !only_declares(statement) &&
	    place_uses(placing, line, subject ?: member))
		return true;
	if (only_declares(statement) && g_hash_table_size(placing->explained))
		return true;
	place_unexplained(placing, line);
	return line->parts->len || place_changed_variables(placing, line);
}
