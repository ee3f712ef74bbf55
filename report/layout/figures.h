/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Numbers as a table shows them: about three digits, in a unit that suits both sides. */
#include "report/analysis/comparison.h"

struct figures {
	char *heading; /* "IOPS [k]" */
	char *baseline, *value;
	char *change; /* "+12.8% +- 1.1%" */
};

struct figures figures_of(const struct row *row);
void figures_clear(struct figures *figures);
typedef struct figures Figures;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Figures, figures_clear)

/* The parts of that, for tables in which several rows share a unit. */
struct scale {
	double divisor;
	const char *label;
};

struct scale scale_for(const char *unit, double size);
/* The larger of its two sides. */
double row_size(const struct row *row);
/* In percent, whatever its sign. One from a baseline of 0 is larger than any other. */
double size_of_change(const struct row *row);
/* For sorting Rows. */
int largest_change_first(const void *a, const void *b);
char *format_heading(const struct metric *about, const char *unit_label);
char *format_side(double value, bool is_bound);
char *format_change(const struct row *row, struct scale scale);

/* "n/a" for NaN. */
char *format_figure(double value);
char *format_percent(double percent);

/* A percentage of its baseline would say nothing, so its change is given in the metric's unit. */
bool starts_near_zero(const struct row *row);
/* A count that is next to none on both sides, and so mostly of what goes on beside the I/O. */
bool stays_near_zero(const struct row *row);
/* For a sentence, where no heading has the unit. */
char *format_change_alone(const struct row *row);
char *metric_in_words(const struct row *row);
