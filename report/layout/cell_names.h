/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A cell's keys as the columns of a table, or in words. */
#include "report/analysis/comparison.h"
#include "report/layout/document.h"

/* If @cells do not all have the same keys, that is one column, "cell". */
void cell_keys_add_columns(struct block *table, const struct comparison *comparison,
			   const Strings *cells);
/* Its cells in their order, with a new list wherever the keys change, as between two matrices. */
StringLists *cells_by_matrix(const struct comparison *comparison);
/* Adds a row that starts with the keys of @cell. */
Strings *cell_keys_add_row(struct block *table, const char *cell);

/* For a sentence: "QD/batch=32/8 read". */
char *cell_in_brief(const CellKeys *keys);
/* As short as can be: "nvme-tcp randread hipri 32/8", without the keys that all cells share. */
char *cell_label_among(const struct comparison *comparison, const char *cell);
/* "4k-randread-q128-j1", and then whatever else the matrix varies. A free label stays as it is. */
char *cell_pattern(const struct comparison *comparison, const char *cell);

/* For a reader who does not know the matrix: "create-unlink on xfs, 2 CPUs". */
char *cell_in_words(const struct comparison *comparison, const char *cell);
