/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/intake/series.h"

/* What turning a reference into patches needs to know, and learns. */
struct intake {
	struct progress *progress;
	char *kernel; /* --kernel; without it, a git source makes its own tree the kernel */
	/* A LINUX_VERSION() of @kernel, or of its commit @base; 0 with an error. */
	int (*find_version)(const char *kernel, const char *base, struct progress *progress,
			    GError **error);
	bool has_downloaded;
	bool assumed_default_kernel; /* a version was asked for while @kernel was NULL */
};

/* Whether @reference is no file or name, but git:..., revert:..., worktree:..., a link or a
 * message-id. */
bool intake_knows(const char *reference);
/* Such a reference, or a file; either may end in @vN, @postingN or @alone. */
struct series *intake_load(struct intake *intake, const char *reference, GError **error);
/* A file of a variant folder, which is one patch whatever its subject says. */
struct series *intake_load_part(const char *path, GError **error);

/* The git tree that refs are looked up in: --kernel's, else the current folder's. */
char *intake_repository(const struct intake *intake);
/*
 * The full hash of the commit that a series goes on, in *@base. That stays NULL, with a word to the
 * user, where --kernel has fixed another source.
 */
bool intake_settle_base(struct intake *intake, const struct series *series, const char *name,
			char **base, GError **error);
/* Whether --kernel is a tarball, or names a commit. */
bool intake_kernel_is_fixed(const struct intake *intake);
/* The version that patches on @base will meet, or with no @base those on the kernel; 0 with an
 * error. */
int intake_linux_version(struct intake *intake, const char *base, GError **error);
