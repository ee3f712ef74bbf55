// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/coverage.h"

#include "report/render/render.h"
#include "runner/cmd/command.h"
#include "runner/stored/stored_runs.h"

static char *variants_option;

static enum exit_status coverage(const char *const *arguments, GError **error)
{
	g_autoptr(Db) db = NULL;
	g_autoptr(Run) run = open_run(arguments[0], &db, error);
	g_autoptr(Document) document = document_new();
	g_autoptr(Comparison) comparison = NULL;
	g_autofree char *text = NULL;

	if (!run || !run_choose_variants(run, NULL, variants_option, error) ||
	    !comparison_check_size(run, error))
		return STATUS_BAD_INPUT;
	comparison = comparison_make(run, NULL);
	coverage_in_full(document, comparison);
	if (!document->len) {
		fail_input(error,
			   "run %" G_GINT64_FORMAT
			   " has no changed lines, since it has no patch, was imported or "
			   "is of an earlier release; name another run",
			   run->id);
		return STATUS_BAD_INPUT;
	}
	document_end(document);
	text = render_mail(document);
	print_data(text);
	return STATUS_DONE;
}

static const GOptionEntry options[] = {
	OPTION_TEXT("variants", &variants_option, "LIST", "only these variants"),
	OPTION_DATABASE,
	{ 0 },
};

const struct command coverage_command = {
	.name = "coverage",
	.arguments = "[RUN]",
	.summary = "print a run's patch with each changed line's state, runs and cells",
	.example = "patchbench coverage 12",
	.options = options,
	.most_arguments = 1,
	.run = coverage,
};
