/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Numbers as a table shows them: about three digits, in a unit that suits both sides. */
#include "report/comparison.h"

struct figures {
	char *heading; /* "IOPS [k]" */
	char *baseline, *value;
	char *change; /* "+12.8% +- 1.1%" */
};

struct figures figures_of(const struct row *row);
void figures_clear(struct figures *figures);
typedef struct figures Figures;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Figures, figures_clear)

/* "n/a" for NaN. */
char *format_figure(double value);
char *format_percent(double percent);
