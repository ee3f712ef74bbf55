/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A cell's name as the key columns of a table: "qd=1;batch=1;rw=read" is QD/batch and rw. */
#include "report/document.h"

/* Adds the key columns for @cells. If they do not all have the same keys, that is one column,
 * "cell". */
void cell_keys_add_columns(struct block *table, const GPtrArray *cells);
/* Adds a row that starts with the keys of @cell. */
GPtrArray *cell_keys_add_row(struct block *table, const char *cell);
