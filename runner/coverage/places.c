// SPDX-License-Identifier: GPL-2.0-or-later
/* Where the linker put an object's code. Names alone cannot say, since static functions share them.
 */
#include "runner/coverage/addresses.h"
#include "runner/coverage/builds.h"

static GHashTable *symbols_of(struct build *build, const char *binary)
{
	GHashTable *symbols = g_hash_table_lookup(build->symbols, binary);
	g_autoptr(Addresses) addresses = NULL;

	if (symbols)
		return symbols;
	addresses = addresses_of_binary(build->kernel, binary);
	symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					(GDestroyNotify)g_array_unref);
	FOR_EACH(struct symbol, symbol, addresses) {
		GArray *places = g_hash_table_lookup(symbols, symbol->linked_name);

		if (!places) {
			places = g_array_new(FALSE, FALSE, sizeof(guint32));
			g_hash_table_insert(symbols, g_strdup(symbol->linked_name), places);
		}
		g_array_append_val(places, symbol->place);
	}
	g_hash_table_insert(build->symbols, g_strdup(binary), symbols);
	return symbols;
}

/* The start on which most of its functions agree; 0 if the binary has none of them. */
static guint32 place_of_section(struct build *build, const struct unit *unit, size_t section)
{
	GHashTable *symbols = symbols_of(build, unit->object->binary);
	g_autoptr(GHashTable) votes = g_hash_table_new(NULL, NULL);
	guint32 best = 0, most = 0;

	FOR_EACH(struct piece, piece, unit->pieces) {
		const GArray *places = piece->section == section ?
					       g_hash_table_lookup(symbols, piece->linked_name) :
					       NULL;

		for (guint i = 0; places && i < places->len; i++) {
			guint32 start = g_array_index(places, guint32, i) - piece->start;
			guint count = GPOINTER_TO_UINT(
					      g_hash_table_lookup(votes, GUINT_TO_POINTER(start))) +
				      1;

			g_hash_table_insert(votes, GUINT_TO_POINTER(start),
					    GUINT_TO_POINTER(count));
			best = count > most ? start : best;
			most = MAX(most, count);
		}
	}
	return best;
}

bool build_place_of(struct build *build, const struct piece *piece, guint32 *place)
{
	const struct unit *unit = g_hash_table_lookup(build->unit_of, piece);
	g_autofree char *key = g_strdup_printf("%s %zu", unit->object->path, piece->section);
	void *start;

	if (!g_hash_table_lookup_extended(build->section_places, key, NULL, &start)) {
		start = GUINT_TO_POINTER(place_of_section(build, unit, piece->section));
		g_hash_table_insert(build->section_places, g_steal_pointer(&key), start);
	}
	*place = GPOINTER_TO_UINT(start) + piece->start;
	return start;
}
