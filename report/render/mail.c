// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/render/render.h"

/* The indent keeps git from reading any line as "---", "diff -" or a comment. */
#define INDENT "  "
#define TEXT_WIDTH 70
#define MOST_COLUMN_WIDTH 34
#define LEAST_NAME_WIDTH 12

/* The columns of a table that go side by side, and how far apart. */
struct sheet {
	const struct block *table;
	const int *widths;
	guint first_key; /* the keys before it go into titles */
	guint first, end; /* of the columns after the name */
	int gap;
};

static void add_line(GString *out, const char *text, int length)
{
	while (length && text[length - 1] == ' ')
		length--;
	g_string_append_printf(out, "%s%.*s\n", length ? INDENT : "", length, text);
}

/* The lines after the first are indented as far as @lead is long. */
static void add_wrapped(GString *out, const char *lead, const char *text)
{
	g_autofree char *ascii = g_strstrip(to_ascii(text));
	g_autoptr(GString) line = g_string_new(lead);
	size_t room = TEXT_WIDTH - line->len;
	const char *rest = ascii;

	do {
		const char *blank = strlen(rest) > room ?
					    g_strrstr_len(rest, (gssize)room + 1, " ") :
					    NULL;
		size_t length = blank ? (size_t)(blank - rest) : MIN(strlen(rest), room);

		g_string_append_len(line, rest, (gssize)length);
		add_line(out, line->str, (int)line->len);
		g_string_printf(line, "%*s", (int)strlen(lead), "");
		rest += length + strspn(rest + length, " ");
	} while (*rest);
}

static void add_paragraph(GString *out, const char *text)
{
	add_wrapped(out, "", text);
}

/* The word in ASCII, in pieces between which it may be broken. @quoted gets each one's state. */
static Strings *pieces_of(const char *word, GString *quoted)
{
	Strings *pieces = strings_new();
	bool is_quoted = false;

	for (const char *at = word; *at; at++) {
		if (*at == '\\' && !is_quoted && at[1])
			strings_add(pieces, "\\%c", *++at);
		else if (!g_ascii_isprint(*at))
			strings_add(pieces, "'$'\\x%02x''", (guchar)*at);
		else
			strings_add(pieces, "%c", *at);
		is_quoted ^= streq(pieces->pdata[pieces->len - 1], "'");
		g_string_append(quoted, is_quoted ? "'" : " ");
	}
	return pieces;
}

/*
 * A backslash would let the next line's indent into the word. Between backquotes, that is an empty
 * command.
 */
static void add_long_word(GString *out, GString *line, const Strings *pieces, const char *quoted)
{
	const size_t room = TEXT_WIDTH - strlen(" \\");

	for (guint i = 0; i < pieces->len; i++) {
		const char *quote = i && quoted[i - 1] == '\'' ? "'" : "";

		if (line->len + strlen(pieces->pdata[i]) > room) {
			g_string_append_printf(line, "%s`", quote);
			add_line(out, line->str, (int)line->len);
			g_string_printf(line, "  `%s", quote);
		}
		g_string_append(line, pieces->pdata[i]);
	}
}

/* Continued as a shell would take it. Only a word that is too long for any line is broken. */
static void add_command(GString *out, const Strings *words)
{
	const size_t room = TEXT_WIDTH - strlen(" \\");
	g_autoptr(GString) line = g_string_new(NULL);

	FOR_EACH(char, word, words) {
		g_autoptr(GString) quoted = g_string_new(NULL);
		g_autoptr(Strings) pieces = pieces_of(word, quoted);
		g_autofree char *ascii = strings_join(pieces, "");

		if (line->len && line->len + 1 + strlen(ascii) > room) {
			g_string_append(line, " \\");
			add_line(out, line->str, (int)line->len);
			g_string_assign(line, " ");
		}
		list_append(line, " ", "");
		add_long_word(out, line, pieces, quoted->str);
	}
	add_line(out, line->str, (int)line->len);
}

/* Only text that is too long for any line loses its middle. */
static char *fit(const char *text, int width)
{
	g_autofree char *ascii = to_ascii(text);
	int length = (int)strlen(ascii), head = (width - 2) / 2;

	if (length <= width)
		return g_steal_pointer(&ascii);
	return g_strdup_printf("%.*s..%s", head, ascii, ascii + length - (width - 2 - head));
}

static const struct column *column_at(const struct block *table, guint index)
{
	return table->columns->pdata[index];
}

static int *measure_columns(const struct block *table)
{
	int *widths = g_new0(int, table->columns->len + 1);

	for (guint column = 0; column < table->columns->len; column++) {
		for (guint row = 0; row <= table->rows->len; row++) {
			g_autofree char *text = fit(row ? table_text(table, row - 1, column) :
							  column_at(table, column)->heading,
						    column < table->key_count ||
								    table->stays_whole ?
							    G_MAXINT :
							    MOST_COLUMN_WIDTH);

			widths[column] = MAX(widths[column], (int)strlen(text));
		}
	}
	return widths;
}

static bool is_shown(const struct sheet *sheet, guint column)
{
	bool wanted = column <= sheet->table->key_count ?
			      column >= sheet->first_key :
			      column >= sheet->first && column < sheet->end;

	return wanted && sheet->widths[column];
}

static bool fits(const struct sheet *sheet)
{
	int width = -sheet->gap;

	for (guint column = 0; column < sheet->table->columns->len; column++)
		width += is_shown(sheet, column) ? sheet->widths[column] + sheet->gap : 0;
	return width <= TEXT_WIDTH;
}

enum line { LINE_HEADINGS, LINE_RULE, LINE_ROW, LINE_ROW_WITHOUT_KEYS, LINE_ROW_WITHOUT_NAME };

static void add_table_line(GString *out, const struct sheet *sheet, enum line kind, guint row)
{
	g_autoptr(GString) line = g_string_new(NULL);

	for (guint index = 0; index < sheet->table->columns->len; index++) {
		const struct column *column = column_at(sheet->table, index);
		int width = sheet->widths[index];
		g_autofree char *text = NULL;

		if (!is_shown(sheet, index))
			continue;
		if (kind == LINE_RULE)
			text = g_strnfill(*column->heading ? width : 0, '-');
		else if (kind == LINE_ROW_WITHOUT_NAME)
			text = fit(index ? table_text(sheet->table, row, index) : "", width);
		else if (kind == LINE_HEADINGS)
			text = fit(column->heading, width);
		else
			text = fit(kind == LINE_ROW || index >= sheet->table->key_count ?
					   table_text(sheet->table, row, index) :
					   "",
				   width);
		g_string_append_printf(line, "%*s%*s",
				       column->alignment == ALIGN_RIGHT ? width : -width, text,
				       sheet->gap, "");
	}
	add_line(out, line->str, (int)line->len);
}

static void add_title(GString *out, const struct sheet *sheet, guint row)
{
	g_autoptr(GString) title = g_string_new(NULL);

	for (guint column = 0; column < sheet->first_key; column++) {
		g_autofree char *part = g_strdup_printf("%s %s",
							column_at(sheet->table, column)->heading,
							table_text(sheet->table, row, column));

		list_append(title, ", ", part);
	}
	if (title->len)
		add_paragraph(out, g_string_append_c(title, ':')->str);
}

/* A name that is too long for its column gets a line above its figures. */
static bool add_long_name(GString *out, const struct sheet *sheet, guint row)
{
	g_autofree char *name = fit(table_text(sheet->table, row, 0), TEXT_WIDTH);

	if ((int)strlen(name) <= sheet->widths[0])
		return false;
	add_line(out, name, (int)strlen(name));
	if (*table_text(sheet->table, row, 1))
		add_table_line(out, sheet, LINE_ROW_WITHOUT_NAME, row);
	return true;
}

static void add_sheet(GString *out, const struct sheet *sheet)
{
	const struct block *table = sheet->table;

	for (guint row = 0; row < table->rows->len; row++) {
		if (!table_keys_repeat(table, row, 0, sheet->first_key)) {
			g_string_append(out, row ? "\n" : "");
			add_title(out, sheet, row);
			add_table_line(out, sheet, LINE_HEADINGS, 0);
			if (!table->stays_whole)
				add_table_line(out, sheet, LINE_RULE, 0);
		}
		if (table->stays_whole && add_long_name(out, sheet, row))
			continue;
		add_table_line(out, sheet,
			       table_keys_repeat(table, row, 0, table->key_count) ?
				       LINE_ROW_WITHOUT_KEYS :
				       LINE_ROW,
			       row);
	}
}

static bool keys_leave_room(struct sheet sheet)
{
	for (; sheet.first < sheet.table->columns->len; sheet.first++) {
		sheet.end = sheet.first + 1;
		if (!fits(&sheet))
			return false;
	}
	return true;
}

static bool keys_run_together(const struct block *table, guint column)
{
	g_autoptr(GHashTable) originals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
								NULL);

	for (guint row = 0; row < table->rows->len; row++) {
		const char *key = table_text(table, row, column);
		g_autofree char *ascii = to_ascii(key);
		const char *earlier = g_hash_table_lookup(originals, ascii);

		if (earlier && !streq(earlier, key))
			return true;
		g_hash_table_insert(originals, g_steal_pointer(&ascii), (void *)key);
	}
	return false;
}

/* A copy of the rows, in which keys that differ only in an accent or the like still differ in
 * ASCII. */
static StringLists *with_distinct_keys(const struct block *table)
{
	StringLists *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);

	FOR_EACH(Strings, row, table->rows)
		g_ptr_array_add(rows, strings_of(strings_vector(row)));
	for (guint column = 0; column < table->key_count; column++) {
		if (!keys_run_together(table, column))
			continue;
		FOR_EACH(Strings, row, rows) {
			g_autofree char *key = column < row->len ? row->pdata[column] : NULL;

			if (key)
				row->pdata[column] = to_ascii_exactly(key);
		}
	}
	return rows;
}

/* Never wraps. It closes the gaps, then moves keys into titles, and at last splits the columns. */
static void lay_out_table(GString *out, const struct block *table)
{
	g_autofree int *widths = measure_columns(table);
	guint count = table->columns->len;
	struct sheet sheet = { table, widths, 0, table->key_count + 1, count, 2 };
	bool may_move_keys = true;

	if (table->title) {
		g_autofree char *title = g_strconcat(table->title, ":", NULL);

		add_paragraph(out, title);
	}
	if (table->stays_whole && !fits(&sheet))
		sheet.gap = 1;
	while (table->stays_whole && !fits(&sheet) && widths[0] > LEAST_NAME_WIDTH)
		widths[0]--;
	if (table->keeps_keys && !fits(&sheet) &&
	    fits(&(struct sheet){ table, widths, 0, sheet.first, count, 1 }))
		sheet.gap = 1;
	else if (table->keeps_keys && keys_leave_room(sheet))
		may_move_keys = false;
	while (may_move_keys && !fits(&sheet) &&
	       (sheet.gap == 2 || sheet.first_key < table->key_count)) {
		sheet.first_key += sheet.gap == 1;
		sheet.gap = 3 - sheet.gap;
	}
	if (!fits(&sheet))
		sheet.gap = 2;
	do {
		while (!fits(&sheet) && sheet.end > sheet.first + 1)
			sheet.end--;
		g_string_append(out, sheet.first > table->key_count + 1 ? "\n" : "");
		add_sheet(out, &sheet);
		sheet.first = sheet.end;
		sheet.end = count;
	} while (sheet.first < count);
}

/* Source cannot be folded, so these lines may be long. */
static void add_listing(GString *out, const struct block *table)
{
	g_autofree int *widths = measure_columns(table);

	add_paragraph(out, table->title);
	for (guint row = 0; row < table->rows->len; row++) {
		for (guint i = 0; i < table->columns->len; i++) {
			g_autofree char *text = to_ascii(table_text(table, row, i));

			g_string_append_printf(
				out,
				column_at(table, i)->alignment == ALIGN_RIGHT ? "  %*s" : "  %-*s",
				widths[i], text);
		}
		g_string_set_size(out, strlen(g_strchomp(out->str)));
		g_string_append_c(out, '\n');
	}
}

static void add_table(GString *out, const struct block *table)
{
	g_autoptr(StringLists) rows = with_distinct_keys(table);
	struct block in_ascii = *table;

	in_ascii.rows = rows;
	lay_out_table(out, &in_ascii);
}

char *render_mail(const Document *document)
{
	GString *out = g_string_new(NULL);

	FOR_EACH(struct block, block, document) {
		if (block->words)
			add_command(out, block->words);
		else if (block->text)
			add_wrapped(out, block->role == ROLE_ITEM ? "- " : "", block->text);
		else if (block->is_listing)
			add_listing(out, block);
		else
			add_table(out, block);
	}
	return g_string_free(out, FALSE);
}
