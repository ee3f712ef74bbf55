// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/tasks/fetch.h"

#include "lib/file.h"
#include "runner/session/repeat.h"

static bool save(const struct series *series, const char *dir, GError **error)
{
	g_autofree char *ini_path = path_join(dir, "variant.ini");
	g_autofree char *title = to_ascii(series->title ?: "");
	g_autoptr(GString) ini = g_string_new("[variant]\n");

	if (*title)
		g_string_append_printf(ini, "title = \"%s\"\n", g_strdelimit(title, "\"", '\''));
	if (series->base)
		g_string_append_printf(ini, "base = %s\n", series->base);
	FOR_EACH(struct patch, patch, series->patches) {
		g_autofree char *name = first_match("/(\\d{4}-[\\w-]+\\.patch)\\z", patch->path);
		g_autofree char *path = path_join(dir, name ?: "0001.patch");

		if (!write_file(path, patch->text, -1, error))
			return false;
	}
	return write_file(ini_path, ini->str, -1, error);
}

static bool check_unused(const char *dir, GError **error)
{
	g_autoptr(Strings) present = list_dir(dir);

	if (present->len || (file_exists(dir) && !is_dir(dir)))
		return fail_input(error, "%s is there already; name another folder", dir);
	return true;
}

char *fetch_stored_variant(const char *reference, const char *db_path, const char *folder,
			   GError **error)
{
	g_autofree char *slug = slug_of(reference, G_MAXSIZE);
	g_autofree char *dir = g_strdup(folder) ?: path_join("patches", slug);

	return check_unused(dir, error) ? write_stored_variant(reference, db_path, dir, error) :
					  NULL;
}

char *fetch_variant(struct intake *intake, const char *source, const char *folder, GError **error)
{
	g_autoptr(Series) series = NULL;
	g_autofree char *dir = NULL;

	if (!intake_knows(source) && (!file_exists(source) || is_dir(source))) {
		fail_input(error,
			   "%s is no patch file, mailbox, link, message-id or git source; see "
			   "\"patchbench fetch --help\"",
			   source);
		return NULL;
	}
	series = intake_load(intake, source, error);
	if (!series)
		return NULL;
	dir = g_strdup(folder) ?: path_join("patches", series->name ?: "patch");
	if (!check_unused(dir, error) || !save(series, dir, error))
		return NULL;
	return g_steal_pointer(&dir);
}
