// SPDX-License-Identifier: GPL-2.0-or-later
/* One page that needs nothing else: no script, no link, and its plots inside it. */
#include "report/render/render.h"

#define STYLE \
	"body{font:15px/1.45 system-ui,sans-serif;color:#1b1f24;max-width:62rem}\n" \
	"body{margin:2rem auto;padding:0 1rem}\n" \
	"h1{font-size:1.5rem}h2{font-size:1.15rem;margin-top:2rem}\n" \
	"h1,p,li,summary{overflow-wrap:anywhere}p{margin:.1rem 0}.gap{height:.8rem}\n" \
	"ul{margin:0;padding-left:1.2rem}img{max-width:100%}.scroll{overflow-x:auto}\n" \
	"table{border-collapse:collapse;font-variant-numeric:tabular-nums}\n" \
	"caption{text-align:left;white-space:nowrap}caption,.heading{font-weight:600}\n" \
	"th,td{padding:.15rem .7rem;text-align:left;white-space:pre}\n" \
	"th{border-bottom:2px solid #555}tr.first td{border-top:1px solid #ddd}\n" \
	".right{text-align:right}.listing{font:13px/1.2 ui-monospace,monospace}\n" \
	".listing tr.first td{border:0}.good{color:#116329}.doubtful{color:#666}\n" \
	".bad{color:#b3261e;font-weight:600}\n" \
	"pre{background:#f4f5f7;padding:.6rem;white-space:pre-wrap;overflow-wrap:anywhere}\n" \
	"details{border-top:1px solid #ddd;padding:.35rem 0}summary{cursor:pointer}\n" \
	"@media(max-width:40rem){body{margin:1rem auto;padding:0 .6rem}h1{font-size:1.2rem}\n" \
	"table{font-size:12px}.listing{font-size:9px}th,td{padding:.15rem .25rem}\n" \
	"table:not(.listing) :is(th,td):first-child{white-space:pre-wrap}}\n"

static void add_escaped(GString *out, const char *text)
{
	g_autofree char *escaped = escape_markup(text);

	g_string_append(out, escaped);
}

static void add_element(GString *out, const char *tag, const char *class, const char *text)
{
	g_string_append_printf(out, class ? "<%s class=\"%s\">" : "<%s>", tag, class);
	add_escaped(out, text);
	g_string_append_printf(out, "</%s>", tag);
}

static const char *class_of(const struct column *column, enum tone tone)
{
	const char *const tones[] = {
		[TONE_GOOD] = "good", [TONE_BAD] = "bad", [TONE_DOUBTFUL] = "doubtful"
	};

	if (tone != TONE_PLAIN)
		return tones[tone];
	return column->alignment == ALIGN_RIGHT ? "right" : NULL;
}

static void add_table(GString *out, const struct block *table)
{
	g_string_append(out, table->is_listing ? "<div class=\"scroll\"><table class=\"listing\">" :
						 "<div class=\"scroll\"><table>");
	if (table->title)
		add_element(out, "caption", NULL, table->title);
	g_string_append(out, "\n<tr>");
	for (guint i = 0; i < table->columns->len; i++) {
		const struct column *column = table->columns->pdata[i];

		if (!table_column_is_empty(table, i))
			add_element(out, "th", class_of(column, TONE_PLAIN), column->heading);
	}
	g_string_append(out, "</tr>");
	for (guint row = 0; row < table->rows->len; row++) {
		bool repeats = table_keys_repeat(table, row, 0, table->key_count);
		bool is_heading = ((Strings *)table->rows->pdata[row])->len == 1;

		g_string_append(out, is_heading ? "\n<tr class=\"heading\">" :
				     repeats	? "\n<tr>" :
						  "\n<tr class=\"first\">");
		for (guint i = 0; i < table->columns->len; i++)
			if (!table_column_is_empty(table, i))
				add_element(out, "td",
					    class_of(table->columns->pdata[i],
						     table_tone(table, row, i)),
					    table_shown_text(table, row, i));
		g_string_append(out, "</tr>");
	}
	g_string_append(out, "\n</table></div>");
}

static void add_image(GString *out, const struct plot *plot)
{
	g_autofree char *base64 = g_base64_encode((const guchar *)plot->svg, strlen(plot->svg));

	g_string_append(out, "\n<img alt=\"");
	add_escaped(out, plot->title);
	g_string_append_printf(out, "\" src=\"data:image/svg+xml;base64,%s\">", base64);
}

/* It is taken out of @plots. */
static void add_plot(GString *out, Plots *plots, const char *name)
{
	FOR_EACH(struct plot, plot, plots) {
		if (!streq(plot->name, name))
			continue;
		add_element(out, "h2", NULL, plot->title);
		add_image(out, plot);
		g_ptr_array_remove(plots, plot);
		return;
	}
}

static void add_paragraph(GString *out, const struct block *block, Plots *plots)
{
	if (block->role == ROLE_PLOT) {
		add_plot(out, plots, block->text);
	} else if (block->role == ROLE_FOLD) {
		g_string_append(out, "<details>");
		add_element(out, "summary", NULL, block->text);
	} else if (block->role == ROLE_FOLD_END) {
		g_string_append(out, "</details>");
	} else if (!*block->text) {
		add_element(out, "div", "gap", "");
	} else {
		add_element(out,
			    block->role == ROLE_HEADING ? "h2" :
			    block->role == ROLE_ITEM	? "li" :
			    block->words		? "pre" :
							  "p",
			    NULL, block->text);
	}
}

/* Plots that have no place of their own come last. Under folds, they are folded too. */
char *render_html(const Document *document, const Plots *plots)
{
	const struct block *title = document->pdata[0];
	g_autoptr(Plots) left = g_ptr_array_new();
	GString *out = g_string_new(
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta name=\"viewport\" content=\"width=device-width\">\n");
	enum role before = ROLE_HEADING;

	if (plots)
		g_ptr_array_extend(left, (Plots *)plots, NULL, NULL);
	add_element(out, "title", NULL, title->text);
	g_string_append(out, "\n<style>\n" STYLE "</style>\n");
	FOR_EACH(struct block, block, document) {
		if ((block->role == ROLE_ITEM) != (before == ROLE_ITEM))
			g_string_append(out, before == ROLE_ITEM ? "</ul>" : "<ul>");
		if (!block->text)
			add_table(out, block);
		else if (block == title)
			add_element(out, "h1", class_of(&(struct column){ 0 }, block->tone),
				    block->text);
		else
			add_paragraph(out, block, left);
		g_string_append_c(out, '\n');
		before = block->role;
	}
	FOR_EACH(struct plot, plot, left) {
		g_string_append(out, before == ROLE_FOLD_END ? "<details>" : "<details open>");
		add_element(out, "summary", NULL, plot->title);
		add_image(out, plot);
		g_string_append(out, "</details>\n");
	}
	g_string_append(out, "</html>\n");
	return g_string_free(out, FALSE);
}
