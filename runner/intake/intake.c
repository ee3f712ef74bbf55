// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/intake/intake.h"

#include "lib/file.h"
#include "lib/process.h"
#include "runner/intake/git.h"
#include "runner/intake/http.h"
#include "runner/intake/mail.h"
#include "runner/intake/servers.h"
#include "runner/intake/thread.h"

#define THREAD_FRESH_US (10 * G_TIME_SPAN_MINUTE)
#define MOST_NAME_LENGTH 40
#define FILE_SUFFIX "\\.(patch|diff|mbox|mbx|eml|txt|gz)"

/* Both a folder and a ref may have an @ in them. */
static char *kernel_tree(const struct intake *intake)
{
	const char *kernel = intake->kernel ?: "";

	for (const char *end = kernel + strlen(kernel); end > kernel; end--) {
		g_autofree char *dir = !*end || *end == '@' ? g_strndup(kernel, end - kernel) :
							      NULL;

		if (dir && is_dir(dir))
			return g_steal_pointer(&dir);
	}
	return NULL;
}

char *intake_repository(const struct intake *intake)
{
	return kernel_tree(intake) ?: g_get_current_dir();
}

bool intake_kernel_is_fixed(const struct intake *intake)
{
	return intake->kernel && !is_dir(intake->kernel);
}

int intake_linux_version(struct intake *intake, const char *base, GError **error)
{
	intake->assumed_default_kernel |= !intake->kernel;
	return intake->find_version(intake->kernel, base, intake->progress, error);
}

static bool adopt_tree(struct intake *intake, const char *dir, GError **error)
{
	if (!intake->kernel)
		intake->kernel = git_read(dir, ARGV("rev-parse", "--show-toplevel"), error);
	return intake->kernel && g_strchomp(intake->kernel);
}

bool intake_settle_base(struct intake *intake, const struct series *series, const char *name,
			char **base, GError **error)
{
	g_autofree char *tree = kernel_tree(intake);

	if (!series->base)
		return true;
	if (series->is_whole_tree && !tree)
		return fail_input(error,
				  "%s is a whole kernel, so --kernel has to be its git tree; "
				  "git:A..B makes patches for any source",
				  name);
	if (!series->is_whole_tree && (!tree || intake_kernel_is_fixed(intake))) {
		progress_note(intake->progress, "%s is based on %.12s, but goes on %s", name,
			      series->base, intake->kernel ?: "the default source");
		return true;
	}
	if (series->has_prerequisites)
		return fail_input(error,
				  "%s needs other patches on its base %.12s, as its "
				  "prerequisite-patch-id lines say; "
				  "apply those, and name the result with --kernel %s@REF",
				  name, series->base, tree);
	*base = git_commit(tree, series->base, NULL);
	return *base || fail_input(error,
				   "%s is based on %s, which %s does not have; fetch it, or choose "
				   "a base with --kernel %s@REF",
				   name, series->base, tree, tree);
}

/* Text that was copied from an archive's web page is no mailbox, and may hold anything. */
static bool check_plain_diff(const char *text, const char *origin, GError **error)
{
	g_autoptr(GRegex) heading = g_regex_new("^(?:Subject: )?\\[[^]\\n]*PATCH[^]\\n]*\\]",
						G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	int lowest = G_MAXINT, highest = 0;

	if (!has_diff(text) && strstr(text, " @@ -"))
		return fail_input(error,
				  "%s: its diff is quoted, or has lost its line breaks; save the "
				  "raw mail instead",
				  origin);
	if (!has_diff(text))
		return fail_input(error,
				  "%s: there is no diff in it; expected a mail, or the output of "
				  "\"git diff\", \"git format-patch\" or \"diff -u\"",
				  origin);
	for (g_regex_match(heading, text, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *line = g_match_info_fetch(match, 0);
		struct mail *tags = g_new0(struct mail, 1);

		mail_read_subject(tags, strchr(line, '['));
		lowest = MIN(lowest, MAX(tags->revision, 1));
		highest = MAX(highest, tags->revision);
		mail_free(tags);
	}
	return highest <= lowest ||
	       fail_input(error,
			  "%s: it holds several revisions (v%d to v%d) and is no mailbox, so they "
			  "cannot be told apart; cut out the one that you want",
			  origin, lowest, highest);
}

/* Mails have character sets of their own, so git gets their bytes as they are. */
static char *read_text_or_mail(const char *path, const char *origin, GError **error)
{
	g_autoptr(GString) raw = read_unpacked_input(path, MAX_PATCH_BYTES, error);

	if (!raw)
		return NULL;
	if (strlen(raw->str) == raw->len && is_mail(raw->str))
		return g_strdup(raw->str);
	return text_from_bytes(raw, origin, error);
}

static struct series *read_patches(const char *path, const struct thread_choice *choice,
				   struct progress *progress, GError **error)
{
	g_autofree char *text = read_text_or_mail(path, choice->origin, error);
	g_autoptr(Mails) mails = NULL;
	struct series *series;
	char *diff;

	if (!text)
		return NULL;
	if (is_mail(text)) {
		mails = mails_read(text, choice->origin, error);
		return mails ? thread_choose(mails, choice, progress, error) : NULL;
	}
	if (!check_plain_diff(text, choice->origin, error))
		return NULL;
	if (choice->wish.revision || choice->wish.posting) {
		fail_input(error,
			   "%s is no mailbox, so it has no revisions; leave out what follows its @",
			   choice->origin);
		return NULL;
	}
	series = series_new();
	diff = g_strconcat(text, g_str_has_suffix(text, "\n") ? "" : "\n", NULL);
	g_ptr_array_add(series->patches, patch_new(g_strdup(choice->origin), diff));
	return series;
}

static struct series *load_part(const char *path, struct progress *progress, GError **error)
{
	/* "b4 send -o" numbers its mails as git does its patches. */
	struct thread_choice choice = {
		path,
		.is_patch_file = matches(".*(\\.(patch|diff)|/\\d{4}-[^/]*\\.eml)(\\.gz)?", path)
	};
	struct series *series = read_patches(path, &choice, progress, error);

	if (series && series->patches->len == 1) {
		struct patch *only = series->patches->pdata[0];

		text_set(&only->path, path);
	}
	return series;
}

struct series *intake_load_part(const char *path, GError **error)
{
	return load_part(path, NULL, error);
}

static struct series *load_git(struct intake *intake, const char *spec, GError **error)
{
	g_autofree char *repository = intake_repository(intake);
	g_auto(GStrv) ends = g_strsplit(spec, "..", 2);
	g_autoptr(Series) series = NULL;

	if (*ends && ends[1]) {
		series = git_range(repository, *ends[0] ? ends[0] : "HEAD",
				   *ends[1] ? ends[1] : "HEAD", error);
	} else {
		series = series_new();
		series->is_whole_tree = true;
		series->base = git_commit(repository, spec, error);
		if (series->base)
			series->by_content = g_strdup_printf("git:%.12s", series->base);
	}
	if (!series || !series->base || !adopt_tree(intake, repository, error))
		return NULL;
	series->name = slug_of(spec, matches("[0-9a-f]{40,}", spec) ? 12 : MOST_NAME_LENGTH);
	return g_steal_pointer(&series);
}

static struct series *load_download(struct intake *intake, const char *reference,
				    struct thread_wish wish, GError **error)
{
	bool is_one_patch = is_patchwork_download(reference);
	g_autofree char *id = is_one_patch ? NULL : lore_message_id(reference);
	g_autofree char *url = id ? lore_thread_url(reference, id) : g_strdup(reference);
	g_autofree char *path = http_get(url, MAX_PATCH_BYTES, THREAD_FRESH_US, intake->progress,
					 error);
	struct thread_choice choice = { id ?: reference, wish, id, is_one_patch };

	intake->has_downloaded = true;
	return path ? read_patches(path, &choice, intake->progress, error) : NULL;
}

/* Gives the reference without its suffix, and puts what that asks for in @wish. */
static char *take_suffix(const char *reference, struct thread_wish *wish)
{
	char *plain = first_match("\\A(.+)@(?:(?:v|posting)\\d{1,4}|alone)\\z", reference);
	const char *suffix;

	*wish = (struct thread_wish){ 0 };
	if (!plain || file_exists(reference)) {
		g_free(plain);
		return g_strdup(reference);
	}
	suffix = reference + strlen(plain) + strlen("@");
	if (streq(suffix, "alone"))
		wish->alone = true;
	else if (*suffix == 'v')
		wish->revision = (int)g_ascii_strtoll(suffix + strlen("v"), NULL, 10);
	else
		wish->posting = (int)g_ascii_strtoll(suffix + strlen("posting"), NULL, 10);
	return plain;
}

bool intake_knows(const char *reference)
{
	struct thread_wish wish;
	g_autofree char *plain = take_suffix(reference, &wish);
	g_autofree char *id = matches(".*" FILE_SUFFIX, plain) ? NULL : lore_message_id(plain);

	return !file_exists(reference) && (id || is_url(plain) || file_exists(plain) ||
					   matches("(git|revert|worktree|patchwork):.*", plain));
}

struct series *intake_load(struct intake *intake, const char *reference, GError **error)
{
	struct thread_wish wish;
	g_autofree char *plain = take_suffix(reference, &wish);
	g_autofree char *repository = intake_repository(intake);
	const char *rest = strchr(reference, ':') ? strchr(reference, ':') + 1 : "";
	struct series *series;

	if (file_exists(plain) && streq(plain, reference) &&
	    matches(".*\\.(patch|diff)(\\.gz)?", plain))
		return load_part(plain, intake->progress, error);
	if (file_exists(plain))
		return read_patches(plain, &(struct thread_choice){ plain, wish }, intake->progress,
				    error);
	if (g_str_has_prefix(reference, "git:") && !is_url(reference))
		return load_git(intake, rest, error);
	if (is_patchwork_series(reference))
		return patchwork_series(reference, intake->progress, error);
	if (!matches("(revert|worktree):.*", reference))
		return load_download(intake, plain, wish, error);
	series = *reference == 'r' ? git_revert(repository, rest, error) :
				     git_worktree(*rest ? rest : ".", error);
	if (series && !adopt_tree(intake, *reference == 'r' || !*rest ? repository : rest, error))
		g_clear_pointer(&series, series_free);
	return series;
}
