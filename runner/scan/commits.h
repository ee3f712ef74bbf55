/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"
#include "model/setup.h"

/* Runs store these, and JSON has them. */
#define COMMIT_SAME_CODE "no code changed"
#define COMMIT_PASSED "passed"
#define COMMIT_FAILED "failed"
#define COMMIT_UNSEEN "lines not seen"
#define COMMIT_UNDECIDED "inconclusive"
#define COMMIT_UNBUILT "does not build"

struct commit {
	char *id, *subject;
	Strings *parents;
	char *patch_id; /* NULL where there is nothing to measure */
	bool has_diff; /* from its first parent */
	Strings *lines; /* those that it changes and that say something, as commit_line() writes
			   them */
	const struct commit *brought_by; /* the commit along the first parents that it came with */
	bool is_of_other_shard;

	struct commit_verdict *verdict; /* NULL until it is known */
	struct commit_verdict
		*so_far; /* it becomes the verdict unless a loss is traced to this commit */
	Strings *failed_cells;
	bool is_stored;
	bool was_in_ends, is_new_in_ends; /* a merge: its result has been compared, and only just */
};
DEFINE_LIST(Commits, struct commit)

/* Those of @good..@tip, each after its parents. One that needs no kernel has its verdict. */
Commits *commits_read(const char *repository, const char *good, const char *tip, GError **error);
/* NULL if it is not among them. */
struct commit *commits_find(const Commits *commits, const char *id);
/* From @first up to @end. Such lists borrow their commits. */
Commits *commits_slice(const Commits *commits, guint first, guint end);
/* Lists in which each commit is the only parent of the next, with at most @most from the first that
 * has no verdict. */
DEFINE_LIST(Chains, Commits)
Chains *commits_in_chains(const Commits *commits, guint most);

static inline const char *commit_parent(const struct commit *commit)
{
	return strings_vector(commit->parents)[0];
}

/* It takes @detail over. */
struct commit_verdict *commit_verdict_new(const struct commit *commit, const char *verdict,
					  char *detail, const char *run);
bool commit_is(const struct commit *commit, const char *verdict);

char *commit_line(const char *file, bool is_removed, const char *text);
/* Whether one removes a line that the other adds. */
bool commits_undo_each_other(const struct commit *first, const struct commit *second);
