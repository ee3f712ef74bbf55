// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/file.h"
#include "runner/cmd/command.h"
#include "runner/cmd/request.h"
#include "runner/scan/report.h"

static struct {
	char *max_rounds, *shard, *mail, *format;
	gboolean dry_run;
} flags;

/* One that is there may have been edited or sent, so it stays. */
static bool save_mail(const char *name, const char *text, GError **error)
{
	g_autofree char *path = path_join(flags.mail, name);

	if (file_exists(path))
		return true;
	if (!write_file(path, text, -1, error))
		return false;
	progress_note(console_progress(), "wrote %s", path);
	return true;
}

static bool print_findings(const struct scan *scan, const Sums *sums, GError **error)
{
	bool is_json = streq(flags.format, "json");
	g_autofree char *text = is_json ? scan_to_json(scan, sums) : scan_list(scan, sums);
	g_autoptr(json_t) mails = flags.dry_run ? json_object() : scan_mails(scan, sums, error);

	console_progress_end();
	if (is_json)
		print_data(text);
	else
		print_text("%s", text);
	JSON_FOR_EACH_KEY(name, mails) {
		if (flags.mail && !save_mail(name, json_get_text(mails, name), error))
			return false;
		if (!flags.mail && !is_json)
			print_text("\n%s", json_get_text(mails, name));
	}
	return mails;
}

static enum exit_status status_of_findings(const struct scan *scan, const Sums *sums)
{
	bool has_failure = sums->len, has_gap = false;

	FOR_EACH(struct commit, commit, scan->commits) {
		has_failure |= !commit->is_of_other_shard && commit_is(commit, COMMIT_FAILED);
		has_gap |= !commit->is_of_other_shard && !commit_is(commit, COMMIT_PASSED) &&
			   !commit_is(commit, COMMIT_SAME_CODE);
	}
	return has_failure ? STATUS_REGRESSION : has_gap ? STATUS_INCONCLUSIVE : STATUS_DONE;
}

static enum exit_status scan_range(const char *const *arguments, GError **error)
{
	struct session_options options = options_for_session();
	g_autoptr(Request) request = request_new();
	g_autoptr(Scan) scan = NULL;
	g_autoptr(Sums) sums = NULL;

	options.dry_run = flags.dry_run;
	request->shard = g_strdup(flags.shard);
	if (flags.format && !matches("mail|json", flags.format))
		return fail_input(error, "unknown format '%s'; expected mail or json",
				  flags.format);
	if (!parse_count("--max-rounds", flags.max_rounds, &request->max_rounds, error) ||
	    !request_take_options(request, error) ||
	    (flags.mail && !flags.dry_run && !make_dirs(flags.mail, error)))
		return STATUS_BAD_INPUT;
	scan = scan_open(arguments[0], request, &options, error);
	if (!scan || (!flags.dry_run && !scan_measure(scan, error)))
		return STATUS_BROKEN;
	sums = scan_sums(scan);
	if (!print_findings(scan, sums, error))
		return STATUS_BROKEN;
	return flags.dry_run ? STATUS_DONE : status_of_findings(scan, sums);
}

static const GOptionEntry options[] = {
	OPTIONS_OF_REQUEST,
	OPTION_TEXT("max-rounds", &flags.max_rounds, "N", "where each gate gives up"),
	OPTION_TEXT("shard", &flags.shard, "I/N", "only the I-th of N shares of the commits"),
	OPTION_TEXT("mail", &flags.mail, "DIR",
		    "write each mail to a file there, and not to the output"),
	OPTION_TEXT("format", &flags.format, "FORMAT", "mail (the default) or json"),
	OPTION_FLAG("dry-run", &flags.dry_run, "list what is known, and what is to be measured"),
	OPTION_LABEL,
	OPTION_DATABASE,
	{ 0 },
};

const struct command scan_command = {
	.name = "scan",
	.arguments = "GOOD..NEW",
	.summary = "give each commit of a range a verdict, and write a mail for each culprit",
	.example = "patchbench scan v7.3..for-next --kernel ~/linux --mail outbox",
	.options = options,
	.least_arguments = 1,
	.most_arguments = 1,
	.run = scan_range,
};
