// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/compiler.h"

#include <stdlib.h>

#include "lib/file.h"
#include "lib/process.h"
#include "model/cache.h"
#include "runner/kernel/sandbox.h"

#define OLDEST_CLANG 11
#define NEWEST_CLANG_SOUGHT 60

/* Distributions number their clangs, and the plain one is often too old for today's kernel. */
static char *newest_clang(void)
{
	g_autofree char *plain = process_output(ARGV("clang", "-dumpversion"), NULL);
	int plain_major = plain ? (int)g_ascii_strtoll(plain, NULL, 10) : 0;

	for (int major = NEWEST_CLANG_SOUGHT; major > MAX(plain_major, OLDEST_CLANG - 1); major--) {
		g_autofree char *name = g_strdup_printf("clang-%d", major);
		g_autofree char *path = find_program(name);

		if (path)
			return g_steal_pointer(&name);
	}
	return g_strdup("clang");
}

static char *program_for(const char *choice)
{
	if (streq(choice, "clang"))
		return newest_clang();
	return strchr(choice, '/') ? g_canonicalize_filename(choice, NULL) : g_strdup(choice);
}

/* A toolchain outside /usr is shown to a sandbox, but not the rest of the folder that it is in. */
static void add_toolchain(struct compiler *compiler, const char *program)
{
	g_autofree char *prefix = first_match("\\A(/.+?)/(?:bin|libexec|lib)/", program);
	g_autoptr(Strings) folders = prefix && !g_str_has_prefix(program, "/usr/") ?
					     list_dir(prefix) :
					     strings_new();

	if (!g_str_has_prefix(program, "/usr/") && !g_str_has_prefix(program, "/bin/"))
		strings_add_once(compiler->paths, program);
	FOR_EACH(char, folder, folders)
		if (matches("bin|lib|lib64|libexec|include|\\w+(-\\w+)?-linux(-\\w+)?", folder))
			strings_take(compiler->paths, path_join(prefix, folder));
}

static bool add_part(struct compiler *compiler, GChecksum *hash, const char *name, GError **error)
{
	g_autofree char *found = find_program(name);
	g_autofree char *real = found ? realpath(found, NULL) : NULL;
	g_autofree char *dir = found ? g_path_get_dirname(found) : NULL;
	g_autofree char *content = real ? cached_file_hash(real, error) : NULL;
	g_autofree char *later = compiler->search_path;

	compiler->search_path = dir && !matches("(/usr)?/bin", dir) ?
					g_strjoin(":", dir, later, NULL) :
					g_strdup(later);
	if (!real)
		return true;
	if (!content)
		return false;
	hash_add(hash, content);
	add_toolchain(compiler, real);
	if (!streq(found, real) && !matches("/(usr|bin)/.*", found))
		strings_add_once(compiler->paths, found);
	return true;
}

/* -### prints the command that it would run, so it shows what a wrapper adds. */
static bool identify(struct compiler *compiler, const struct arch *arch, GError **error)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *prefix = arch_tool_prefix(arch);
	g_autofree char *assembler = g_strconcat(prefix, "as", NULL);
	g_autofree char *linker = g_strconcat(prefix, "ld", NULL);
	g_autofree char *proper = NULL;
	g_auto(Process) driver = {
		.argv = ARGV(compiler->program, "-###", "-S", "-x", "c", "/dev/null", "-o",
			     "/dev/null"),
		.dir = "/",
	};

	compiler->paths = strings_new();
	compiler->search_path = g_strdup(SANDBOX_SEARCH_PATH);
	compiler->version = process_output(ARGV(compiler->program, "--version"), error);
	if (!compiler->version || !process_run(&driver, error))
		return false;
	compiler->version[strcspn(compiler->version, "\n")] = '\0';
	hash_add(hash, compiler->version);
	hash_add(hash, driver.output->str);
	proper = first_match("^ \"?(/[^\" ]+)", driver.output->str);
	for (const char *const *part = ARGV(assembler, linker, compiler->program, proper); *part;
	     part++)
		if (!add_part(compiler, hash, *part, error))
			return false;
	compiler->identity = hash_finish(hash);
	return true;
}

static bool find_gcc(struct compiler *compiler, const struct arch *arch, GError **error)
{
	g_autofree char *prefix = arch_tool_prefix(arch);
	g_autofree char *gcc = g_strconcat(prefix, "gcc", NULL);
	g_autofree char *path = find_program(gcc);

	if (!path && *prefix)
		return fail_broken(error,
				   "building for %s takes %s; on Debian: apt-get install gcc-%s",
				   arch->name, gcc, arch->triplet);
	compiler->program = g_steal_pointer(&gcc);
	return identify(compiler, arch, error);
}

bool compiler_find(struct compiler *compiler, const char *choice, const struct arch *arch,
		   GError **error)
{
	g_autofree char *path = NULL;

	if (!choice || streq(choice, "gcc"))
		return find_gcc(compiler, arch, error);
	compiler->program = program_for(choice);
	/* Kbuild hands the name to a shell. */
	if (!matches("[\\w./][\\w./+-]*", compiler->program))
		return fail_input(error,
				  "--cc '%s': expected gcc, clang or one program, with only "
				  "letters, digits and _./+- in its path",
				  choice);
	path = find_program(compiler->program);
	if (!path)
		return fail_input(error,
				  "--cc %s: there is no such program; install it, or give its path",
				  choice);
	return identify(compiler, arch, error);
}

void compiler_clear(struct compiler *compiler)
{
	g_free(compiler->program);
	g_free(compiler->version);
	g_free(compiler->identity);
	g_free(compiler->search_path);
	g_clear_pointer(&compiler->paths, g_ptr_array_unref);
}
