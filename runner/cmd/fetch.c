// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/file.h"
#include "runner/cmd/request.h"
#include "runner/intake/intake.h"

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

static bool fetch_into(struct intake *intake, const char *const *arguments, GError **error)
{
	g_autoptr(Series) series = NULL;
	g_autoptr(GPtrArray) present = NULL;
	g_autofree char *dir = NULL;

	if (!intake_knows(arguments[0]) && (!file_exists(arguments[0]) || is_dir(arguments[0])))
		return fail_input(error,
				  "%s is no patch file, mailbox, link, message-id or git source",
				  arguments[0]);
	series = intake_load(intake, arguments[0], error);
	if (!series)
		return false;
	dir = g_strdup(arguments[1]) ?: path_join("patches", series->name ?: "patch");
	present = list_dir(dir);
	if (present->len || (file_exists(dir) && !is_dir(dir)))
		return fail_input(error, "%s is there already; name another folder", dir);
	if (!save(series, dir, error))
		return false;
	puts(dir);
	return true;
}

static enum exit_status fetch(const char *const *arguments, GError **error)
{
	struct intake intake = { console_progress(), g_strdup(request_options.kernel) };

	fetch_into(&intake, arguments, error);
	g_free(intake.kernel);
	return STATUS_DONE;
}

static const GOptionEntry options[] = { OPTION_KERNEL, { 0 } };

const struct command fetch_command = {
	.name = "fetch",
	.arguments = "SOURCE [FOLDER]",
	.summary = "save patches from a mailbox, lore, Patchwork or git as a variant folder",
	.example = "patchbench fetch 20230413132941.2489795-1-author@example.org patches/affinity",
	.options = options,
	.least_arguments = 1,
	.most_arguments = 2,
	.run = fetch,
};
