/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/intake/series.h"

/* Inside a repository, git would take settings from it, and skip files outside the current folder.
 */
#define GIT_WITHOUT_REPOSITORY \
	ARGV("GIT_DIR=/dev/null", "GIT_WORK_TREE", "GIT_CONFIG_GLOBAL=/dev/null", \
	     "GIT_CONFIG_NOSYSTEM=1")

/* Reading a user's repository. None of these writes to it. */

/* All that git printed. */
char *git_read(const char *repository, const char *const *arguments, GError **error);
/* The full hash of a commit. */
char *git_commit(const char *repository, const char *ref, GError **error);
bool git_is_ancestor(const char *repository, const char *older, const char *newer);
/* As the list cites one: 0123456789ab ("the subject"). */
char *git_cite(const char *repository, const char *commit);

char *git_diff(const char *repository, const char *from, const char *to, GError **error);

#define MAX_RANGE_COMMITS 1000
/* A..B: a patch for each commit along B's first parents, which together make exactly B's tree. */
struct series *git_range(const char *repository, const char *from, const char *to, GError **error);
/* One patch that makes @to of @from. NULL if they are the same, or as far apart as releases. */
struct patch *git_difference(const char *repository, const char *from, const char *to);
struct series *git_revert(const char *repository, const char *ref, GError **error);
/* The edits against HEAD, with source files that are new. */
struct series *git_worktree(const char *dir, GError **error);
