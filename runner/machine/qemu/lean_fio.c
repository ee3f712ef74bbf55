// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/qemu/lean_fio.h"

#include <gelf.h>
#include <glib/gstdio.h>

#include "lib/error.h"
#include "lib/file.h"
#include "lib/text.h"
#include "model/cache.h"

#define MAX_FIO_BYTES (256 * MIB)
#define C_LIBRARY "libc.so.6"
#define REMOTE_LIBRARIES \
	"lib(rados|rbd|gfapi|nbd|ibverbs|rdmacm|curl.*|ssl|crypto|nfs|iscsi|pmemblk)\\.so.*"

/* Its data lies in the copy, so a change to that changes the copy. */
struct section {
	Elf_Data *data;
	GElf_Shdr header;
};

static struct section find_section(Elf *elf, GElf_Word type)
{
	struct section found = { 0 };

	for (Elf_Scn *section = NULL; !found.data && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &found.header) && found.header.sh_type == type)
			found.data = elf_getdata(section, NULL);
	return found;
}

static bool names(Elf *elf, const struct section *section, size_t offset, const char *pattern)
{
	return matches(pattern, elf_strptr(elf, section->header.sh_link, offset));
}

/* Each unwanted library becomes the C library. False if there is none, or the copy would not run.
 */
static bool drop_libraries(Elf *elf, const GElf_Verneed *libc)
{
	struct section dynamic = find_section(elf, SHT_DYNAMIC);
	bool has_dropped = false;
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(dynamic.data, i, &entry); i++) {
		if (entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH)
			return false;
		if (entry.d_tag != DT_NEEDED ||
		    !names(elf, &dynamic, entry.d_un.d_val, REMOTE_LIBRARIES))
			continue;
		entry.d_un.d_val = libc->vn_file;
		has_dropped |= gelf_update_dyn(dynamic.data, i, &entry);
	}
	return has_dropped;
}

/* The offset of the next library's versions that has such a name, from @at on; or -1. */
static int find_versions(Elf *elf, const struct section *needs, int at, const char *pattern,
			 GElf_Verneed *need)
{
	for (; gelf_getverneed(needs->data, at, need); at += (int)need->vn_next) {
		if (names(elf, needs, need->vn_file, pattern))
			return at;
		if (!need->vn_next)
			break;
	}
	return -1;
}

/* The loader checks each version that is asked for, so they all become one of the C library's. */
static bool drop_libraries_and_versions(Elf *elf)
{
	struct section needs = find_section(elf, SHT_GNU_verneed);
	GElf_Verneed libc, need;
	GElf_Vernaux known, version;
	int at = find_versions(elf, &needs, 0, C_LIBRARY, &libc);

	if (at < 0 || !gelf_getvernaux(needs.data, at + (int)libc.vn_aux, &known) ||
	    !drop_libraries(elf, &libc))
		return false;
	while ((at = find_versions(elf, &needs, 0, REMOTE_LIBRARIES, &need)) >= 0) {
		need.vn_file = libc.vn_file;
		if (!gelf_update_verneed(needs.data, at, &need))
			return false;
		at += (int)need.vn_aux;
		for (int i = 0; i < need.vn_cnt && gelf_getvernaux(needs.data, at, &version); i++) {
			version.vna_name = known.vna_name;
			version.vna_hash = known.vna_hash;
			gelf_update_vernaux(needs.data, at, &version);
			at += (int)version.vna_next;
		}
	}
	return true;
}

static void let_symbols_be_absent(Elf *elf)
{
	struct section symbols = find_section(elf, SHT_DYNSYM);
	GElf_Sym symbol;

	for (int i = 1; gelf_getsym(symbols.data, i, &symbol); i++) {
		if (symbol.st_shndx != SHN_UNDEF)
			continue;
		symbol.st_info = GELF_ST_INFO(STB_WEAK, GELF_ST_TYPE(symbol.st_info));
		gelf_update_sym(symbols.data, i, &symbol);
	}
}

static bool make_lean(GString *program)
{
	Elf *elf;
	bool is_lean;

	elf_version(EV_CURRENT);
	elf = elf_memory(program->str, program->len);
	is_lean = drop_libraries_and_versions(elf);
	if (is_lean)
		let_symbols_be_absent(elf);
	elf_end(elf);
	return is_lean;
}

char *lean_fio(const char *path, GError **error)
{
	g_autoptr(GString) program = read_input(path, MAX_FIO_BYTES, error);
	g_autofree char *name = NULL;
	g_autofree char *copy = NULL;

	if (!program)
		return NULL;
	if (!make_lean(program))
		return g_strdup(path);
	name = g_compute_checksum_for_string(G_CHECKSUM_MD5, program->str, (gssize)program->len);
	copy = g_strdup_printf("%s/initramfs/%.20s.fio", cache_dir(), name);
	cache_touch(copy);
	if (!file_exists(copy) && !write_file(copy, program->str, (gssize)program->len, error))
		return NULL;
	g_chmod(copy, 0755);

	return g_steal_pointer(&copy);
}
