/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The parts of a report around its table of figures. */
#include "report/analysis/comparison.h"
#include "report/layout/document.h"
#include "report/layout/selection.h"

/* setup_text.c: what was measured, where, and how often. */
void section_setup(Document *document, const struct comparison *comparison, bool is_whole);
/* The same as a short list, with no name of the author's unless @names_variants. */
void section_setup_list(Document *document, const struct comparison *comparison,
			bool names_variants);
/* identity.c: the hashes of the source, the config and the patches. */
void section_identity(Document *document, const struct comparison *comparison);
/* commands_text.c: the fio command, and the line that reproduces the run. */
void section_commands(Document *document, const struct comparison *comparison);
/* The command that takes the microbenchmark which changed most to a real machine. */
void section_hardware(Document *document, const struct comparison *comparison);
/* The same for a reader who has only the mail and the patches. */
void section_repetition(Document *document, const struct comparison *comparison,
			bool leaves_files_out);
/* observed.c: what was asked of the machine beside what it did. */
void section_observed(Document *document, const struct comparison *comparison);
/* What was seen of @subject in every measurement that has it; NULL if that is not one thing. */
const char *observed_throughout(const struct run *run, const char *subject);

/* A variant's column heading. Names seldom fit, so a run of two has "baseline" and "patched". */
char *variant_heading(const struct comparison *comparison, const char *variant);

/* report.c: a bisection's conclusion, and whether a pack is confirmed. */
void section_opening(Document *document, const struct selection *selection);
/* The figures in the layout that was asked for, with their notes. */
void section_tables(Document *document, struct selection *selection);
void section_invalid(Document *document, const struct run *run);
