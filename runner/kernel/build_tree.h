/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * The cache's copy of a source, in which one variant after another is built.
 *
 * Before a file is first patched, it is saved in originals/ and named in "touched". Patches are
 * applied to copies of those in staging/, and only then are the files that differ put into tree/.
 * So a patch that fails changes nothing, a kill at any point is mended by the next variant, and
 * make sees new times only on files that really changed.
 */
#include "runner/kernel/source.h"
#include "runner/plan/variant.h"

struct build_tree {
	char *dir, *source_dir;
	int lock; /* make inherits it, so that it is held for as long as a compiler runs */
	Strings *touched;
	const char *label; /* of the source that is laid out */
};

/* Waits for any other patchbench to leave it. */
struct build_tree *build_tree_open(const struct source *source, struct progress *progress,
				   GError **error);
void build_tree_close(struct build_tree *build_tree);
typedef struct build_tree BuildTree;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildTree, build_tree_close)

/* Makes tree/ hold @source, which is the one it was opened for or another commit of that. */
bool build_tree_lay_out(struct build_tree *build_tree, const struct source *source,
			struct progress *progress, GError **error);
/* Applies the patches in staging/ alone. */
bool build_tree_try(struct build_tree *build_tree, const struct variant *variant, GError **error);
/* Makes tree/ the source with the variant's patches. */
bool build_tree_switch(struct build_tree *build_tree, const struct variant *variant,
		       GError **error);

/* The folder that has each patched file as the source has it. */
char *build_tree_originals(const struct build_tree *build_tree);
