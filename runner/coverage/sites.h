/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* From a changed line to its code. */

#include "runner/coverage/c_text.h"
#include "runner/coverage/watch.h"

/* One side of one changed file. */
struct source_file {
	const char *path;
	struct c_text *text; /* NULL unless it is C */
	Strings *guards; /* for each line, what the config lacks to build it; or "" */
};
DEFINE_LIST(SourceFiles, struct source_file)

/* One side, while its lines are being placed. */
struct placing {
	struct builds *builds;
	enum side_name side;
	SourceFiles *files;
	GHashTable *explained; /* the names of the functions that have code of a changed line */
};

/* sites.c. For a line within a function. False if the compiler has dropped what it says. */
bool place_statements(struct placing *placing, struct watched_line *line,
		      const struct source_file *file, const struct statement *first,
		      const struct statement *last);
/* Where a statement begins, in code that differs. */
void add_marks_of(struct placing *placing, struct watched_line *line, GArray *sites,
		  const char *file, const struct statement *statement);
/* The same, or failing that its instructions. */
void add_sites_of_statement(struct placing *placing, struct watched_line *line, GArray *sites,
			    const char *file, const struct statement *statement);
void add_site(struct placing *placing, struct watched_line *line, GArray *sites,
	      const struct piece *piece, guint32 offset);
/* The line takes it over, unless it has no site. */
struct part *part_new(void);
bool line_add_part(struct watched_line *line, struct part *part);
void part_free(void *part);

/* inferred.c. For a statement without a mark. False if those around it do not tell. */
bool place_by_inference(struct placing *placing, struct watched_line *line, const char *file,
			const struct statement *statement);

/*
 * definitions.c. For a line that has no code of its own: a macro, data, a type or a Makefile's.
 * It comes after all the others. False if it is data that no function is seen to read.
 */
bool place_definition(struct placing *placing, struct watched_line *line,
		      const struct source_file *file, const struct statement *statement);
