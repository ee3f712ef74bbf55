// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/intake/git.h"

#include "lib/process.h"

#define GIT_TIMEOUT_S 600

#define MOST_FILES_IN_DIFFERENCE 256
/* A user's settings could change the prefixes, colour the diff or run programs on it. */
#define PLAIN_DIFF \
	"--no-color", "--no-ext-diff", "--no-textconv", "--binary", "--no-renames", "-U3", \
		"--src-prefix=a/", "--dst-prefix=b/"
#define SOURCE_FILES "*.c", "*.h", "*.S", "*.rs", "*/Makefile", "*/Kbuild", "*/Kconfig*"

static bool run_git(struct process *git, const char *repository, const char *const *arguments,
		    GError **error)
{
	g_autoptr(Strings) argv = strings_new();
	bool ran;

	strings_add_all(argv, ARGV("git", "-C", repository, "--no-optional-locks", "-c",
				   "diff.autoRefreshIndex=false", "-c", "core.fsmonitor=false",
				   "-c", "log.showSignature=false"));
	strings_add_all(argv, arguments);
	*git = (struct process){ .argv = strings_vector(argv),
				 .env = ARGV("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"),
				 .timeout_s = GIT_TIMEOUT_S };
	ran = process_run(git, error);
	git->argv = git->env = NULL;
	return ran;
}

char *git_read(const char *repository, const char *const *arguments, GError **error)
{
	g_auto(Process) git = { 0 };
	g_autofree char *said = NULL;

	if (!run_git(&git, repository, arguments, error))
		return NULL;
	if (!git.status)
		return g_strdup(git.output->str);
	said = quote_last_lines(git.output->str, 5);
	fail_input(error, "git %s in %s failed:\n%s", arguments[0], repository, said);
	return NULL;
}

char *git_commit(const char *repository, const char *ref, GError **error)
{
	g_autofree char *wanted = g_strconcat(ref, "^{commit}", NULL);
	g_autofree char *output = git_read(
		repository, ARGV("rev-parse", "--quiet", "--verify", "--end-of-options", wanted),
		NULL);
	char *commit = first_match("^([0-9a-f]{40,64})$", output);

	if (!commit)
		fail_input(error, "there is no commit '%s' in %s; --kernel names the git tree", ref,
			   repository);
	return commit;
}

bool git_is_ancestor(const char *repository, const char *older, const char *newer)
{
	g_auto(Process) git = { 0 };

	return run_git(&git, repository, ARGV("merge-base", "--is-ancestor", older, newer), NULL) &&
	       !git.status;
}

static char *subject_of(const char *repository, const char *commit)
{
	char *subject = git_read(repository, ARGV("log", "-1", "--format=%s", commit), NULL);

	return subject ? g_strchomp(subject) : g_strdup("");
}

char *git_cite(const char *repository, const char *commit)
{
	g_autofree char *subject = subject_of(repository, commit);

	return g_strdup_printf("%.12s (\"%s\")", commit, subject);
}

char *git_diff(const char *repository, const char *from, const char *to, GError **error)
{
	return git_read(repository, ARGV("diff-tree", "-r", "-p", PLAIN_DIFF, from, to), error);
}

static bool add_step(struct series *series, const char *repository, const char *from,
		     const char *to, const char *subject, GError **error)
{
	g_autofree char *diff = git_diff(repository, from, to, error);

	if (diff && *diff)
		series_add(series, "git", subject, "", diff);
	return diff;
}

/* The commits of @from..@to, a line each. Sets *@fork to the one that they start from. */
static char *list_range(const char *repository, const char *from, const char *to, char **fork,
			GError **error)
{
	g_autofree char *first = git_commit(repository, from, error);
	g_autofree char *last = NULL;

	if (!first)
		return NULL;
	last = git_commit(repository, to, error);
	if (!last)
		return NULL;
	*fork = git_read(repository, ARGV("merge-base", first, last), error);
	if (!*fork)
		return NULL;
	g_strchomp(*fork);
	return git_read(repository,
			ARGV("rev-list", "--first-parent", "--reverse", last, "--not", first),
			error);
}

struct series *git_range(const char *repository, const char *from, const char *to, GError **error)
{
	g_autoptr(Series) series = series_new();
	g_autofree char *list = list_range(repository, from, to, &series->base, error);
	g_auto(GStrv) commits = split_lines(list);

	if (!list)
		return NULL;
	if (!*commits || g_strv_length(commits) > MAX_RANGE_COMMITS) {
		fail_input(error,
			   "%s..%s has %u commits; a range has from 1 to %d, so name two other "
			   "ends, the older first",
			   from, to, g_strv_length(commits), MAX_RANGE_COMMITS);
		return NULL;
	}
	for (char **commit = commits; *commit; commit++) {
		g_autofree char *subject = subject_of(repository, *commit);

		if (!add_step(series, repository, commit == commits ? series->base : commit[-1],
			      *commit, subject, error))
			return NULL;
	}
	series->by_content = g_strdup_printf("git:%.12s..%.12s", series->base,
					     commits[g_strv_length(commits) - 1]);
	return g_steal_pointer(&series);
}

struct patch *git_difference(const char *repository, const char *from, const char *to)
{
	g_autofree char *names = git_read(repository,
					  ARGV("diff-tree", "-r", "--name-only", from, to), NULL);
	g_auto(GStrv) files = split_lines(names);
	g_autoptr(Series) series = series_new();
	g_autofree char *subject = NULL;

	if (!*files || g_strv_length(files) > MOST_FILES_IN_DIFFERENCE)
		return NULL;
	subject = subject_of(repository, to);
	if (!add_step(series, repository, from, to, subject, NULL) || !series->patches->len)
		return NULL;
	return g_ptr_array_steal_index(series->patches, 0);
}

struct series *git_revert(const char *repository, const char *ref, GError **error)
{
	g_autofree char *commit = git_commit(repository, ref, error);
	g_autofree char *parent = commit ? g_strconcat(commit, "^", NULL) : NULL;
	g_autofree char *cited = commit ? git_cite(repository, commit) : NULL;
	g_autoptr(Series) series = series_new();

	if (!commit)
		return NULL;
	series->title = g_strconcat("Revert ", cited, NULL);
	series->name = g_strdup_printf("revert-%.8s", commit);
	series->by_content = g_strdup_printf("revert:%.12s", commit);
	return add_step(series, repository, commit, parent, series->title, error) ?
		       g_steal_pointer(&series) :
		       NULL;
}

static bool append_new_files(GString *diff, const char *dir, GError **error)
{
	g_autofree char *list = git_read(dir,
					 ARGV("-c", "core.quotePath=false", "ls-files", "--others",
					      "--exclude-standard", "--", SOURCE_FILES),
					 error);
	g_auto(GStrv) names = split_lines(list);

	for (char **name = names; *name; name++) {
		g_auto(Process) git = { 0 };

		if (!run_git(&git, dir,
			     ARGV("diff", "--no-index", PLAIN_DIFF, "--", "/dev/null", *name),
			     error))
			return false;
		g_string_append(diff, git.output->str);
	}
	return list;
}

struct series *git_worktree(const char *dir, GError **error)
{
	g_autoptr(Series) series = series_new();
	g_autofree char *edits = NULL;
	g_autoptr(GString) diff = NULL;

	series->base = git_commit(dir, "HEAD", error);
	edits = series->base ? git_read(dir, ARGV("diff-index", "-p", PLAIN_DIFF, "HEAD"), error) :
			       NULL;
	diff = g_string_new(edits);
	if (!edits || !append_new_files(diff, dir, error))
		return NULL;
	if (!has_diff(diff->str)) {
		fail_input(error,
			   "%s has no uncommitted edits; for the last commit, give git:HEAD "
			   "--kernel %s",
			   dir, dir);
		return NULL;
	}
	series->name = g_strdup("worktree");
	series->is_uncommitted = true;
	series_add(series, "worktree", "uncommitted edits", "", diff->str);
	return g_steal_pointer(&series);
}
