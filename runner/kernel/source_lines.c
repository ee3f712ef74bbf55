// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/source_lines.h"

#include <stdlib.h>

#include "lib/file.h"
#include "lib/process.h"
#include "runner/kernel/elf_file.h"
#include "runner/kernel/objects.h"
#include "runner/kernel/source_map.h"
#include "runner/plan/file_map.h"

#define LINES_DIR "lines"
#define WITH_LINES "with-lines.o"
/* Each costs a compilation. */
#define MOST_FILES 8
#define COMPILE_TIMEOUT_S 600

/* kbuild's own command, up to where it names the object. Empty if there is none. */
static Strings *compile_command(const struct kbuild *kbuild, const char *object)
{
	g_autofree char *record = object_record(kbuild, object);
	g_autofree char *command = first_match("\\A\\S+ := (.*?) -o ", record);
	Strings *argv = strings_new();
	g_auto(GStrv) words = NULL;

	if (command && g_shell_parse_argv(command, NULL, &words, NULL))
		strings_add_all(argv, (const char *const *)words);
	return argv;
}

/* A file that does not compile this way only goes without its lines. */
static bool compile_with_lines(const struct kbuild *kbuild, const char *file, const char *dir,
			       GError **error)
{
	g_autofree char *object = g_strdup_printf("%.*s.o", (int)strlen(file) - 2, file);
	g_autofree char *tree = realpath(kbuild->build_tree->source_dir, NULL);
	g_autofree char *source = path_join(tree, file);
	g_autofree char *made = path_join(kbuild->objects, WITH_LINES);
	g_autofree char *output = g_strdup_printf("%s/" LINES_DIR "/%s.o", dir, file);

	g_autoptr(Strings) argv = compile_command(kbuild, object);
	g_auto(Process) compiler = { .timeout_s = COMPILE_TIMEOUT_S };

	if (!argv->len)
		return true;
	strings_add_all(argv, ARGV("-g1", "-o", WITH_LINES, source));
	return kbuild_run(kbuild, kbuild->objects, strings_vector(argv), &compiler, error) &&
	       (compiler.status || copy_file(made, output, error));
}

bool source_lines_write(const struct kbuild *kbuild, const struct variant *variant, const char *dir,
			GError **error)
{
	g_autoptr(Patches) changes = variant_changes(variant);
	g_autoptr(Strings) sources = strings_new();

	FOR_EACH(struct patch, patch, changes) {
		const Strings *files = patch_files(patch, error);

		if (!files)
			return false;
		FOR_EACH(char, file, files)
			if (g_str_has_suffix(file, ".c") && is_storage_code(file))
				strings_add_once(sources, file);
	}
	/* The later patches are those under test. */
	for (guint i = sources->len - MIN(sources->len, MOST_FILES); i < sources->len; i++)
		if (!compile_with_lines(kbuild, sources->pdata[i], dir, error))
			return false;
	return true;
}

/* What addr2line says: a line, and then that of each call through which it was inlined. */
static char *lines_at(const char *object, const struct instruction *instruction)
{
	guint64 offset = instruction->address - instruction->function->address;
	g_auto(ElfFile) file = { 0 };

	if (!elf_file_open(&file, object))
		return NULL;
	for (size_t i = 1; i < file.symbol_count; i++) {
		g_autofree char *place = NULL;
		GElf_Sym symbol;
		GElf_Shdr header;

		if (!streq(elf_file_symbol(&file, i, &symbol),
			   instruction->function->linked_name) ||
		    offset >= symbol.st_size)
			continue;
		place = g_strdup_printf("%#" G_GINT64_MODIFIER "x", symbol.st_value + offset);
		return process_output(ARGV("addr2line", "--inlines", "--exe", object, "--section",
					   elf_file_section(&file, symbol.st_shndx, &header),
					   place),
				      NULL);
	}
	return NULL;
}

static bool is_added(const struct variant *variant, const char *line)
{
	g_autoptr(Patches) patches = variant_changes(variant);
	g_autofree char *added = g_strconcat("\n+", line, "\n", NULL);

	FOR_EACH(struct patch, patch, patches)
		if (strstr(patch->text, added))
			return true;
	return false;
}

char *source_lines_find(const struct kernel *kernel, const struct variant *variant,
			const struct instruction *instruction)
{
	g_autofree char *dir = kernel_dir(kernel->facts->identity);
	g_autofree char *object = g_strdup_printf("%s/" LINES_DIR "/%s.o", dir, instruction->file);
	g_autofree char *marker = g_strconcat("/", instruction->file, ":", NULL);
	g_autofree char *places = lines_at(object, instruction);
	g_autofree char *source = kernel_patched_file(kernel, instruction->file);
	g_auto(GStrv) lines = g_strsplit(source ?: "", "\n", -1);

	for (const char *at = places; at && (at = strstr(at, marker)); at++) {
		guint64 number = g_ascii_strtoull(at + strlen(marker), NULL, 10);

		if (number && number <= g_strv_length(lines) &&
		    is_added(variant, lines[number - 1]))
			return g_strdup_printf("%s:%u: %s", instruction->file, (unsigned int)number,
					       g_strstrip(lines[number - 1]));
	}
	return NULL;
}
