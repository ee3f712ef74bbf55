/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/process.h"
#include "runner/kernel/arch.h"
#include "runner/kernel/build_tree.h"
#include "runner/kernel/compiler.h"

/* In the cache. Its name is one that "clean" knows for ours. */
#define CCACHE_FOLDER "objects/00000000000000000000"

/* What stands for the top of the source in the objects' line tables. */
#define TREE_IN_DWARF "/linux"

/* One object tree, and the build tree whose source it is built from. */
struct kbuild {
	const struct build_tree *build_tree;
	const char *objects;
	const char *variant_name;
	struct progress *progress;
	int expected_steps; /* 0 where there is no telling */
	GString *log; /* all that make printed */
	const struct arch *arch;
	const struct compiler *compiler;
	bool is_sandboxed;
	bool is_download; /* its source is, so it writes to no other tree than that one's */
	bool runs_patched_code; /* so it gets to change nothing that other builds use */
	const char *destination; /* a further folder that it may write; or NULL */
	bool is_trial; /* the build tree is thrown away afterwards */
};

/* Runs make with @targets. A failure quotes the compiler's first errors. */
bool kbuild_make(struct kbuild *kbuild, const char *const *targets, GError **error);

/* Runs any other step of a build as make would be run. It sets all of @process but the deadline. */
bool kbuild_run(const struct kbuild *kbuild, const char *dir, const char *const *argv,
		struct process *process, GError **error);
