/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * A measurement's identity is the resolved content of all that decides it. It is stored as three
 * lists of conditions, each FIELD=VALUE: those of its run, of its cell and of its variant. Whatever
 * puts two measurements together asks here whether it may.
 */
#include "model/setup.h"

enum pooling {
	POOL_AS_ONE, /* as rounds of one comparison: to reuse, resume or extend */
	POOL_SHARDS, /* the same, from several hosts, each of which pairs its own rounds */
	POOL_SIDE_BY_SIDE, /* shards on machines of their own, which stay apart */
	POOL_ACROSS_RUNS, /* the variants of several runs, in one report */
};

void conditions_add(Strings *conditions, const char *field, const char *value);

/* Adds "FIELD (A against B)" for each that matters to @pooling and differs. */
void conditions_compare(Strings *differences, const Strings *a, const Strings *b,
			enum pooling pooling);
bool conditions_agree(const Strings *a, const Strings *b, enum pooling pooling);

/* All in which two runs differ: their own conditions, and those of cells and variants of one name.
 */
Strings *identity_differences(const struct setup *a, const struct setup *b, enum pooling pooling);

/* An import and a run of an earlier release have none. */
static inline bool setup_has_identity(const struct setup *setup)
{
	return setup->conditions->len;
}
