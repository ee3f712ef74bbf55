/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/layout/report.h"

/* The rows that a report for people shows, and the notes that they have earned so far. */
struct selection {
	const struct comparison *comparison;
	const struct report_options *options;
	bool gate;
	Strings *metrics; /* in the order shown; a mixed cell has them by direction */
	Strings *notes;
	GHashTable *rows, *all_rows;
	bool splits_directions;
};

struct selection selection_make(const struct comparison *comparison,
				const struct report_options *options);
void selection_clear(struct selection *selection);
typedef struct selection Selection;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

/* NULL where that is not shown. The baseline's figures are in every variant's rows. */
const struct row *selection_row(const struct selection *selection, const char *variant,
				const char *cell, const char *metric);
/* Those that are shown and, whatever was chosen, throughput and latency. */
Strings *selection_watched_metrics(const struct selection *selection);
/* The mark of the note on a row, such as "*" or "*2"; "" if it needs none. */
char *selection_mark(struct selection *selection, const struct row *row);
void selection_say_note(const struct selection *selection, Document *document, guint index);
void selection_add_notes(const struct selection *selection, Document *document);

/* The same as selection_row(), with those that a table leaves out. */
const struct row *selection_any_row(const struct selection *selection, const char *variant,
				    const char *cell, const char *metric);
