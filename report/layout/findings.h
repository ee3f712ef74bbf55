/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What a variant's figures show, for a summary. */
#include "report/layout/selection.h"

/*
 * One of twenty unchanged figures reads better or worse by chance. So these gains and losses are
 * those that stand out among as many figures as there are. Each list has the largest first.
 */
struct findings {
	Rows *all; /* in the order of a table */
	Rows *gains, *losses;
	Rows *possible_losses; /* neither shown nor ruled out */
	int compared, missing; /* figures that have both sides, and that lack a sample */
	bool is_untested; /* there are too few samples for any interval */
};

struct findings findings_of(const struct selection *selection, const char *variant);
void findings_clear(struct findings *findings);
typedef struct findings RowFindings;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowFindings, findings_clear)

/* The first of @rows; but on the counted clock, that of the kernel's instructions if it matters. */
const struct row *leading_row(const Rows *rows);
bool is_of_instructions(const struct row *row);
/* Whether its interval rules out a loss beyond the threshold. */
bool row_is_no_worse(const struct row *row);
