/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* An object file or a module, as far as we read it. */
#include "lib/list.h"

#include <gelf.h>

struct elf_file {
	Elf *elf;
	Elf_Data *symbols;
	size_t symbol_count, section_count;
	size_t symbol_names, section_names; /* the sections that hold those */
};

/* False for what is no ELF file with symbols, such as the objects of an LTO build. */
bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_clear(struct elf_file *file);
typedef struct elf_file ElfFile;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ElfFile, elf_file_clear)

/* These fill in the last argument and return the name. What is absent is zeros and "". */
const char *elf_file_symbol(const struct elf_file *file, size_t index, GElf_Sym *symbol);
const char *elf_file_section(const struct elf_file *file, size_t index, GElf_Shdr *header);
/* NULL for a section that has none. */
Elf_Data *elf_file_data(const struct elf_file *file, size_t section);

/* "f" for "f.isra.0" and "f.cold": the compiler's clones and parts count as their function. */
char *source_name_of(const char *symbol);
