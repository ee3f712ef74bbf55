// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/line_table.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include "runner/kernel/kbuild.h"

struct reading {
	Dwfl_Module *module;
	Dwarf_Addr bias;
	const Pieces *pieces;
	GHashTable *files;
	GHashTable *names; /* from each of libdw's names to the wanted file, or to NULL */
	GArray *rows;
};

/* Without this, libdw could ask a server. */
static int find_no_other_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			      const char *file, const char *link, GElf_Word sum, char **found)
{
	return -1;
}

static const char *wanted_file(const struct reading *reading, const char *name)
{
	g_autofree char *path = NULL;
	const char *file = NULL;

	if (!name || g_hash_table_lookup_extended(reading->names, name, NULL, (void **)&file))
		return file;
	path = g_canonicalize_filename(name, TREE_IN_DWARF);
	if (g_str_has_prefix(path, TREE_IN_DWARF "/") &&
	    g_hash_table_contains(reading->files, path + sizeof(TREE_IN_DWARF)))
		file = g_intern_string(path + sizeof(TREE_IN_DWARF));
	g_hash_table_insert(reading->names, (void *)name, (void *)file);
	return file;
}

static void add_row(const struct reading *reading, struct line_row row, Dwarf_Addr start,
		    Dwarf_Addr end)
{
	Dwarf_Addr offset = start + reading->bias;
	int index = dwfl_module_relocate_address(reading->module, &offset);
	GElf_Word section = 0;

	if (index >= 0)
		dwfl_module_relocation_info(reading->module, index, &section);
	row.piece = piece_at(reading->pieces, section, offset);
	if (!row.piece || !row.piece->is_code)
		return;
	row.start = offset - row.piece->start;
	row.end = row.start + (end - start);
	g_array_append_val(reading->rows, row);
}

static bool read_lines(const struct reading *reading, Dwarf_Die *unit)
{
	guint before = reading->rows->len;
	Dwarf_Lines *lines;
	size_t count;

	if (dwarf_getsrclines(unit, &lines, &count))
		return false;
	for (size_t i = 0; i + 1 < count; i++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, i);
		struct line_row row = { .file = wanted_file(reading,
							    dwarf_linesrc(line, NULL, NULL)) };
		bool is_end = true, is_statement = false;
		Dwarf_Addr start = 0, end = 0;

		if (!row.file || dwarf_lineendsequence(line, &is_end) || is_end)
			continue;
		dwarf_lineno(line, &row.line);
		dwarf_linecol(line, &row.column);
		dwarf_linebeginstatement(line, &is_statement);
		dwarf_lineaddr(line, &start);
		dwarf_lineaddr(dwarf_onesrcline(lines, i + 1), &end);
		row.kind = is_statement ? ROW_STATEMENT : ROW_INSTRUCTIONS;
		add_row(reading, row, start, end);
	}
	return reading->rows->len > before;
}

static int number_of(Dwarf_Die *entry, int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
	return (int)number;
}

static void read_inlined_call(const struct reading *reading, Dwarf_Files *files, Dwarf_Die *call)
{
	struct line_row row = {
		ROW_INLINED_CALL,
		wanted_file(reading,
			    dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL)),
		number_of(call, DW_AT_call_line), number_of(call, DW_AT_call_column)
	};
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; row.file && (at = dwarf_ranges(call, at, &base, &start, &end)) > 0;)
		if (end > start)
			add_row(reading, row, start, end);
}

static void read_inlined_calls(const struct reading *reading, Dwarf_Files *files, Dwarf_Die *parent)
{
	Dwarf_Die entry;

	for (bool is_there = !dwarf_child(parent, &entry); is_there;
	     is_there = !dwarf_siblingof(&entry, &entry)) {
		int tag = dwarf_tag(&entry);

		if (tag == DW_TAG_inlined_subroutine)
			read_inlined_call(reading, files, &entry);
		if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_subprogram ||
		    tag == DW_TAG_lexical_block)
			read_inlined_calls(reading, files, &entry);
	}
}

GArray *line_table_read(const char *path, const Pieces *pieces, GHashTable *files)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_no_other_file,
						  .section_address = dwfl_offline_section_address };
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	Dwfl *session = dwfl_begin(&callbacks);
	struct reading reading = {
		dwfl_report_offline(session, "", path, -1),	   0, pieces, files, names,
		g_array_new(FALSE, FALSE, sizeof(struct line_row))
	};
	Dwarf_Files *unit_files;

	dwfl_report_end(session, NULL, NULL);
	for (Dwarf_Die *unit = NULL;
	     reading.module && (unit = dwfl_module_nextcu(reading.module, unit, &reading.bias));)
		if (read_lines(&reading, unit) && !dwarf_getsrcfiles(unit, &unit_files, NULL))
			read_inlined_calls(&reading, unit_files, unit);
	dwfl_end(session);
	return reading.rows;
}
