// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/config_file.h"

#include "lib/file.h"
#include "model/paths.h"
#include "runner/plan/stack_spec.h"

#define MOST_OVERRIDES 2000

bool config_file_is_path(const char *name_or_path)
{
	return strchr(name_or_path, '/') || matches("(?si).*\\.(ini|ya?ml)", name_or_path);
}

Ini *config_file_load(const char *kind, const char *name_or_path, char **name, GError **error)
{
	g_autofree char *folder = g_strdup_printf("configs/%ss", kind);
	g_autofree char *path = NULL;

	if (config_file_is_path(name_or_path))
		path = g_strdup(name_or_path);
	else
		path = find_named(kind, folder, name_or_path, ".ini", error);
	if (!path)
		return NULL;
	*name = g_path_get_basename(path);
	if (g_str_has_suffix(*name, ".ini"))
		*strrchr(*name, '.') = '\0';
	return ini_load(path, error);
}

void config_set(Ini *ini, const char *section, const char *key, const char *raw, const char *origin)
{
	g_autofree char *spelt = g_strdup(key);

	if (spelt && streq(section, "module"))
		g_strdelimit(spelt, "-", '_');
	ini_set(ini, section, spelt, raw, origin);
}

GStrv config_split_key(const char *key)
{
	g_autofree char *of_layer = first_match("\\Alayer\\.(.*\\..*)", key);
	g_autofree char *whole = g_strconcat(of_layer ? LAYER_SECTION_PREFIX : "", of_layer ?: key,
					     NULL);

	return g_strsplit(whole, ".", 2);
}

Ini *config_overrides(const char *const *assignments, GError **error)
{
	g_autoptr(Ini) ini = ini_new();

	if (assignments && g_strv_length((char **)assignments) > MOST_OVERRIDES) {
		fail_input(error, "--set is given more than the limit of %d times", MOST_OVERRIDES);
		return NULL;
	}
	for (; assignments && *assignments; assignments++) {
		g_autofree char *origin = g_strdup_printf("--set %s", *assignments);
		g_auto(GStrv) sides = g_strsplit(*assignments, "=", 2);
		g_auto(GStrv) name = config_split_key(sides[0] ?: "");

		if (!name[0] || !name[1] || !*name[1] || strchr(*assignments, '\n')) {
			fail_input(error, "%s: expected SECTION.KEY=VALUE, such as fio.runtime=5s",
				   origin);
			return NULL;
		}
		config_set(ini, name[0], g_strstrip(name[1]),
			   sides[1] ? g_strstrip(sides[1]) : NULL, origin);
	}
	return g_steal_pointer(&ini);
}
