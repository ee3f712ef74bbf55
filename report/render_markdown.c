// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/document.h"

static void add_escaped(GString *out, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	for (const char *at = valid; *at; at++) {
		bool inside_word = at > valid && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);

		if (*at == '<' || *at == '>' || *at == '&')
			g_string_append(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
		else if (strchr("\\`*[]|#~$", *at) || (*at == '_' && !inside_word))
			g_string_append_printf(out, "\\%c", *at);
		else
			g_string_append_c(out, g_ascii_iscntrl(*at) ? ' ' : *at);
	}
}

static void add_cell(GString *out, const char *text)
{
	g_string_append(out, "| ");
	add_escaped(out, text);
	g_string_append_c(out, ' ');
}

static void add_table(GString *out, const struct block *table)
{
	FOR_EACH(struct column, column, table->columns)
		add_cell(out, column->heading);
	g_string_append(out, "|\n");
	FOR_EACH(struct column, column, table->columns)
		g_string_append(out, column->alignment == ALIGN_RIGHT ? "|---:" : "|:---");
	g_string_append(out, "|\n");
	for (guint row = 0; row < table->rows->len; row++) {
		bool repeats = table_keys_repeat(table, row, 0, table->key_count);

		for (guint column = 0; column < table->columns->len; column++)
			add_cell(out, repeats && column < table->key_count ?
					      "" :
					      table_text(table, row, column));
		g_string_append(out, "|\n");
	}
}

char *render_markdown(const GPtrArray *document)
{
	GString *out = g_string_new(NULL);

	FOR_EACH(struct block, block, document) {
		if (!block->text) {
			add_table(out, block);
			continue;
		}
		/* As a list, a paragraph's lines stay apart. */
		g_string_append(out, *block->text ? "- " : "");
		add_escaped(out, block->text);
		g_string_append_c(out, '\n');
	}
	return g_string_free(out, FALSE);
}
