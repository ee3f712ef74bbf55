/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What tells a cell from the others of its run. Its name is made of these, and is only printed. */
#include "lib/record.h"

struct cell_key {
	struct record record;
	char *name; /* NULL for a label that is no key, such as "default"; that stands alone */
	char *value;
};
DEFINE_LIST(CellKeys, struct cell_key)
extern const struct record_type cell_key_type;

CellKeys *cell_keys_new(void);
void cell_keys_add(CellKeys *keys, const char *name, const char *value);
CellKeys *cell_keys_copy(const CellKeys *keys);
/* NULL if it has no such key. */
const char *cell_keys_value(const CellKeys *keys, const char *name);
bool cell_keys_are_label(const CellKeys *keys);
/* "qd=1;batch=1" */
char *cell_keys_name(const CellKeys *keys);

/* For what comes with no keys: the column of a CSV, an import, or a run of an earlier release. */
CellKeys *cell_keys_from_label(const char *label);

/* The keys that --cell asks for. In a value, a comma parts values of which any will do. */
CellKeys *cell_keys_wanted(const char *option);
bool cell_value_is_among(const char *value, const char *wanted);
bool cell_keys_match(const CellKeys *keys, const CellKeys *wanted);
