/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Two builds side by side: whose code and data differ, and where each changed line went. */

#include "runner/coverage/diff.h"
#include "runner/coverage/line_table.h"
#include "runner/kernel/objects.h"

/* An object file that has been read. */
struct unit {
	const struct object *object;
	Pieces *pieces;
	GArray *rows; /* of the changed files; NULL until they are asked for */
};
DEFINE_LIST(Units, struct unit)

struct build {
	const struct kernel *kernel;
	Objects *objects; /* those that differ from the other build's come first */
	guint differing;
	Units *units; /* those that have a changed piece, or that were asked for */
	GHashTable *unit_of; /* each of their pieces */
	GHashTable *files; /* the changed ones */
	GHashTable *rows; /* from "FILE:LINE" to a GArray of the rows of those units */
	GHashTable *compiled_lines; /* "FILE:LINE", in the first @searched objects */
	guint searched;
	GHashTable
		*symbols; /* for each binary that was asked for, from a linked name to its places */
	GHashTable *section_places;
};

struct builds {
	struct build sides[SIDES];
	GHashTable *changed; /* the interned names of the functions and variables that differ */
	GHashTable *calls[SIDES]; /* "CALLER CALLEE", for those functions */
};

/* A number of a line that has only moved, as __LINE__ gives it, is no difference. */
struct builds *builds_compare(const struct kernel *baseline, const struct kernel *variant,
			      const FileDiffs *diffs);
void builds_free(struct builds *builds);
typedef struct builds Builds;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builds, builds_free)

bool builds_differ_in(const struct builds *builds, const struct piece *piece);
/* Whether only this side's function calls that. */
bool builds_is_own_call(const struct builds *builds, enum side_name side, const struct piece *from,
			const struct reference *call);

/* NULL if the objects that differ have no code of that line. */
const GArray *build_rows_of(const struct build *build, const char *file, int line);
/* Whether any object has code from one of these lines. It may have to read them all. */
bool build_has_code_of(struct build *build, const char *file, int first_line, int last_line);
/* Adds the objects that refer to a global symbol to its units. */
void build_read_users_of(struct build *build, const char *symbol);
/* The same for the one that has a function. */
void build_read_definition_of(struct build *build, const char *function);
const struct object *build_object_of(const struct build *build, const struct piece *piece);
/* Where the piece begins in its binary; false if the linker left it out. */
bool build_place_of(struct build *build, const struct piece *piece, guint32 *place);
