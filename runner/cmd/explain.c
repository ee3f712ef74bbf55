// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/file.h"
#include "report/render/render.h"
#include "runner/cmd/dry_run.h"
#include "runner/cmd/request.h"
#include "runner/culprit/explain.h"
#include "runner/stored/stored_runs.h"

static struct {
	char *baseline, *folded, *run;
	gboolean dry_run;
} flags;

static enum exit_status explain_by_profile(const char *const *arguments, GError **error)
{
	const char *folder = flags.folded ?: "profiles";
	struct session_options options = options_for_session();
	g_autoptr(Request) request = request_new();
	g_autoptr(Session) session = NULL;
	g_autoptr(Document) ranking = NULL;
	g_autofree char *text = NULL;

	strings_set(request->variants, arguments);
	request->baseline = g_strdup(flags.baseline);
	request->experiment = g_strdup(GATE_EXPERIMENT);
	request->profile = true;
	if (!request_take_options(request, error))
		return STATUS_BAD_INPUT;
	options.dry_run = flags.dry_run;
	session = session_plan(request, NULL, &options, error);
	if (session && flags.dry_run)
		return status_of(dry_run(session->machine, error));
	if (!session || !make_dirs(folder, error) || !session_measure(session, error))
		return STATUS_BROKEN;
	ranking = explain_session(session, folder, error);
	if (!ranking)
		return STATUS_BROKEN;
	text = render_mail(ranking);
	progress_note(options.progress, "the folded stacks are in %s", folder);
	print_data(text);
	return STATUS_DONE;
}

static void keep_cells(struct run *run, const char *option)
{
	g_autoptr(CellKeys) wanted = cell_keys_wanted(option ?: "");

	for (guint i = run->measurements->len; i--;) {
		const struct measurement *measurement = run->measurements->pdata[i];
		g_autoptr(CellKeys) keys = setup_cell_keys(run->setup, measurement->cell);

		if (!cell_keys_match(keys, wanted))
			g_ptr_array_remove_index(run->measurements, i);
	}
}

static enum exit_status explain_by_tally(GError **error)
{
	g_autoptr(Db) db = NULL;
	g_autoptr(Run) run = open_run(flags.run, &db, error);
	g_autoptr(Document) ranking = NULL;
	g_autofree char *text = NULL;

	if (!run || !run_choose_variants(run, flags.baseline, NULL, error))
		return STATUS_BAD_INPUT;
	keep_cells(run, request_options.cell);
	if (!run->measurements->len && request_options.cell)
		return fail_input(error,
				  "--cell %s: no cell of the run has all that; \"patchbench "
				  "show\" lists them",
				  request_options.cell);
	ranking = explain_run(run, db, error);
	if (!ranking)
		return STATUS_BROKEN;
	if (flags.dry_run) {
		print_text("time estimate: none; run %" G_GINT64_FORMAT
			   " has a tally, so nothing is "
			   "built or measured\n",
			   run->id);
		return STATUS_DONE;
	}
	text = render_mail(ranking);
	print_data(text);
	return STATUS_DONE;
}

static enum exit_status explain(const char *const *arguments, GError **error)
{
	if (*arguments && flags.run)
		return fail_input(error,
				  "--run explains a stored run, and '%s' would be measured "
				  "anew; give one of them",
				  *arguments);
	return *arguments ? explain_by_profile(arguments, error) : explain_by_tally(error);
}

static const GOptionEntry options[] = {
	OPTION_TEXT("baseline", &flags.baseline, "VARIANT", "what to compare with"),
	OPTION_TEXT("run", &flags.run, "RUN", "without a variant: the stored run (the latest)"),
	OPTIONS_OF_REQUEST,
	OPTION_DRY_RUN(&flags.dry_run),
	OPTION_TEXT("folded", &flags.folded, "DIR", "where the folded stacks go (profiles)"),
	OPTION_DATABASE,
	{ 0 },
};

const struct command explain_command = {
	.name = "explain",
	.arguments = "[VARIANT]",
	.summary = "rank the kernel functions whose cost per I/O a variant changes",
	.example = "patchbench explain git:HEAD --cell "
		   "'device.type=nvme-tcp;rw=randread;hipri=0;qd=1'",
	.options = options,
	.most_arguments = 1,
	.run = explain,
};
