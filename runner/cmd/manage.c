// SPDX-License-Identifier: GPL-2.0-or-later
/* label, delete and derive: small changes to stored runs. */
#include "collectors/collector.h"
#include "runner/cmd/command.h"

static enum exit_status label(const char *const *arguments, GError **error)
{
	g_autoptr(Db) db = open_database(false, error);
	g_autoptr(Run) run = db ? load_run(db, arguments[0], error) : NULL;

	label_option = (char *)arguments[1];
	if (run && label_new_run(run, error))
		db_update_run(db, run, error);
	return STATUS_DONE;
}

/* All are looked up first, so that a slip deletes nothing, and "latest" twice only one. */
static enum exit_status delete_runs(const char *const *arguments, GError **error)
{
	g_autoptr(Db) db = open_database(false, error);
	g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(gint64));

	for (; db && *arguments; arguments++) {
		g_autoptr(Run) run = load_run(db, *arguments, error);

		if (!run)
			return STATUS_BAD_INPUT;
		g_array_append_val(ids, run->id);
	}
	for (guint i = 0; i < ids->len && db_delete_run(db, g_array_index(ids, gint64, i), error);
	     i++)
		fprintf(stderr, "deleted run %" G_GINT64_FORMAT "\n",
			g_array_index(ids, gint64, i));
	return STATUS_DONE;
}

static enum exit_status derive(const char *const *arguments, GError **error)
{
	g_autoptr(Db) db = open_database(false, error);
	g_autoptr(Run) run = db ? load_run(db, arguments[0], error) : NULL;
	int count = 0;

	if (!run)
		return STATUS_BAD_INPUT;
	FOR_EACH(struct measurement, measurement, run->measurements) {
		if (!db_load_evidence(db, measurement, error))
			return STATUS_BROKEN;
		/* What was found invalid stays so: some of the checks needed the machine. */
		if (!measurement->invalid && evidence_text(measurement, "context", "json")) {
			g_ptr_array_set_size(measurement->samples, 0);
			collectors_derive(measurement);
			if (!db_replace_samples(db, measurement, error))
				return STATUS_BROKEN;
			count++;
		}
		json_object_clear(measurement->evidence);
	}
	fprintf(stderr, "derived %d of run %" G_GINT64_FORMAT "'s %u measurements again\n", count,
		run->id, run->measurements->len);
	return STATUS_DONE;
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
	.run = delete_runs,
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
