// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/command.h"
#include "runner/stored/merge.h"

static enum exit_status merge(const char *const *arguments, GError **error)
{
	return status_of(merge_databases(database_path(), arguments, console_progress(), error));
}

static const GOptionEntry options[] = { OPTION_DATABASE, { 0 } };

const struct command merge_command = {
	.name = "merge",
	.arguments = "DATABASE...",
	.summary = "copy the runs of other databases into this one, and join shards",
	.example = "patchbench merge box1.db box2.db --db lab.db",
	.options = options,
	.least_arguments = 1,
	.most_arguments = G_MAXINT,
	.run = merge,
};
