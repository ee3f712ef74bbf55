// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/paths.h"

#include "lib/file.h"
#include "lib/process.h"

#include "lib/text.h"

#define FILE_LIKE ".*/.*|.*\\.(patch|diff|mbox|mbx)"

/* The nearest folder above this program that holds @marker, itself or under @installed. */
static char *find_above_program(const char *marker, const char *installed)
{
	g_autofree char *dir = g_file_read_link("/proc/self/exe", NULL) ?: g_strdup("/");

	while (!streq(dir, "/")) {
		*strrchr(dir, '/') = '\0';
		if (!*dir)
			break;
		for (const char *const *under = ARGV("", installed); *under; under++) {
			g_autofree char *path = path_join(dir, *under, marker);

			if (file_exists(path))
				return path_join(dir, *under);
		}
	}
	return path_join("/usr", installed);
}

const char *shipped_dir(void)
{
	static char *dir;

	if (g_once_init_enter(&dir))
		g_once_init_leave(&dir, find_above_program("configs/kernel/required.config",
							   "share/patchbench"));
	return dir;
}

char *agent_path(void)
{
	g_autofree char *dir = find_above_program("patchbench-agent", "libexec/patchbench");

	return path_join(dir, "patchbench-agent");
}

void add_own_programs_to_path(void)
{
	g_autofree char *agent = agent_path();
	g_autofree char *dir = g_path_get_dirname(agent);
	g_autofree char *path = g_strjoin(":", g_getenv("PATH") ?: "/usr/bin:/bin", dir, NULL);

	g_setenv("PATH", path, TRUE);
}

char *find_named(const char *kind, const char *folder, const char *name, const char *suffix,
		 GError **error)
{
	g_autoptr(Strings) known = strings_new();
	g_autofree char *advice = NULL;

	for (const char *const *root = ARGV("", shipped_dir()); *root; root++) {
		g_autofree char *dir = path_join(*root, folder);
		g_autoptr(Strings) entries = list_dir(dir);

		FOR_EACH(char, entry, entries) {
			g_autofree char *stem = NULL;

			if (!g_str_has_suffix(entry, suffix))
				continue;
			stem = g_strndup(entry, strlen(entry) - strlen(suffix));
			if (streq(stem, name))
				return path_join(dir, entry);
			strings_add_once(known, stem);
		}
	}
	advice = matches(FILE_LIKE, name) ? g_strdup("there is no such file") :
					    suggest_name(name, strings_vector(known));
	fail_input(error, "unknown %s '%s'; %s", kind, name, advice);
	return NULL;
}
