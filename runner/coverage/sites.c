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

/* Its first line alone, where that has a beginning: the later ones may have others of their own. */
void add_sites_of_statement(struct placing *placing, struct watched_line *line, GArray *sites,
			    const char *file, const struct statement *statement)
{
	struct choice choice = { file, statement->first_line, statement->first_line, true };
	guint before = sites->len;

	add_rows(placing, line, sites, choice);
	choice.last_line = statement->last_line;
	if (sites->len == before)
		add_rows(placing, line, sites, choice);
	choice.only_statements = false;
	if (sites->len == before)
		add_rows(placing, line, sites, choice);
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
						   row->kind != ROW_INLINED_CALL && has_call(row);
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

/* Where the compiler knows a condition on one path, it marks that too as beginning after the paths
 * meet. */
static void drop_shared_sites(struct part *part)
{
	for (guint k = 0; k < part->unless->len; k++)
		for (guint i = part->sites->len; i--;)
			if (g_array_index(part->sites, struct site, i).place ==
			    g_array_index(part->unless, struct site, k).place)
				g_array_remove_index(part->sites, i);
}

/*
 * A jump often has no instruction of its own. It was taken whenever its condition ran and the
 * statement after it did not.
 */
static void place_jump(struct placing *placing, struct watched_line *line, const char *file,
		       const struct statement *jump)
{
	const struct statement *owner = statement_owner(jump);
	const struct statement *before = jump->previous, *after = jump->next;
	struct part *part = part_new();

	if (before->kind == STATEMENT_OPEN && after && after->kind == STATEMENT_CLOSE) {
		owner = statement_owner(before);
		after = after->next;
	}
	if (owner && g_str_has_prefix(owner->text, "if("))
		add_sites_of_statement(placing, line, part->sites, file, owner);
	else if (before->kind == STATEMENT_SIMPLE && !statement_owner(before))
		add_sites_of_statement(placing, line, part->sites, file, before);
	if (owner && after && after->kind <= STATEMENT_SIMPLE && !statement_owner(owner))
		add_rows(placing, line, part->unless,
			 (struct choice){ file, after->first_line, after->first_line, true });
	drop_shared_sites(part);
	line_add_part(line, part);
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

static bool place_without_code(struct placing *placing, struct watched_line *line, const char *file,
			       const struct statement *statement)
{
	const struct statement *function = statement->function;
	const struct statement *governor = statement_governor(statement);

	if (!has_code(placing, file, function, function->next->close))
		return false;
	if (statement == function)
		place_head(placing, line, file, function);
	else if (has_code(placing, file, statement, statement))
		return true;
	else if (matches(CALL, statement->text) &&
		 !matches(
			 "return ?(ERR_\\w+|PTR_ERR)\\(.*|(ASSERT|lockdep_\\w+|BUILD_BUG\\w*)\\(.*",
			 statement->text))
		return false;
	else if (statement_is_jump(statement))
		place_jump(placing, line, file, statement);
	/* The compiler has made a conditional move of it. */
	else if (governor && strchr(statement->text, '='))
		add_part_of_statement(placing, line, file, governor);
	return true;
}

bool place_statements(struct placing *placing, struct watched_line *line,
		      const struct source_file *file, const struct statement *first, bool has_more)
{

	bool is_built = true;

	note_code(placing, line, file->path);
	if (has_more)
		add_parts_by_column(placing, line, file->path, true);
	if (!line->parts->len && !add_part_of_statement(placing, line, file->path, first))
		is_built = place_without_code(placing, line, file->path, first);
	if (matches(".*(&&|\\|\\||\\?).*", first->text))
		add_parts_by_column(placing, line, file->path, false);
	return is_built;
}
