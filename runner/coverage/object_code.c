// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/object_code.h"

#include <string.h>

#include "lib/text.h"
#include "runner/coverage/elf_file.h"

#define DISPLACEMENT_BYTES 4
/* Tables of places in the code and of names, which say nothing of what runs. */
#define BOOKKEEPING \
	"__mcount_loc|__patchable_function_entries|__bug_table|__jump_table|__ex_table|\\.orc_.*|" \
	"\\.\\w+_sites|\\.ibt_endbr_seal|\\.altinstructions|\\.parainstructions|\\.smp_locks|" \
	"\\.eh_frame|\\.discard.*|\\.modinfo|\\.export_symbol|_+ksymtab.*|\\.note.*|__dyndbg.*|" \
	"\\.printk_index"

struct reading {
	const struct elf_file *file;
	Pieces *pieces;
};

static void piece_free(void *pointer)
{
	struct piece *piece = pointer;

	g_free(piece->linked_name);
	g_byte_array_unref(piece->bytes);
	g_string_free(piece->targets, TRUE);
	g_array_unref(piece->references);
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

struct piece *piece_at(const Pieces *pieces, size_t section, guint64 offset)
{
	const struct piece *place = &(struct piece){ .section = section, .start = offset };
	struct piece **found = bsearch(&place, pieces->pdata, pieces->len, sizeof(place),
				       compare_with_extent);

	return found ? *found : NULL;
}

static const char *interned_source_name(const char *symbol)
{
	g_autofree char *name = source_name_of(symbol);

	return g_intern_string(name);
}

static struct piece *read_piece(const struct elf_file *file, size_t index)
{
	GElf_Sym symbol;
	GElf_Shdr header;
	const char *name = elf_file_symbol(file, index, &symbol);
	const char *section = elf_file_section(file, symbol.st_shndx, &header);
	const Elf_Data *data = elf_file_data(file, symbol.st_shndx);
	int type = GELF_ST_TYPE(symbol.st_info);
	struct piece *piece;

	if ((type != STT_FUNC && type != STT_OBJECT) || !symbol.st_size ||
	    !(header.sh_flags & SHF_ALLOC) ||
	    (data &&
	     (symbol.st_value > data->d_size || symbol.st_size > data->d_size - symbol.st_value)) ||
	    g_str_has_prefix(name, "__pfx_") || g_str_has_prefix(name, "__cfi_") ||
	    matches(BOOKKEEPING, section))
		return NULL;
	piece = g_new(struct piece, 1);
	*piece = (struct piece){ interned_source_name(name),
				 g_strdup(name),
				 symbol.st_shndx,
				 symbol.st_value,
				 symbol.st_size,
				 type == STT_FUNC && data,
				 g_str_has_prefix(section, ".init") ||
					 g_str_has_prefix(section, ".exit"),
				 g_byte_array_new(),
				 g_string_new(NULL),
				 g_array_new(FALSE, FALSE, sizeof(struct reference)) };
	if (data)
		g_byte_array_append(piece->bytes, (guint8 *)data->d_buf + piece->start,
				    piece->size);
	return piece;
}

static Pieces *find_pieces(const struct elf_file *file)
{
	Pieces *pieces = g_ptr_array_new_full(1, piece_free);

	for (size_t i = 1; i < file->symbol_count; i++) {
		struct piece *piece = read_piece(file, i);

		if (piece)
			g_ptr_array_add(pieces, piece);
	}
	g_ptr_array_sort(pieces, compare_places_and_names);
	/* Of several names for the same code, as a system call has, the tally keeps the last too.
	 */
	for (guint i = pieces->len; i-- > 1;)
		if (!compare_places(&pieces->pdata[i - 1], &pieces->pdata[i]))
			g_ptr_array_remove_index(pieces, i - 1);
	return pieces;
}

static bool starts_x86_branch(const guint8 *code, guint at)
{
	bool is_conditional = at && code[at - 1] == 0x0f && (code[at] & 0xf0) == 0x80;

	return code[at] == 0xe8 || code[at] == 0xe9 || is_conditional;
}

/* An address that is relative to the next instruction is so much further on. */
static int bytes_after_displacement(const guint8 *code, guint at)
{
	guint8 opcode = at >= 2 && (code[at - 1] & 0xc7) == 0x05 ? code[at - 2] : 0;
	bool is_test = opcode && !(code[at - 1] & 0x30);
	guint prefix_at = at >= 4 && (code[at - 3] & 0xf0) == 0x40 ? at - 4 : at - 3;

	if (opcode == 0x81 || opcode == 0xc7 || opcode == 0x69 || (opcode == 0xf7 && is_test))
		return at >= 3 && code[prefix_at] == 0x66 ? 2 : 4;
	return (opcode && strchr("\x80\x83\xc0\xc1\xc6\x6b\xba", opcode)) ||
	       (opcode == 0xf6 && is_test);
}

static void note_reference(struct piece *from, guint32 offset, const char *name)
{
	struct reference reference = { offset, name,
				       from->is_code && offset &&
					       starts_x86_branch(from->bytes->data, offset - 1) };

	g_array_append_val(from->references, reference);
	g_string_append_printf(from->targets, " %s", name);
}

/* A text has no name, so it stands for itself. */
static void note_text(const struct reading *reading, struct piece *from, size_t section,
		      guint64 offset)
{
	const Elf_Data *data = elf_file_data(reading->file, section);
	GElf_Shdr header;

	elf_file_section(reading->file, section, &header);
	if (data && header.sh_flags & SHF_STRINGS && offset < data->d_size)
		g_string_append_printf(from->targets, " \"%.*s\"",
				       (int)strnlen((char *)data->d_buf + offset,
						    data->d_size - offset),
				       (char *)data->d_buf + offset);
}

static void read_relocation(const struct reading *reading, size_t section,
			    const GElf_Rela *relocation)
{
	struct piece *from = piece_at(reading->pieces, section, relocation->r_offset);
	guint32 at = from ? relocation->r_offset - from->start : 0;
	int type = GELF_R_TYPE(relocation->r_info);
	GElf_Sym symbol;
	const char *name = elf_file_symbol(reading->file, GELF_R_SYM(relocation->r_info), &symbol);
	guint64 target = symbol.st_value + relocation->r_addend;
	struct piece *to;

	if (from && from->is_code && (type == R_X86_64_PC32 || type == R_X86_64_PLT32))
		target += DISPLACEMENT_BYTES + bytes_after_displacement(from->bytes->data, at);
	to = piece_at(reading->pieces, symbol.st_shndx, target);
	/* The table of a switch has no name, and is a part of its function. */
	if (!from && to && to->is_code)
		g_string_append_printf(to->targets, " @%" G_GUINT64_FORMAT, target - to->start);
	if (!from)
		return;
	if (GELF_ST_TYPE(symbol.st_info) != STT_SECTION && *name != '.') {
		note_reference(from, at, interned_source_name(name));
		g_string_append_printf(from->targets, "%+d", (int)relocation->r_addend);
	} else if (to) {
		note_reference(from, at, to->name);
		g_string_append_printf(from->targets, "+%" G_GUINT64_FORMAT, target - to->start);
		/* The compiler makes such tables out of statements. */
		if (g_str_has_prefix(to->name, "CSWTCH"))
			for (guint i = 0; i < to->bytes->len; i++)
				g_string_append_printf(from->targets, "%02x", to->bytes->data[i]);
	} else {
		note_text(reading, from, symbol.st_shndx, target);
	}
}

static void read_relocations(const struct reading *reading)
{
	for (size_t i = 1; i < reading->file->section_count; i++) {
		GElf_Shdr header, target;
		GElf_Rela relocation;
		const char *target_name;
		Elf_Data *data;

		elf_file_section(reading->file, i, &header);
		if (header.sh_type != SHT_RELA)
			continue;
		target_name = elf_file_section(reading->file, header.sh_info, &target);
		if (!(target.sh_flags & SHF_ALLOC) || matches(BOOKKEEPING, target_name))
			continue;
		data = elf_file_data(reading->file, i);
		for (int index = 0; gelf_getrela(data, index, &relocation); index++)
			read_relocation(reading, header.sh_info, &relocation);
	}
}

/*
 * The assembler itself fills in branches within a section. Bytes that look like one, and lead to
 * the very start of another function, are taken to be one.
 */
static void read_local_branches(const struct reading *reading, struct piece *piece)
{
	guint8 *code = piece->bytes->data;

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
		note_reference(piece, at + 1, to->name);
		at += DISPLACEMENT_BYTES;
	}
}

Pieces *pieces_read(const char *path)
{
	g_auto(ElfFile) file = { 0 };
	struct reading reading = { &file };

	if (!elf_file_open(&file, path))
		return g_ptr_array_new_full(1, piece_free);
	reading.pieces = find_pieces(&file);
	read_relocations(&reading);
	FOR_EACH(struct piece, piece, reading.pieces)
		if (piece->is_code)
			read_local_branches(&reading, piece);
	return reading.pieces;
}

bool object_has_global(const char *path, const char *symbol, bool is_defined)
{
	g_auto(ElfFile) file = { 0 };
	GElf_Sym entry;

	if (!elf_file_open(&file, path))
		return false;
	for (size_t i = 1; i < file.symbol_count; i++)
		if (streq(elf_file_symbol(&file, i, &entry), symbol) &&
		    GELF_ST_BIND(entry.st_info) != STB_LOCAL &&
		    (entry.st_shndx != SHN_UNDEF) == is_defined)
			return true;
	return false;
}
