// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

bool elf_file_open(struct elf_file *file, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	elf_version(EV_CURRENT);
	*file = (struct elf_file){ 0 };
	if (fd < 0)
		return false;
	file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	elf_cntl(file->elf, ELF_C_FDREAD);
	close(fd);
	if (elf_getshdrnum(file->elf, &file->section_count) ||
	    elf_getshdrstrndx(file->elf, &file->section_names))
		return false;
	for (size_t i = 1; i < file->section_count; i++) {
		GElf_Shdr header;

		elf_file_section(file, i, &header);
		if (header.sh_type != SHT_SYMTAB || !header.sh_entsize)
			continue;
		file->symbols = elf_file_data(file, i);
		file->symbol_count = header.sh_size / header.sh_entsize;
		file->symbol_names = header.sh_link;
	}
	return file->symbols;
}

void elf_file_clear(struct elf_file *file)
{
	g_clear_pointer(&file->elf, elf_end);
}

const char *elf_file_symbol(const struct elf_file *file, size_t index, GElf_Sym *symbol)
{
	*symbol = (GElf_Sym){ 0 };
	gelf_getsym(file->symbols, (int)index, symbol);
	return elf_strptr(file->elf, file->symbol_names, symbol->st_name) ?: "";
}

const char *elf_file_section(const struct elf_file *file, size_t index, GElf_Shdr *header)
{
	*header = (GElf_Shdr){ 0 };
	gelf_getshdr(elf_getscn(file->elf, index), header);
	return elf_strptr(file->elf, file->section_names, header->sh_name) ?: "";
}

Elf_Data *elf_file_data(const struct elf_file *file, size_t section)
{
	Elf_Data *data = elf_getdata(elf_getscn(file->elf, section), NULL);

	return data && data->d_buf ? data : NULL;
}

char *source_name_of(const char *symbol)
{
	return g_strndup(symbol, strcspn(symbol, "."));
}
