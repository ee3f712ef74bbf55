// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/qemu/tally.h"

#include "lib/file.h"
#include "model/cache.h"
#include "model/paths.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#define PLUGIN "patchbench-tally.so"

int tally_file_new(GError **error)
{
	int file = memfd_create("tally", MFD_CLOEXEC);

	if (file < 0)
		fail_broken(error, "cannot make a file for the tally: %s", g_strerror(errno));
	return file;
}

static char *path_of_file(int file)
{
	return g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
}

char *tally_own_file(const char *name)
{
	g_autofree char *agent = agent_path();
	g_autofree char *dir = g_path_get_dirname(agent);

	return path_join(dir, name);
}

char *tally_plugin_hash(void)
{
	g_autofree char *plugin = tally_own_file(PLUGIN);

	return cached_file_hash(plugin, NULL);
}

GString *tally_option(int file, int cpus, int nodes)
{
	g_autofree char *plugin = tally_own_file(PLUGIN);
	g_autofree char *output = path_of_file(file);
	GString *option = g_string_new(plugin);

	g_string_replace(option, ",", ",,", 0);
	g_string_prepend(option, "file=");
	g_string_append_printf(option, ",output=%s,cpus=%d,nodes=%d", output, cpus, nodes);
	return option;
}

char *tally_file_take(int file)
{
	g_autofree char *path = path_of_file(file);
	char *text = read_file_or_null(path);

	if (ftruncate(file, 0))
		g_clear_pointer(&text, g_free);
	return text;
}
