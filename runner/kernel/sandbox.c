// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/sandbox.h"

#include <sys/stat.h>
#include <unistd.h>

#include "lib/file.h"
#include "lib/process.h"
#include "lib/text.h"
#include "model/cache.h"

#define SYSTEM_PATHS \
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"

void sandbox_add_path(Strings *sandbox, const char *path, bool is_written)
{
	strings_add_all(sandbox, ARGV(is_written ? "--bind" : "--ro-bind-try", path, path));
}

void sandbox_add_variables(Strings *sandbox, const char *const *variables)
{
	for (; *variables; variables++) {
		g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);

		strings_add_all(sandbox, ARGV("--setenv", parts[0], parts[1]));
	}
}

Strings *sandbox_new(void)
{
	/* bwrap's own process is in the sandbox too, so it must not have the environment either. */
	Strings *sandbox = strings_of(ARGV("env", "-i"));

	strings_take(sandbox, find_program("bwrap") ?: g_strdup("bwrap"));
	/* A new session, or it could type into the user's terminal. */
	strings_add_all(sandbox, ARGV("--unshare-all", "--cap-drop", "ALL", "--new-session",
				      "--die-with-parent", "--proc", "/proc", "--dev", "/dev",
				      "--tmpfs", "/tmp"));
	for (const char *const *path = ARGV(SYSTEM_PATHS); *path; path++)
		sandbox_add_path(sandbox, *path, false);
	for (const char *const *own = ARGV(g_get_home_dir(), cache_dir()); *own; own++)
		if (g_str_has_prefix(*own, "/usr/") && is_dir(*own))
			strings_add_all(sandbox, ARGV("--tmpfs", *own));
	sandbox_add_variables(sandbox, ARGV("PATH=" SANDBOX_SEARCH_PATH, "LC_ALL=C", "HOME=/tmp"));
	return sandbox;
}

void sandbox_add_command(Strings *sandbox, const char *dir, const char *const *argv)
{
	strings_add_all(sandbox, ARGV("--chdir", dir, "--"));
	strings_add_all(sandbox, argv);
}

static void *try_sandbox(void *unused)
{
	g_autofree char *bwrap = find_program("bwrap");
	g_autoptr(Strings) argv = sandbox_new();
	g_autoptr(GError) cause = NULL;
	g_auto(Process) trial = { 0 };

	if (!bwrap)
		return g_strdup("bubblewrap is not installed");
	sandbox_add_command(argv, "/", ARGV("true"));
	trial.argv = strings_vector(argv);
	if (!process_run(&trial, &cause))
		return g_strdup(cause->message);
	return trial.status ? g_strdup_printf("bubblewrap does not work here (%s)",
					      g_strstrip(trial.output->str)) :
			      NULL;
}

const char *sandbox_obstacle(void)
{
	static GOnce once = G_ONCE_INIT;

	return g_once(&once, try_sandbox, NULL);
}

void sandbox_sweep(const char *dir)
{
	g_autoptr(GDir) entries = NULL;
	const char *name;

	chmod(dir, 0755);
	entries = g_dir_open(dir, 0, NULL);
	while (entries && (name = g_dir_read_name(entries))) {
		g_autofree char *path = path_join(dir, name);
		struct stat status;

		if (lstat(path, &status))
			continue;
		if (S_ISDIR(status.st_mode))
			sandbox_sweep(path);
		else if (!S_ISREG(status.st_mode) || status.st_mode & (S_ISUID | S_ISGID))
			unlink(path);
	}
}

bool path_stays_inside(const char *path)
{
	int depth = 0;
	g_auto(GStrv) parts = split_on(path, "/");

	for (char **part = parts; *part && depth >= 0; part++)
		depth += streq(*part, "..") ? -1 : !streq(*part, ".");
	return *path != '/' && depth > 0;
}
