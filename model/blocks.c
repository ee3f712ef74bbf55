// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/blocks.h"

#include <stdlib.h>
#include <string.h>

/* QEMU's blocks span two pages at most. */
#define LONGEST_BLOCK 8192

Blocks *blocks_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_array_unref);
}

static GArray *of_binary(Blocks *blocks, const char *binary)
{
	GArray *own = g_hash_table_lookup(blocks, binary);

	if (!own) {
		own = g_array_new(FALSE, FALSE, sizeof(struct code_block));
		g_hash_table_insert(blocks, g_strdup(binary), own);
	}
	return own;
}

void blocks_add(Blocks *blocks, const char *binary, struct code_block block)
{
	g_array_append_val(of_binary(blocks, binary), block);
}

static int compare_places(const void *a, const void *b)
{
	const struct code_block *first = a, *second = b;

	return (first->place > second->place) - (first->place < second->place);
}

char *blocks_to_text(Blocks *blocks)
{
	g_autoptr(GList) binaries = g_list_sort(g_hash_table_get_keys(blocks),
						(GCompareFunc)strcmp);
	GString *text = g_string_new(NULL);

	for (GList *binary = binaries; binary; binary = binary->next) {
		GArray *own = of_binary(blocks, binary->data);

		g_array_sort(own, compare_places);
		g_string_append_printf(text, "@%s\n", (char *)binary->data);
		for (guint i = 0; i < own->len; i++) {
			const struct code_block *block = &g_array_index(own, struct code_block, i);

			g_string_append_printf(text, "%x %x %" G_GINT64_MODIFIER "x\n",
					       block->place, block->last - block->place,
					       block->runs);
		}
	}
	return g_string_free(text, FALSE);
}

Blocks *blocks_parse(const char *text)
{
	Blocks *blocks = blocks_new();
	GArray *own = NULL;

	for (const char *line = text, *end; line && (end = strchr(line, '\n')); line = end + 1) {
		g_autofree char *binary = *line == '@' ? g_strndup(line + 1, end - line - 1) : NULL;
		struct code_block block;
		char *at;

		if (binary)
			own = of_binary(blocks, binary);
		if (binary || !own)
			continue;
		block.place = strtoul(line, &at, 16);
		block.last = block.place + strtoul(at, &at, 16);
		block.runs = strtoull(at, NULL, 16);
		g_array_append_val(own, block);
	}
	return blocks;
}

static guint first_from(const GArray *own, guint32 place)
{
	guint low = 0, high = own->len;

	while (low < high) {
		guint middle = (low + high) / 2;

		if (g_array_index(own, struct code_block, middle).place < place)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct code_block *blocks_within(Blocks *blocks, const char *binary, guint32 start,
				       guint32 end, guint *count)
{
	const GArray *own = g_hash_table_lookup(blocks, binary);
	guint first = own ? first_from(own, start) : 0;

	*count = own ? MAX(first_from(own, end), first) - first : 0;
	return *count ? &g_array_index(own, struct code_block, first) : NULL;
}

guint64 blocks_runs_at(Blocks *blocks, const char *binary, guint32 place)
{
	guint count;
	const struct code_block *near =
		blocks_within(blocks, binary, place - MIN(place, LONGEST_BLOCK), place + 1, &count);
	guint64 runs = 0;

	for (guint i = 0; i < count; i++)
		if (place <= near[i].last)
			runs += near[i].runs;
	return runs;
}
