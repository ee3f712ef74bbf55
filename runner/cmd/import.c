// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/file.h"
#include "report/samples_csv.h"
#include "runner/cmd/command.h"

#include <stdio.h>

#define MAX_CSV_BYTES (256 * MIB)

static gboolean paired;

static enum exit_status import(const char *const *arguments, GError **error)
{
	g_autofree char *text = read_text_input(arguments[0], MAX_CSV_BYTES, error);
	g_autoptr(Run) run = text ? samples_csv_read(text, arguments[0], paired, error) : NULL;
	g_autoptr(Db) db = run ? open_database(true, error) : NULL;
	guint samples = 0;

	if (!db || !db_add_run(db, run, error))
		return STATUS_BROKEN;
	FOR_EACH(struct measurement, measurement, run->measurements)
		samples += measurement->samples->len;
	fprintf(stderr, "imported %u samples as run %" G_GINT64_FORMAT "; the baseline is '%s'\n",
		samples, run->id, run->baseline);
	return STATUS_DONE;
}

static const GOptionEntry options[] = {
	OPTION_FLAG("paired", &paired, "samples of the same round belong together"),
	OPTION_DATABASE,
	{ 0 },
};

const struct command import_command = {
	.name = "import",
	.arguments = "SAMPLES.csv",
	.summary = "store a CSV file of samples as a run",
	.example = "patchbench import samples.csv --paired",
	.options = options,
	.least_arguments = 1,
	.most_arguments = 1,
	.run = import,
};
