// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/scan/report.h"

#include "report/render/render.h"
#include "runner/intake/git.h"
#include "runner/stored/tallies.h"

#define NOT_MEASURED "to be measured"
#define MOST_SUBJECT 160

static const char *verdict_of(const struct commit *commit)
{
	return commit->verdict ? commit->verdict->verdict : NOT_MEASURED;
}

static void append_counts(GString *text, const struct scan *scan)
{
	const char *separator = "";

	for (const char *const *verdict =
		     ARGV(COMMIT_FAILED, COMMIT_UNBUILT, COMMIT_UNSEEN, COMMIT_UNDECIDED,
			  COMMIT_PASSED, COMMIT_SAME_CODE, NOT_MEASURED);
	     *verdict; verdict++) {
		int count = 0;

		FOR_EACH(struct commit, commit, scan->commits)
			count += !commit->is_of_other_shard && streq(verdict_of(commit), *verdict);
		if (count)
			g_string_append_printf(text, "%s%s: %d", separator, *verdict, count);
		separator = count ? ", " : separator;
	}
	g_string_append(text, *separator ? "\n" : "There are no commits.\n");
}

char *scan_list(const struct scan *scan, const Sums *sums)
{
	GString *text = g_string_new(NULL);

	FOR_EACH(struct commit, commit, scan->commits) {
		const struct commit_verdict *verdict = commit->verdict;
		gint64 run = verdict ? scan_find_run(scan, verdict->run) : 0;

		if (commit->is_of_other_shard)
			continue;
		g_string_append_printf(text, "%.12s  %-15s  %s\n", commit->id, verdict_of(commit),
				       commit->subject);
		if (verdict && verdict->detail && run)
			g_string_append_printf(text, "%14s%s (run %" G_GINT64_FORMAT ")\n", "",
					       verdict->detail, run);
		else if (verdict && verdict->detail && commit->patch_id)
			g_string_append_printf(text, "%14s%s\n", "", verdict->detail);
	}
	FOR_EACH(struct sum, sum, sums) {
		g_string_append(text, "\nThese fail together:");
		FOR_EACH(struct commit, commit, sum->commits)
			g_string_append_printf(text, " %.12s", commit->id);
		FOR_EACH(struct joint_change, part, sum->parts)
			g_string_append_printf(text, "\n  %s (run %" G_GINT64_FORMAT ")",
					       part->text, scan_find_run(scan, part->run));
		g_string_append_c(text, '\n');
	}
	g_string_append(text, text->len ? "\n" : "");
	append_counts(text, scan);
	return g_string_free(text, FALSE);
}

static json_t *run_number(const struct scan *scan, const char *uid)
{
	return scan_find_run(scan, uid) ? json_integer(scan_find_run(scan, uid)) : json_null();
}

static json_t *sum_to_json(const struct scan *scan, const struct sum *sum)
{
	json_t *commits = json_array(), *parts = json_array();

	FOR_EACH(struct commit, commit, sum->commits)
		json_array_append_new(commits, json_text(commit->id));
	FOR_EACH(struct joint_change, part, sum->parts)
		json_array_append_new(
			parts, json_pack("{so so so so}", "cell", json_text(part->cell), "metric",
					 json_text(part->metric), "detail", json_text(part->text),
					 "run", run_number(scan, part->run)));
	return json_pack("{so so}", "commits", commits, "parts", parts);
}

char *scan_to_json(const struct scan *scan, const Sums *sums)
{
	json_t *commits = json_array(), *together = json_array();
	g_autoptr(json_t) all = json_pack("{si so so}", "schema", 1, "commits", commits, "together",
					  together);
	g_autofree char *text = NULL;

	FOR_EACH(struct commit, commit, scan->commits) {
		const struct commit_verdict *verdict = commit->verdict;
		const struct json_member members[] = {
			{ "commit", json_text(commit->id) },
			{ "subject", json_text(commit->subject) },
			{ "patch_id", json_text(commit->patch_id) },
			{ "verdict", json_text(verdict ? verdict->verdict : NULL) },
			{ "detail", json_text(verdict ? verdict->detail : NULL) },
			{ "run", run_number(scan, verdict ? verdict->run : NULL) },
		};

		json_array_append_new(commits, JSON_FROM(members));
	}
	FOR_EACH(struct sum, sum, sums)
		json_array_append_new(together, sum_to_json(scan, sum));
	text = json_to_text(all, JSON_INDENT(1));
	return g_strconcat(text, "\n", NULL);
}

/* git encodes and quotes the name. */
static void add_author(Strings *addresses, const struct scan *scan, const struct commit *commit)
{
	g_autofree char *mail = git_read(scan->repository,
					 ARGV("log", "-1", "--no-notes", "--encoding=UTF-8",
					      "--format=email", commit->id),
					 NULL);
	g_autofree char *author = first_match("\\AFrom .*\\nFrom: (.*(?:\\n[ \\t].*)*)", mail);

	if (author)
		strings_add_once(addresses, g_strdelimit(author, "\r", ' '));
}

static void append_head(GString *mail, const struct scan *scan, const Commits *commits,
			const char *finding)
{
	const struct commit *last = commits->pdata[commits->len - 1];
	g_autoptr(Strings) authors = strings_new();
	g_autofree char *subject = to_ascii(finding);
	g_autofree char *to = NULL;

	FOR_EACH(struct commit, commit, commits)
		add_author(authors, scan, commit);
	to = strings_join(authors, ",\n ");
	g_string_append_printf(
		mail,
		"From %s Mon Sep 17 00:00:00 2001\nTo: %s\nSubject: [patchbench] %.12s%s: %.*s\n\n",
		last->id, to, last->id, commits->len > 1 ? " and others" : "", MOST_SUBJECT,
		subject);
}

static void append_document(GString *mail, Document *document)
{
	g_autofree char *text = render_mail(document);

	g_string_append(mail, text);
}

static bool append_report(GString *mail, const struct scan *scan, const char *uid, GError **error)
{
	g_autoptr(Run) run = scan_find_run(scan, uid) ?
				     db_load_run(scan->db, scan_find_run(scan, uid), error) :
				     NULL;
	g_autoptr(Tallies) tallies = run ? load_tallies(run, scan->db, error) : NULL;
	struct report_options options = { .gate = true, .layout = "brief", .tallies = tallies };
	g_autoptr(Comparison) comparison = NULL;
	g_autoptr(Document) document = NULL;

	if (!tallies)
		return !scan_find_run(scan, uid);
	comparison = comparison_make(run, NULL);
	document = report_document(comparison, &options);
	g_string_append_c(mail, '\n');
	append_document(mail, document);
	return true;
}

static void append_opening(GString *mail, const struct scan *scan, const Commits *commits,
			   const char *sentence)
{
	g_autoptr(Document) document = document_new();

	document_say(document, "%s", sentence);
	document_gap(document);
	FOR_EACH(struct commit, commit, commits) {
		g_autofree char *cited = git_cite(scan->repository, commit->id);

		document_say(document, "commit %s", cited);
	}
	append_document(mail, document);
}

static bool add_mail_of_commit(json_t *mails, const struct scan *scan, struct commit *commit,
			       GError **error)
{
	g_autofree char *sentence = g_strdup_printf("patchbench found %s, with",
						    commit->verdict->detail);
	g_autofree char *name = g_strdup_printf("%.12s.mbox", commit->patch_id);
	g_autofree char *cited = git_cite(scan->repository, commit->id);
	g_autofree char *plain = to_ascii(cited);
	g_autoptr(Commits) commits = g_ptr_array_new();
	g_autoptr(GString) mail = g_string_new(NULL);

	g_ptr_array_add(commits, commit);
	append_head(mail, scan, commits, commit->verdict->detail);
	append_opening(mail, scan, commits, sentence);
	if (!append_report(mail, scan, commit->verdict->run, error))
		return false;
	g_string_append_printf(
		mail, "\n  If you mend this in a patch of its own, its tag is\n  Fixes: %s\n",
		plain);
	json_set_text(mails, name, mail->str);
	return true;
}

static bool add_mail_of_sum(json_t *mails, const struct scan *scan, const struct sum *sum,
			    GError **error)
{
	const struct joint_change *first = sum->parts->pdata[0];
	g_autoptr(GString) ids = g_string_new(NULL);
	g_autoptr(GString) mail = g_string_new(NULL);
	g_autofree char *hash = NULL;
	g_autofree char *name = NULL;

	FOR_EACH(struct commit, commit, sum->commits)
		g_string_append(ids, commit->patch_id);
	hash = hash_of_text(ids->str);
	name = g_strdup_printf("%.12s.mbox", hash);
	append_head(mail, scan, sum->commits,
		    first->fails ? first->text : "small losses that add up");
	append_opening(mail, scan, sum->commits,
		       "patchbench found a loss that none of these has by itself, but that they "
		       "have together:");
	FOR_EACH(struct joint_change, part, sum->parts)
		if (!append_report(mail, scan, part->run, error))
			return false;
	json_set_text(mails, name, mail->str);
	return true;
}

json_t *scan_mails(const struct scan *scan, const Sums *sums, GError **error)
{
	g_autoptr(json_t) mails = json_object();

	FOR_EACH(struct commit, commit, scan->commits)
		if (commit_is(commit, COMMIT_FAILED) && !commit->is_of_other_shard &&
		    !add_mail_of_commit(mails, scan, commit, error))
			return NULL;
	FOR_EACH(struct sum, sum, sums)
		if (sum->commits->len && !add_mail_of_sum(mails, scan, sum, error))
			return NULL;
	return g_steal_pointer(&mails);
}
