/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The sentences that the whole set-up and its short list share. */
#include "report/analysis/comparison.h"
#include "report/layout/document.h"

char *short_compiler(const char *version_line);
/* The options that all of @cells have. A title can be wrong; these cannot. */
char *describe_job(const struct setup *setup, const CellFactsList *cells);
void say_box(Document *document, const struct environment *box, bool is_target);
void say_guest(Document *document, const struct environment *guest, const struct run *run);
void say_method(Document *document, const struct comparison *comparison);
void say_names(Document *document, const struct comparison *comparison);
void say_state(Document *document, const struct run *run);
