/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"
#include "lib/progress.h"

#define DEFAULT_KERNEL_SOURCE "/usr/src/linux-source-6.1.tar.xz"

/* Where kernel source comes from: a tarball, or a commit of a git tree. It is only ever read. */
struct source {
	char *path; /* the tarball, or the tree's .git */
	char *commit; /* NULL for a tarball */
	char *identity; /* the same for the same content */
	char *slot; /* its folder in the cache; all commits of one tree share it */
	char *label; /* for reports; no path */
};

/* @argument is a tarball or its URL, DIR[@REF], or NULL for Debian's source. */
struct source *source_find(const char *argument, struct progress *progress, GError **error);
/* Another commit of the same git tree. */
struct source *source_at(const struct source *source, const char *commit, GError **error);
void source_free(struct source *source);
typedef struct source Source;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* Makes @tree hold the source. For git, it rewrites only the files that differ. */
bool source_lay_out(const struct source *source, const char *tree, struct progress *progress,
		    GError **error);
