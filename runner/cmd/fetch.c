// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/request.h"
#include "runner/session/repeat.h"
#include "runner/tasks/fetch.h"

static enum exit_status fetch(const char *const *arguments, GError **error)
{
	struct intake intake = { console_progress(), g_strdup(request_options.kernel) };
	g_autofree char *folder = NULL;

	if (g_str_has_prefix(arguments[0], STORED_VARIANT_PREFIX))
		folder = fetch_stored_variant(arguments[0], database_path(), arguments[1], error);
	else
		folder = fetch_variant(&intake, arguments[0], arguments[1], error);
	g_free(intake.kernel);
	if (folder)
		print_text("%s\n", folder);
	return status_of(folder);
}

static const GOptionEntry options[] = { OPTION_KERNEL, OPTION_DATABASE, { 0 } };

const struct command fetch_command = {
	.name = "fetch",
	.arguments = "SOURCE [FOLDER]",
	.summary = "save patches from a mailbox, lore, Patchwork, git or a stored run as a variant "
		   "folder",
	.example = "patchbench fetch 20230413132941.2489795-1-author@example.org patches/affinity",
	.options = options,
	.least_arguments = 1,
	.most_arguments = 2,
	.run = fetch,
};
