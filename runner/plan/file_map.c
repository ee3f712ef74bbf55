// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/file_map.h"

#include "lib/file.h"
#include "model/paths.h"

static struct {
	Ini *ini;
	GError *fault;
} map;

static void *load(void *unused)
{
	g_autofree char *path = path_join(shipped_dir(), MAP_FILE);

	map.ini = ini_load(path, &map.fault);
	return NULL;
}

const Ini *file_map(GError **error)
{
	static GOnce once = G_ONCE_INIT;

	g_once(&once, load, NULL);
	if (map.fault)
		g_propagate_error(error, g_error_copy(map.fault));
	return map.ini;
}

const char *const *file_map_cases(const char *path)
{
	const Ini *ini = file_map(NULL);

	if (!ini)
		return NULL;
	INI_FOR_EACH(line, ini, "files")
		if (*line->key == *path && g_pattern_match_simple(line->key, path))
			return ini_words(line);
	return NULL;
}

bool is_source_code(const char *path)
{
	const char *ending = strrchr(path, '.');

	return ending &&
	       g_strv_contains((const char *const[]){ ".c", ".h", ".S", ".rs", NULL }, ending);
}

bool is_storage_code(const char *path)
{
	return is_source_code(path) && file_map_cases(path);
}

bool is_read_by_build(const char *path)
{
	return !matches("(Documentation|LICENSES|samples|tools(?!/objtool/))/"
			".*|MAINTAINERS|CREDITS|(?!arch/x86/lib/).*\\.(rst|txt)",
			path);
}
