// SPDX-License-Identifier: GPL-2.0-or-later
/* label, delete and derive: small changes to stored runs. */
#include "runner/cmd/command.h"
#include "runner/stored/stored_runs.h"

static enum exit_status label(const char *const *arguments, GError **error)
{
	g_autoptr(Db) db = NULL;
	g_autoptr(Run) run = open_run(arguments[0], &db, error);

	return status_of(run && run_set_label(run, arguments[1], error) &&
			 db_update_run(db, run, error));
}

static enum exit_status delete_named(const char *const *arguments, GError **error)
{
	g_autoptr(Db) db = db_open(database_path(), false, error);

	return status_of(db && delete_runs(db, arguments, console_progress(), error));
}

static enum exit_status derive(const char *const *arguments, GError **error)
{
	g_autoptr(Db) db = NULL;
	g_autoptr(Run) run = open_run(arguments[0], &db, error);

	return status_of(run && derive_run(db, run, console_progress(), error));
}

static const GOptionEntry options[] = { OPTION_DATABASE, { 0 } };

const struct command label_command = {
	.name = "label",
	.arguments = "RUN LABEL",
	.summary = "give a run a label, which can then stand for its number",
	.example = "patchbench label latest v6.1-rc3",
	.options = options,
	.least_arguments = 2,
	.most_arguments = 2,
	.run = label,
};

const struct command delete_command = {
	.name = "delete",
	.arguments = "RUN...",
	.summary = "delete runs, with their evidence",
	.example = "patchbench delete 3 4",
	.options = options,
	.least_arguments = 1,
	.most_arguments = G_MAXINT,
	.run = delete_named,
};

const struct command derive_command = {
	.name = "derive",
	.arguments = "[RUN]",
	.summary = "take a run's samples from its evidence again, with this release's parsers",
	.example = "patchbench derive 3",
	.options = options,
	.most_arguments = 1,
	.run = derive,
};
