/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/layout/selection.h"

/* Each adds its tables of figures to a document. REPORT_LAYOUTS has their names. */
void layout_side(Document *document, struct selection *selection);
/* The same for one cell. */
void layout_cell(Document *document, struct selection *selection, const char *cell);
void layout_stacked(Document *document, struct selection *selection);
void layout_pattern(Document *document, struct selection *selection);
void layout_columns(Document *document, struct selection *selection);
void layout_summary(Document *document, struct selection *selection);

/* After any of those, for a run that repeats options->packed. */
void layout_repeated(Document *document, const struct selection *selection);
void say_whether_pack_agrees(Document *document, const struct selection *selection);

/* What got worse, for layouts that have no room for verdicts. */
void say_what_got_worse(Document *document, const struct selection *selection, const char *variant,
			const char *lead);
bool is_same_kernel(const struct run *run, const char *variant);
