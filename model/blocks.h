/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The runs of straight code that ran in a window, each by its place in its binary. */

#include <glib.h>
#include <stdbool.h>

struct code_block {
	guint32 place, last; /* of its first and its last byte. Blocks may overlap. */
	guint64 runs;
};

/* From a binary's name to its struct code_block, in the order of their places. */
typedef GHashTable Blocks;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blocks, g_hash_table_unref)

Blocks *blocks_new(void);
/* Only to make the text, which sorts them. */
void blocks_add(Blocks *blocks, const char *binary, struct code_block block);
/* Each "@BINARY" is followed by lines of PLACE, LAST - PLACE and RUNS, in hexadecimal. */
char *blocks_to_text(Blocks *blocks);
Blocks *blocks_parse(const char *text);
/* How often the instruction there ran. */
guint64 blocks_runs_at(Blocks *blocks, const char *binary, guint32 place);
/* Those that begin from @start up to @end. */
const struct code_block *blocks_within(Blocks *blocks, const char *binary, guint32 start,
				       guint32 end, guint *count);
