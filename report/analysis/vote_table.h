/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* For a kind of cell and a metric: whether it votes, and how much worse it may get. */
#include "report/analysis/comparison.h"

/* Fills @table with today's rows, for a new run to keep. */
void vote_table_fill(VoteTable *table);
/* The run's own; today's, where it has none. */
VoteTable *vote_table_of(const struct run *run);

/* Sets the row's threshold, and whether it stands for IOPS. It has its estimate. */
void vote_table_apply(const VoteTable *table, const struct run *run, struct row *row);
/* @is_measured_elsewhere: another cell of its variant has the metric. */
bool vote_table_gives_vote(const VoteTable *table, const struct run *run, const struct row *row,
			   bool is_measured_elsewhere);
