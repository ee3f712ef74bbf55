// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/sites.h"

#include "lib/text.h"

#define CALL ".*\\b(?!(if|for|while|switch|return|sizeof)\\b)\\w+\\(.*"

struct part *part_new(void)
{
	struct part part = { g_array_new(FALSE, FALSE, sizeof(struct site)),
			     g_array_new(FALSE, FALSE, sizeof(struct site)) };

	return g_memdup2(&part, sizeof(part));
}

void part_free(void *pointer)
{
	struct part *part = pointer;

	g_array_unref(part->sites);
	g_array_unref(part->unless);
	g_free(part);
}

bool line_add_part(struct watched_line *line, struct part *part)
{
	bool has_sites = part->sites->len;

	if (has_sites)
		g_ptr_array_add(line->parts, part);
	else
		part_free(part);
	return has_sites;
}

static struct build *build_of(const struct placing *placing)
{
	return &placing->builds->sides[placing->side];
}

static bool locate(struct placing *placing, struct site *site, const struct piece *piece,
		   guint32 start, guint32 end)
{
	guint32 place;

	if (!build_place_of(build_of(placing), piece, &place))
		return false;
	*site = (struct site){ g_intern_string(build_object_of(build_of(placing), piece)->binary),
			       piece->name, place + start, place + end };
	return true;
}

void add_site(struct placing *placing, struct watched_line *line, GArray *sites,
	      const struct piece *piece, guint32 offset)
{
	struct site site;

	if (!locate(placing, &site, piece, offset, offset))
		return;
	/* One instruction may begin a statement twice over. */
	if (sites->len && g_array_index(sites, struct site, sites->len - 1).place == site.place)
		return;
	g_array_append_val(sites, site);
	line->is_for_start_or_end &= piece->is_for_start_or_end;
}

/* Which rows to take. */
struct choice {
	const char *file;
	int first_line, last_line;
	bool only_statements;
	int column; /* 0 for any */
};

static void add_rows(struct placing *placing, struct watched_line *line, GArray *sites,
		     struct choice choice)
{
	for (int number = choice.first_line; number <= choice.last_line; number++) {
		const GArray *rows = build_rows_of(build_of(placing), choice.file, number);

		for (guint i = 0; rows && i < rows->len; i++) {
			const struct line_row *row = &g_array_index(rows, struct line_row, i);

			if (builds_differ_in(placing->builds, row->piece) &&
			    (row->kind == ROW_STATEMENT || !choice.only_statements) &&
			    (!choice.column || choice.column == row->column))
				add_site(placing, line, sites, row->piece, row->start);
		}
	}
}

/* Its first line alone, where that has one: the later ones may have others of their own. */
void add_marks_of(struct placing *placing, struct watched_line *line, GArray *sites,
		  const char *file, const struct statement *statement)
{
	struct choice choice = { file, statement->first_line, statement->first_line, true };
	guint before = sites->len;

	add_rows(placing, line, sites, choice);
	choice.last_line = statement->last_line;
	if (sites->len == before)
		add_rows(placing, line, sites, choice);
}

void add_sites_of_statement(struct placing *placing, struct watched_line *line, GArray *sites,
			    const char *file, const struct statement *statement)
{
	guint before = sites->len;

	add_marks_of(placing, line, sites, file, statement);
	if (sites->len == before)
		add_rows(placing, line, sites,
			 (struct choice){ file, statement->first_line, statement->last_line });
}

static bool add_part_of_statement(struct placing *placing, struct watched_line *line,
				  const char *file, const struct statement *statement)
{
	struct part *part = part_new();

	add_sites_of_statement(placing, line, part->sites, file, statement);
	return line_add_part(line, part);
}

static bool has_call(const struct line_row *row)
{
	for (guint i = 0; i < row->piece->references->len; i++) {
		const struct reference *reference = &g_array_index(row->piece->references,
								   struct reference, i);

		if (reference->is_call && reference->name != row->piece->name &&
		    reference->offset >= row->start && reference->offset < row->end)
			return true;
	}
	return false;
}

/* In "if (a) b();" and in "a && b()", the line runs while b() may never do. */
static void add_parts_by_column(struct placing *placing, struct watched_line *line,
				const char *file, bool of_statements)
{
	const GArray *rows = build_rows_of(build_of(placing), file, line->facts->line);
	g_autoptr(GHashTable) columns = g_hash_table_new(NULL, NULL);

	for (guint i = 0; rows && i < rows->len; i++) {
		const struct line_row *row = &g_array_index(rows, struct line_row, i);
		bool begins_part = of_statements ? row->kind == ROW_STATEMENT :
						   row->kind == ROW_INLINED_CALL || has_call(row);
		struct part *part;

		if (!begins_part || !builds_differ_in(placing->builds, row->piece) ||
		    !g_hash_table_add(columns, GINT_TO_POINTER(row->column)))
			continue;
		part = part_new();
		add_rows(placing, line, part->sites,
			 (struct choice){ file, row->line, row->line, of_statements, row->column });
		line_add_part(line, part);
	}
}

static void note_code(struct placing *placing, struct watched_line *line, const char *file)
{
	const GArray *rows = build_rows_of(build_of(placing), file, line->facts->line);

	for (guint i = 0; rows && i < rows->len; i++) {
		const struct line_row *row = &g_array_index(rows, struct line_row, i);
		struct site site;

		if (row->end > row->start && builds_differ_in(placing->builds, row->piece) &&
		    locate(placing, &site, row->piece, row->start, row->end))
			g_array_append_val(line->code, site);
	}
}

/* One that was inlined everywhere has no entry, and runs when its first statement does. */
static void place_head(struct placing *placing, struct watched_line *line, const char *file,
		       const struct statement *head)
{
	for (const struct statement *at = head; at && at->function == head; at = at->next)
		if (at->kind <= STATEMENT_SIMPLE && add_part_of_statement(placing, line, file, at))
			return;
}

static bool has_code(struct placing *placing, const char *file, const struct statement *first,
		     const struct statement *last)
{
	return build_has_code_of(build_of(placing), file, first->first_line,
				 (last ?: first)->last_line);
}

static bool any_row_differs(struct placing *placing, const char *file, int first_line,
			    int last_line, bool needs_call)
{
	for (int number = first_line; number <= last_line; number++) {
		const GArray *rows = build_rows_of(build_of(placing), file, number);

		for (guint i = 0; rows && i < rows->len; i++) {
			const struct line_row *row = &g_array_index(rows, struct line_row, i);

			if (builds_differ_in(placing->builds, row->piece) &&
			    (!needs_call || has_call(row)))
				return true;
		}
	}
	return false;
}

static void infer(struct placing *placing, struct watched_line *line, const char *file,
		  const struct statement *statement)
{
	const struct statement *function = statement->function,
			       *end = function->next->close ?: statement;

	if (any_row_differs(placing, file, function->first_line, end->last_line, false) &&
	    !place_by_inference(placing, line, file, statement))
		line->leaves_no_trace = true;
}

/* Without any code, it was dropped if it calls, and else may have become a part of its neighbours.
 */
static bool place_without_code(struct placing *placing, struct watched_line *line, const char *file,
			       const struct statement *statement)
{
	if (matches(CALL, statement->text) &&
	    !matches("return ?(ERR_\\w+|PTR_ERR)\\(.*|(ASSERT|lockdep_\\w+|BUILD_BUG\\w*)\\(.*",
		     statement->text))
		return false;
	if (statement_is_jump(statement) ||
	    (statement_governor(statement) && matches(".*(=|\\+\\+|--).*", statement->text)))
		infer(placing, line, file, statement);
	return true;
}

static bool place_unmarked(struct placing *placing, struct watched_line *line, const char *file,
			   const struct statement *statement)
{
	const struct statement *function = statement->function;

	/* A call is never moved out of its branch. */
	if ((!statement_governor(statement) ||
	     any_row_differs(placing, file, statement->first_line, statement->last_line, true)) &&
	    add_part_of_statement(placing, line, file, statement))
		return true;
	if (!has_code(placing, file, function, function->next->close))
		return false;
	if (statement == function)
		place_head(placing, line, file, function);
	else if (any_row_differs(placing, file, statement->first_line, statement->last_line, false))
		infer(placing, line, file, statement);
	else if (!has_code(placing, file, statement, statement))
		return place_without_code(placing, line, file, statement);
	return true;
}

/* A later line of a condition may never be evaluated. */
static void add_parts_of_operands(struct placing *placing, struct watched_line *line,
				  const char *file, const struct statement *statement)
{
	int number = line->facts->line;
	struct part *part = part_new();

	add_parts_by_column(placing, line, file, false);
	if (number > statement->first_line)
		add_rows(placing, line, part->sites, (struct choice){ file, number, number });
	line_add_part(line, part);
}

bool place_statements(struct placing *placing, struct watched_line *line,
		      const struct source_file *file, const struct statement *first,
		      const struct statement *last)
{
	struct part *part = part_new();
	bool is_built = true;

	note_code(placing, line, file->path);
	if (last != first)
		add_parts_by_column(placing, line, file->path, true);
	if (line->parts->len == 1 && statement_governor(last) == first)
		infer(placing, line, file->path, last);
	if (!line->parts->len)
		add_marks_of(placing, line, part->sites, file->path, first);
	if (!line_add_part(line, part) && !line->parts->len)
		is_built = place_unmarked(placing, line, file->path, first);
	if (matches(".*(&&|\\|\\||\\?).*", first->text))
		add_parts_of_operands(placing, line, file->path, first);
	return is_built;
}
