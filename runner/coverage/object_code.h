/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The functions and variables of an object file, in a form that does not depend on where they lie.
 */

#include "lib/list.h"

struct reference {
	guint32 offset; /* within the piece */
	const char *name; /* interned */
	bool is_call;
};

/* A variable or a function, or a part or a clone of one. */
struct piece {
	const char *name; /* as in the source; interned */
	char *linked_name;
	size_t section;
	guint32 start, size;
	bool is_code;
	bool is_for_start_or_end; /* of a module or the kernel */
	GByteArray *bytes; /* with zeros where it says where something lies */
	GString *targets; /* what it refers to there */
	GArray *references;
};
DEFINE_LIST(Pieces, struct piece)

/* By section and start. Empty for a file that cannot be read, as that of an LTO build. */
Pieces *pieces_read(const char *path);
/* NULL if none covers it. */
struct piece *piece_at(const Pieces *pieces, size_t section, guint64 offset);
/* Whether it defines a global symbol, or else only refers to it. */
bool object_has_global(const char *path, const char *symbol, bool is_defined);
