/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A cell's name as the key columns of a table: "qd=1;batch=1;rw=read" is QD/batch and rw. */
#include "model/run.h"
#include "report/layout/document.h"

/* Adds the key columns for @cells. If they do not all have the same keys, that is one column,
 * "cell". */
void cell_keys_add_columns(struct block *table, const Strings *cells);
/* @cells in their order, with a new list wherever the keys change, as between two matrices. */
StringLists *cells_by_matrix(const Strings *cells);
/* Adds a row that starts with the keys of @cell. */
Strings *cell_keys_add_row(struct block *table, const char *cell);

/* For a sentence: "QD/batch 32/8, rw read". */
char *cell_in_brief(const char *cell);
/* As short as can be: "nvme-tcp randread hipri 32/8", without the keys that all of @cells share. */
char *cell_label_among(const char *cell, const Strings *cells);
/* "4k-randread-q128-j1", and then whatever else the matrix varies. A free label stays as it is. */
char *cell_pattern(const struct run *run, const char *cell);
