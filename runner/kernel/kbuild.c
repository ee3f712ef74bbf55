// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/kbuild.h"

#include <stdlib.h>

#include "lib/file.h"
#include "lib/process.h"
#include "model/cache.h"
#include "runner/kernel/object_tree.h"
#include "runner/kernel/sandbox.h"

#define MAKE_TIMEOUT_S (12 * 3600)
#define MAX_ERROR_LINES 16

/* With these fixed, the same source gives the same bytes. */
#define FIXED_STAMPS \
	"KBUILD_BUILD_TIMESTAMP=Thu Jan  1 00:00:00 UTC 1970", "KBUILD_BUILD_USER=patchbench", \
		"KBUILD_BUILD_HOST=patchbench", "KBUILD_BUILD_VERSION=1"
/* These would change the kernel without changing its identity in the cache. */
#define STRAY_VARIABLES \
	"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "GNUMAKEFLAGS", "ARCH", "CROSS_COMPILE", "LLVM", \
		"KCFLAGS", "KCPPFLAGS", "KAFLAGS", "KCONFIG_CONFIG", "KCONFIG_ALLCONFIG", \
		"KBUILD_OUTPUT", "KBUILD_EXTMOD", "LOCALVERSION", "CFLAGS", "LDFLAGS", "CPPFLAGS", \
		"DESTDIR", "CC", "KERNELRELEASE", "LSMOD", "LMC_KEEP"

#define CCACHE "/usr/bin/ccache"
/* The user's own settings of ccache could make it take one file for another. */
#define CCACHE_SETTINGS "CCACHE_CONFIGPATH=/dev/null", "CCACHE_MAXSIZE=2G"

struct tally {
	struct kbuild *kbuild;
	gint64 start;
	int steps;
};

static void count_steps(const char *bytes, size_t length, void *data)
{
	struct tally *tally = data;
	int expected = tally->kbuild->expected_steps;

	g_string_append_len(tally->kbuild->log, bytes, (gssize)length);
	for (const char *at = bytes; (at = memmem(at, bytes + length - at, "  CC ", 5)); at++)
		tally->steps++;

	if (!tally->steps)
		return;
	progress_status(
		tally->kbuild->progress,
		tally->steps < expected ?
			forecast_at_even_pace(tally->start, (double)tally->steps / expected) :
			NO_FORECAST,
		"building %s: %d files compiled", tally->kbuild->variant_name, tally->steps);
}

/* From the first complaint on, without make's chatter, and with paths as the patch has them. */
static char *first_errors(const char *output, const char *tree)
{
	g_autoptr(GString) text = g_string_new(output);
	g_autofree char *prefix = g_strconcat(tree, "/", NULL);
	g_autoptr(GString) errors = g_string_new(NULL);
	g_auto(GStrv) lines = NULL;
	int count = 0;

	g_string_replace(text, prefix, "", 0);
	lines = split_lines(text->str);
	for (char **line = lines; *line && count < MAX_ERROR_LINES; line++) {
		if (!count &&
		    !g_regex_match_simple("\\b(error|Error|ERROR):|undefined reference|not "
					  "found|No rule to make|No space left",
					  *line, 0, 0))
			continue;
		if (count &&
		    g_regex_match_simple("^(make(\\[\\d+\\])?: |  [A-Z]{2,}\\b)", *line, 0, 0))
			continue;
		list_append(errors, "\n", *line);
		count++;
	}
	return quote_last_lines(count ? errors->str : text->str, MAX_ERROR_LINES);
}

/* Kbuild resolves links in its paths, so the sandbox has to show them that way. */
static char *resolved(const char *path)
{
	g_autofree char *real = realpath(path, NULL);

	return g_strdup(real ?: path);
}

static char *ccache_dir(void)
{
	g_autofree char *dir = path_join(cache_dir(), CCACHE_FOLDER);

	cache_touch(dir);
	make_dirs(dir, NULL);
	return resolved(dir);
}

static bool is_trusted(const struct kbuild *kbuild)
{
	return !kbuild->runs_patched_code && !kbuild->is_download;
}

static Strings *build_variables(const struct kbuild *kbuild)
{
	Strings *variables = strings_of(ARGV(FIXED_STAMPS, CCACHE_SETTINGS));
	g_autofree char *dir = ccache_dir();

	strings_add(variables, "CCACHE_DIR=%s", dir);
	strings_add(variables, "CCACHE_COMPILERCHECK=string:%s", kbuild->compiler->identity);
	if (!is_trusted(kbuild))
		strings_add_all(variables, ARGV("CCACHE_READONLY=1", "CCACHE_NOSTATS=1"));
	return variables;
}

static void add_resolved(Strings *sandbox, const char *path, bool is_written)
{
	g_autofree char *real = resolved(path);

	sandbox_add_path(sandbox, real, is_written);
}

static Strings *in_sandbox(const struct kbuild *kbuild, const char *dir, const char *const *argv)
{
	g_autoptr(Strings) variables = build_variables(kbuild);
	g_autofree char *ccache = ccache_dir();
	Strings *sandbox = sandbox_new();

	FOR_EACH(char, path, kbuild->compiler->paths)
		sandbox_add_path(sandbox, path, false);
	add_resolved(sandbox, kbuild->build_tree->source_dir, false);
	add_resolved(sandbox, kbuild->objects, true);
	sandbox_add_path(sandbox, ccache, is_trusted(kbuild));
	if (kbuild->destination)
		add_resolved(sandbox, kbuild->destination, true);
	strings_add(variables, "PATH=%s", kbuild->compiler->search_path);
	strings_add(variables, "CCACHE_TEMPDIR=/tmp");
	sandbox_add_variables(sandbox, strings_vector(variables));
	sandbox_add_command(sandbox, dir, argv);
	return sandbox;
}

bool kbuild_run(const struct kbuild *kbuild, const char *dir, const char *const *argv,
		struct process *process, GError **error)
{
	g_autofree char *real_dir = resolved(dir);
	g_autoptr(Strings) variables = build_variables(kbuild);
	g_autoptr(Strings) command = kbuild->is_sandboxed ? in_sandbox(kbuild, real_dir, argv) :
							    strings_of(argv);
	bool ran;

	strings_add_all(variables, ARGV(STRAY_VARIABLES));
	process->argv = strings_vector(command);
	process->env = strings_vector(variables);
	process->dir = real_dir;
	/* A sandbox ends with us. Without one, a compiler may run on, and has to hold the lock. */
	process->pass_fd = kbuild->is_sandboxed ? 0 : kbuild->build_tree->lock;
	ran = process_run(process, error);
	process->argv = process->env = NULL;
	process->dir = NULL;
	if (!is_trusted(kbuild))
		sandbox_sweep(kbuild->objects);
	if (kbuild->destination)
		sandbox_sweep(kbuild->destination);
	return ran;
}

/*
 * Coverage reads the lines of the objects. The linker drops them, so that it stays quick and a
 * comment changes no byte of the kernel. A config that has debug information keeps its own.
 */
static void add_line_tables(Strings *argv, const struct kbuild *kbuild, const char *prefix)
{
	g_autofree char *path = path_join(kbuild->objects, ".config");
	g_autofree char *config = read_file_or_null(path);
	g_autofree char *tree = resolved(kbuild->build_tree->source_dir);
	bool has_own = config && strstr(config, "\nCONFIG_DEBUG_INFO=y");

	/* GCC would not otherwise mark where each statement begins, short of -g2. */
	strings_add(argv, "KCFLAGS=-fdebug-prefix-map=%s=" TREE_IN_DWARF "%s%s", tree,
		    has_own ? "" : " -g1",
		    has_own || strstr(kbuild->compiler->version, "clang") ?
			    "" :
			    " -gstatement-frontiers");
	if (!has_own)
		strings_add(argv, "LD=%sld --strip-debug", prefix);
}

static Strings *make_command(const struct kbuild *kbuild, const char *const *targets)
{
	g_autofree char *prefix = arch_tool_prefix(kbuild->arch);
	g_autofree char *objects = resolved(kbuild->objects);
	Strings *argv = strings_of(ARGV("make"));

	strings_add(argv, "ARCH=%s", kbuild->arch->name);
	strings_add(argv, "CROSS_COMPILE=%s", prefix);
	strings_add(argv, "CC=%s%s", file_exists(CCACHE) ? CCACHE " " : "",
		    kbuild->compiler->program);
	strings_add(argv, "-j%u", g_get_num_processors());
	strings_add(argv, "O=%s", objects);
	add_line_tables(argv, kbuild, prefix);

	strings_add_all(argv, targets);
	return argv;
}

bool kbuild_make(struct kbuild *kbuild, const char *const *targets, GError **error)
{
	struct tally tally = { kbuild, g_get_monotonic_time() };
	g_autoptr(Strings) argv = make_command(kbuild, targets);
	g_autofree char *errors = NULL;
	g_autofree char *log_path = path_join(kbuild->build_tree->dir, "failed-build.log");
	g_auto(Process) make = { .timeout_s = MAKE_TIMEOUT_S,
				 .on_output = count_steps,
				 .data = &tally };

	if (!object_tree_begin_make(kbuild->objects, error) ||
	    !kbuild_run(kbuild, kbuild->build_tree->source_dir, strings_vector(argv), &make, error))
		return false;
	if (make.status < STATUS_OF_SIGNAL)
		object_tree_end_make(kbuild->objects);
	if (!make.status)
		return true;

	errors = first_errors(make.output->str, kbuild->build_tree->source_dir);
	if (kbuild->is_trial)
		return fail_with(error, PB_ERROR_UNBUILDABLE,
				 "the kernel cannot be configured:\n%s", errors);
	write_file(log_path, kbuild->log->str, -1, NULL);
	return fail_with(
		error,
		strstr(make.output->str, "No space left") ? PB_ERROR_BROKEN : PB_ERROR_UNBUILDABLE,
		"the kernel does not build:\n%s\nall of make's output is in %s", errors, log_path);
}
