/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* An architecture that kernels and the agent can be built for. */
struct arch {
	const char *name; /* as kbuild's ARCH, and machine files, have it */
	const char *uname;
	const char *symbol; /* its configs have this line */
	const char *image; /* in the object tree */
	const char *triplet;
};

/* By either name; NULL if it is none of ours. */
const struct arch *arch_find(const char *name);
/* What goes before "gcc" on this host: nothing, or the cross compiler's prefix. */
char *arch_tool_prefix(const struct arch *arch);
