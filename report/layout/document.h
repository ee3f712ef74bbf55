/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What a report says, before a renderer gives it a shape: paragraphs and tables of finished text.
 */
#include "lib/text.h"

enum alignment { ALIGN_LEFT, ALIGN_RIGHT };

/* How a renderer that has colours shows an entry. */
enum tone { TONE_PLAIN, TONE_GOOD, TONE_BAD, TONE_DOUBTFUL };

struct column {
	char *heading;
	enum alignment alignment;
	GArray *tones; /* enum tone, by row; the rows past its end are plain */
};
DEFINE_LIST(Columns, struct column)

/* What a paragraph is. Only a page has the last four. */
enum role {
	ROLE_PARAGRAPH,
	ROLE_ITEM, /* of a list */
	ROLE_HEADING,
	ROLE_FOLD, /* what follows is folded away under it, up to the next fold's end */
	ROLE_FOLD_END,
	ROLE_PLOT, /* its text is the name of one */
};

/*
 * A table's first columns are keys: they say which cell a row is about. The next names the row.
 * A renderer that lacks room may move keys into titles, and split the columns after the name.
 */
struct block {
	char *text; /* a paragraph; NULL for a table, and "" for a gap */
	enum role role;
	enum tone tone; /* of a heading */
	Strings *words; /* if the paragraph is a command: its words, quoted for a shell */
	char *title; /* of a table; or NULL */
	bool keeps_keys; /* rather split the columns than move keys into titles */
	bool stays_whole; /* it is never split, and has no rule */
	bool is_listing; /* its rows are lines of source, which are never split or folded */
	Columns *columns;
	guint key_count;
	GHashTable *cell_keys; /* borrowed, while rows are added: the keys of each cell */
	StringLists *rows; /* each has a text for each column */
};

DEFINE_LIST(Document, struct block)

Document *document_new(void);
void document_say(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
void document_command(Document *document, const char *const *argv);
/* A command that writes these lines to a file. */
void document_file(Document *document, const char *name, const char *const *lines);
struct block *document_add(Document *document, enum role role, const char *text);
/* Makes a list of the paragraphs from @first on. */
void document_make_list(Document *document, guint first);
void document_gap(Document *document);
/* Takes away a gap that nothing has followed. */
void document_end(Document *document);
/* Adds an empty table, after a gap. */
struct block *document_table(Document *document);

void table_add_column(struct block *table, const char *heading, enum alignment alignment);
/* Returns the list to add its texts to. */
Strings *table_add_row(struct block *table);
/* Adds an entry to the last row. */
void table_add_toned(struct block *table, const char *text, enum tone tone);
enum tone table_tone(const struct block *table, guint row, guint column);
/* "" for a key that is the same as in the row above. */
const char *table_shown_text(const struct block *table, guint row, guint column);
const char *table_text(const struct block *table, guint row, guint column);
bool table_column_is_empty(const struct block *table, guint column);
/* Whether the keys from @first up to @end are those of the row above. */
bool table_keys_repeat(const struct block *table, guint row, guint first, guint end);
