/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Which code of an object comes from which line, by its DWARF. */

#include "runner/coverage/object_code.h"

enum row_kind {
	ROW_STATEMENT, /* one begins here, so this runs exactly when that does */
	ROW_INSTRUCTIONS, /* the compiler may have moved these out of their branch */
	ROW_INLINED_CALL, /* code of a function that the line calls */
};

struct line_row {
	enum row_kind kind;
	const char *file; /* interned */
	int line, column;
	const struct piece *piece;
	guint32 start, end; /* within that */
};

/* A struct line_row for all that comes from one of @files, a set of paths in the source. */
GArray *line_table_read(const char *path, const Pieces *pieces, GHashTable *files);
