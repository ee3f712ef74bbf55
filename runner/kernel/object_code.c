// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/object_code.h"

#include "lib/text.h"
#include "runner/kernel/elf_file.h"

#define HASH_DIGITS 12
#define DISPLACEMENT_BYTES 4
/* Tables of places in the code, which name every function whether it is used or not. */
#define BOOKKEEPING \
	"__mcount_loc|__patchable_function_entries|__bug_table|__jump_table|__ex_table|\\.orc_.*|" \
	"\\.\\w+_sites|\\.ibt_endbr_seal|\\.altinstructions|\\.parainstructions|\\.smp_locks|" \
	"\\.eh_frame|\\.discard.*"

/* A function, or a part or a clone of one. */
struct piece {
	char *name;
	size_t section;
	guint64 start, size;
	GByteArray *code; /* with zeros where it says where something lies */
	GString *targets; /* what it refers to there */
};
DEFINE_LIST(Pieces, struct piece)

struct reading {
	const struct elf_file *file;
	Pieces *pieces; /* by section and start */
	GHashTable *used;
	json_t *targets;
};

static void piece_free(void *pointer)
{
	struct piece *piece = pointer;

	g_free(piece->name);
	g_byte_array_unref(piece->code);
	g_string_free(piece->targets, TRUE);
	g_free(piece);
}

static int compare_places(const void *a, const void *b)
{
	const struct piece *first = *(struct piece *const *)a, *second = *(struct piece *const *)b;

	if (first->section != second->section)
		return first->section < second->section ? -1 : 1;
	return (first->start > second->start) - (first->start < second->start);
}

static int compare_places_and_names(const void *a, const void *b)
{
	return compare_places(a, b) ?:
		       strcmp((*(struct piece *const *)a)->name, (*(struct piece *const *)b)->name);
}

static int compare_with_extent(const void *wanted, const void *element)
{
	const struct piece *place = *(struct piece *const *)wanted;
	const struct piece *piece = *(struct piece *const *)element;
	bool is_within = place->section == piece->section &&
			 place->start - piece->start < piece->size;

	return is_within ? 0 : compare_places(wanted, element);
}

static struct piece *piece_at(const Pieces *pieces, size_t section, guint64 offset)
{
	const struct piece *place = &(struct piece){ .section = section, .start = offset };
	struct piece **found = bsearch(&place, pieces->pdata, pieces->len, sizeof(place),
				       compare_with_extent);

	return found ? *found : NULL;
}

static Pieces *find_pieces(const struct elf_file *file)
{
	Pieces *pieces = g_ptr_array_new_full(1, piece_free);

	for (size_t i = 1; i < file->symbol_count; i++) {
		GElf_Sym symbol;
		const char *name = elf_file_symbol(file, i, &symbol);
		const Elf_Data *data = elf_file_data(file, symbol.st_shndx);
		struct piece *piece;

		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || !symbol.st_size || !data ||
		    symbol.st_value + symbol.st_size > data->d_size ||
		    g_str_has_prefix(name, "__pfx_") || g_str_has_prefix(name, "__cfi_"))
			continue;
		piece = g_new(struct piece, 1);
		*piece = (struct piece){ source_name_of(name), symbol.st_shndx,
					 symbol.st_value,      symbol.st_size,
					 g_byte_array_new(),   g_string_new(NULL) };
		g_byte_array_append(piece->code, (guint8 *)data->d_buf + piece->start, piece->size);
		g_ptr_array_add(pieces, piece);
	}
	g_ptr_array_sort(pieces, compare_places_and_names);
	/* Of several names for the same code, as a system call has, the last is kept, as by the
	 * tally. */
	for (guint i = pieces->len; i-- > 1;)
		if (!compare_places(&pieces->pdata[i - 1], &pieces->pdata[i]))
			g_ptr_array_remove_index(pieces, i - 1);
	return pieces;
}

static void note_target(const struct reading *reading, struct piece *from, const char *name)
{
	if (from)
		g_string_append_printf(from->targets, " %s", name);
	if (from && *name && reading->targets)
		json_member_object(json_member_object(reading->targets, from->name), name);
	if (!from || !streq(from->name, name))
		g_hash_table_add(reading->used, g_strdup(name));
}

/* Static data has no name here, only a section. So which of it a function uses is not compared. */
static void read_relocation(const struct reading *reading, size_t section, bool is_in_code,
			    const GElf_Rela *relocation)
{
	struct piece *from = piece_at(reading->pieces, section, relocation->r_offset);
	bool is_from_next_insn = is_in_code && GELF_R_TYPE(relocation->r_info) != R_X86_64_32S;
	GElf_Sym symbol;
	const char *name = elf_file_symbol(reading->file, GELF_R_SYM(relocation->r_info), &symbol);
	g_autofree char *plain = source_name_of(name);
	const struct piece *to;

	if (GELF_ST_TYPE(symbol.st_info) != STT_SECTION) {
		note_target(reading, from, plain);
		if (from && *plain)
			g_string_append_printf(from->targets, "%+d", (int)relocation->r_addend);
		return;
	}
	to = piece_at(reading->pieces, symbol.st_shndx,
		      relocation->r_addend + (is_from_next_insn ? DISPLACEMENT_BYTES : 0));
	if (to)
		note_target(reading, from, to->name);
}

static void read_relocations(const struct reading *reading, const GRegex *bookkeeping)
{
	for (size_t i = 1; i < reading->file->section_count; i++) {
		Elf_Data *data = elf_file_data(reading->file, i);
		GElf_Shdr header, target;
		GElf_Rela relocation;
		const char *target_name;

		elf_file_section(reading->file, i, &header);
		if (header.sh_type != SHT_RELA)
			continue;
		target_name = elf_file_section(reading->file, header.sh_info, &target);
		if (!(target.sh_flags & SHF_ALLOC) ||
		    g_regex_match(bookkeeping, target_name, 0, NULL))
			continue;
		for (int index = 0; gelf_getrela(data, index, &relocation); index++)
			read_relocation(reading, header.sh_info, target.sh_flags & SHF_EXECINSTR,
					&relocation);
	}
}

static bool starts_x86_branch(const guint8 *code, guint at)
{
	bool is_conditional = at && code[at - 1] == 0x0f && (code[at] & 0xf0) == 0x80;

	return code[at] == 0xe8 || code[at] == 0xe9 || is_conditional;
}

/*
 * The assembler itself fills in branches within a section. Bytes that look like one, and lead to
 * the very start of another function, are taken to be one.
 */
static void read_local_branches(const struct reading *reading, struct piece *piece)
{
	guint8 *code = piece->code->data;

	for (guint at = 0; at + DISPLACEMENT_BYTES < piece->size; at++) {
		guint64 target = piece->start + at + 1 + DISPLACEMENT_BYTES;
		const struct piece *to;
		gint32 displacement;

		if (!starts_x86_branch(code, at))
			continue;
		memcpy(&displacement, code + at + 1, sizeof(displacement));
		target += displacement;
		to = displacement ? piece_at(reading->pieces, piece->section, target) : NULL;
		if (!to || to->start != target)
			continue;
		memset(code + at + 1, 0, sizeof(displacement));
		note_target(reading, piece, to->name);
		at += DISPLACEMENT_BYTES;
	}
}

static void add_to_hash(json_t *hashes, const struct piece *piece)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA1);

	hash_add(hash, json_get_text(hashes, piece->name) ?: "");
	hash_add(hash, piece->targets->str);
	g_checksum_update(hash, piece->code->data, piece->code->len);
	json_object_set_new(hashes, piece->name,
			    json_stringn(g_checksum_get_string(hash), HASH_DIGITS));
}

json_t *object_code_hashes(const char *path, GHashTable *used, json_t *targets)
{
	g_autoptr(GRegex) bookkeeping = g_regex_new("^(" BOOKKEEPING ")$", G_REGEX_RAW, 0, NULL);
	g_auto(ElfFile) file = { 0 };
	g_autoptr(Pieces) pieces = NULL;
	struct reading reading = { &file, .used = used, .targets = targets };
	json_t *hashes = json_object();

	if (!elf_file_open(&file, path))
		return hashes;
	pieces = find_pieces(&file);
	reading.pieces = pieces;
	read_relocations(&reading, bookkeeping);
	FOR_EACH(struct piece, piece, pieces) {
		read_local_branches(&reading, piece);
		add_to_hash(hashes, piece);
	}
	return hashes;
}
