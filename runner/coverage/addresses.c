// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/addresses.h"

#include "lib/file.h"
#include "runner/coverage/elf_file.h"
#include "runner/kernel/objects.h"

static void symbol_clear(void *pointer)
{
	struct symbol *symbol = pointer;

	g_free(symbol->name);
	g_free(symbol->binary);
	g_free(symbol->linked_name);
}

static void symbol_free(void *symbol)
{
	g_atomic_rc_box_release_full(symbol, symbol_clear);
}

static struct symbol *add_symbol(Addresses *addresses, guint64 address, const char *name,
				 const char *binary)
{
	struct symbol *symbol = g_atomic_rc_box_new(struct symbol);

	*symbol = (struct symbol){
		address, 0, source_name_of(name), g_strdup(binary), g_strdup(name), (guint32)address
	};
	g_ptr_array_add(addresses, symbol);
	return symbol;
}

/*
 * Its lines are "ADDRESS TYPE NAME", in rising order. It has no sizes, so each symbol reaches to
 * the next. Of several at one address the last gets the size, unless it only marks a section.
 */
static void add_image(Addresses *addresses, const char *map)
{
	g_auto(GStrv) lines = split_lines(map);
	struct symbol *last = NULL;

	for (char **line = lines; *line; line++) {
		char *rest;
		guint64 address = g_ascii_strtoull(*line, &rest, 16);
		const char *name = strlen(rest) > 3 ? rest + 3 : "";
		bool is_bound = strstr(name, "_text_start") || strstr(name, "_text_end");

		if (!address_is_of_kernel(address) ||
		    (last && last->address == address && is_bound))
			continue;
		if (last)
			last->size = address - last->address;
		if (streq(name, "_end"))
			return;
		last = add_symbol(addresses, address, name, BINARY_OF_IMAGE);
	}
}

static void add_module(Addresses *addresses, const char *path, const char *module,
		       const json_t *sections)
{
	g_auto(ElfFile) file = { 0 };

	if (!elf_file_open(&file, path))
		return;
	for (size_t i = 1; i < file.symbol_count; i++) {
		GElf_Sym symbol;
		GElf_Shdr header;
		const char *name = elf_file_symbol(&file, i, &symbol);
		g_autofree char *key =
			g_strdup_printf("/sys/module/%s/sections/%s", module,
					elf_file_section(&file, symbol.st_shndx, &header));
		guint64 base = g_ascii_strtoull(json_get_text(sections, key) ?: "", NULL, 16);

		struct symbol *added;

		if ((sections && !base) || !symbol.st_size)
			continue;
		added = add_symbol(addresses, base + symbol.st_value, name, module);
		added->size = symbol.st_size;
		added->place = header.sh_offset + symbol.st_value;
	}
}

static void add_modules(Addresses *addresses, const struct kernel *kernel, json_t *sections)
{
	g_autoptr(Strings) modules = strings_new();

	JSON_FOR_EACH_KEY(path, sections) {
		g_autofree char *module = first_match("^/sys/module/([^/]+)/", path);

		if (module)
			strings_add_once(modules, module);
	}
	FOR_EACH(char, module, modules) {
		g_autoptr(Strings) files = kernel_module_files(kernel, module);

		if (files->len)
			add_module(addresses, files->pdata[files->len - 1], module, sections);
	}
}

static int compare_addresses(const void *a, const void *b)
{
	const struct symbol *first = *(struct symbol *const *)a;
	const struct symbol *second = *(struct symbol *const *)b;

	if (first->address != second->address)
		return first->address < second->address ? -1 : 1;
	if (!first->size != !second->size)
		return first->size ? 1 : -1;
	return strcmp(first->name, second->name);
}

static void put_in_order(Addresses *addresses)
{
	g_ptr_array_sort(addresses, compare_addresses);
	/* Of several names for one place, only the last covers it. */
	for (guint i = 1; i < addresses->len; i++) {
		struct symbol *earlier = addresses->pdata[i - 1];

		if (earlier->address == ((struct symbol *)addresses->pdata[i])->address)
			earlier->size = 0;
	}
}

/* They are the same in each boot, so the kernel keeps them. */
static const Addresses *image_symbols(const struct kernel *kernel, GError **error)
{
	static GMutex lock;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	g_autofree char *dir = kernel_dir(kernel->facts->identity);
	g_autofree char *path = path_join(dir, KERNEL_SYMBOLS);
	g_autofree char *map = NULL;

	if (kernel->image_symbols->len)
		return kernel->image_symbols;
	map = read_file_or_null(path);
	if (!map) {
		fail_broken(error, "cannot read %s; remove its folder to build it again", path);
		return NULL;
	}
	g_ptr_array_set_free_func(kernel->image_symbols, symbol_free);
	add_image(kernel->image_symbols, map);
	put_in_order(kernel->image_symbols);
	return kernel->image_symbols;
}

/* On x86-64, which alone has a tally, the modules lie above the image. */
Addresses *addresses_read(const struct kernel *kernel, json_t *sections, GError **error)
{
	const Addresses *image = image_symbols(kernel, error);
	Addresses *addresses, *modules;

	if (!image)
		return NULL;
	addresses = g_ptr_array_new_full(image->len + 1, symbol_free);
	FOR_EACH(struct symbol, symbol, image)
		g_ptr_array_add(addresses, g_atomic_rc_box_acquire(symbol));
	modules = g_ptr_array_new();
	add_modules(modules, kernel, sections);
	put_in_order(modules);
	g_ptr_array_extend_and_steal(addresses, modules);
	return addresses;
}

Addresses *addresses_of_binary(const struct kernel *kernel, const char *binary)
{
	g_autoptr(Strings) files = kernel_module_files(kernel, binary);
	Addresses *addresses;

	if (streq(binary, BINARY_OF_IMAGE))
		return addresses_read(kernel, NULL, NULL) ?: g_ptr_array_new();
	addresses = g_ptr_array_new_full(1, symbol_free);
	if (files->len)
		add_module(addresses, files->pdata[files->len - 1], binary, NULL);
	return addresses;
}

static int compare_with_extent(const void *wanted, const void *element)
{
	const struct symbol *symbol = *(struct symbol *const *)element;
	guint64 address = *(const guint64 *)wanted;

	if (address < symbol->address)
		return -1;
	return address - symbol->address >= symbol->size;
}

const struct symbol *addresses_find(const Addresses *addresses, guint64 address)
{
	struct symbol **found = bsearch(&address, addresses->pdata, addresses->len, sizeof(*found),
					compare_with_extent);

	return found ? *found : NULL;
}
