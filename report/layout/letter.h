/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The layout "brief": what a maintainer reads in a cover letter. */
#include "report/layout/findings.h"

#define MOST_LETTER_ROWS 8
#define LEAST_LETTER_ROWS 2

/* The claim, the set-up, one table, what got worse, and the coverage. */
void letter_summary(Document *document, struct selection *selection, int most_rows);
/* letter_table.c: the rows that matter most, of all @variants. */
void letter_table(Document *document, struct selection *selection, const Strings *variants,
		  int most_rows);
