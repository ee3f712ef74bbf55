/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A variant's changed lines, each with the code that shows it to have run. */

#include "model/blocks.h"
#include "runner/coverage/builds.h"
#include "runner/kernel/source.h"
#include "runner/plan/variant.h"

struct site {
	const char *binary, *function; /* interned */
	guint32 place, end; /* the end only where it is a stretch of code */
};

/* It ran as often as all of its sites did, less the runs of @unless. Both hold struct site. */
struct part {
	GArray *sites, *unless;
};
DEFINE_LIST(Parts, struct part)

struct watched_line {
	struct diff_line *facts;
	Parts *parts;
	GArray *code; /* struct site: all that it compiles to */
	bool is_error_path, is_for_start_or_end;
	bool leaves_no_trace; /* nothing shows whether it ran */
	Strings *symbols; /* that would build it, each as NAME=VALUE */
};
DEFINE_LIST(WatchedLines, struct watched_line)

struct watch {
	FileDiffs *diffs; /* they own the lines' facts */
	WatchedLines *lines; /* of context too */
	char *no_lines; /* why there are none, though the sources differ */
	bool has_same_code, changes_data;
	/* struct site: on each side, the functions that differ, and those that read changed data.
	 */
	GArray *functions[SIDES];
	FunctionFactsList *with_lines; /* the variant's that have a changed line */
	Strings *other_callees; /* those that they begin to call, or call no longer */
	GHashTable *newly_called; /* interned names */
	json_t *binaries; /* of each file of storage code that is compiled */
};
DEFINE_LIST(Watches, struct watch)

/* One of the two that are compared. */
struct built_variant {
	const struct variant *variant;
	const struct source *source;
	const struct kernel *kernel;
};

/* With no @sides, it has no lines. */
struct watch *watch_new(const struct built_variant *sides, GError **error);
void watch_free(void *watch);
typedef struct watch Watch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_free)

static inline enum side_name side_of_line(const struct watched_line *line)
{
	return line->facts->is_removed ? BASELINE_SIDE : VARIANT_SIDE;
}

/* A struct line_runs for each part of that side's lines that ran in a window. */
GArray *watch_runs(const struct watch *watch, enum side_name side, Blocks *blocks);
/* The added line that the instruction comes from; or NULL. */
const struct diff_line *watch_added_line_at(const struct watch *watch, const char *binary,
					    guint32 place);
