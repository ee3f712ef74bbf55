// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/patching.h"

#include "lib/process.h"
#include "runner/intake/git.h"

#define MAX_LINES_QUOTED 24

/* A diff of two files in the tree itself has no a/ and b/ to take off. */
#define STARTS_AT_THE_TOP \
	"^\\+\\+\\+ " \
	"((?:\\./)?(?:arch|block|crypto|drivers|fs|include|init|io_uring|kernel|lib|mm|net)/)"

static const char *strip_option(const struct patch *patch)
{
	g_autofree char *top = first_match(STARTS_AT_THE_TOP, patch->text);

	return top && *top != '.' ? "-p0" : "-p1";
}

/* The "@@" line of the hunk that git names as "patch failed: FILE:LINE". */
static char *failed_hunk(const struct patch *patch, const char *complaint)
{
	g_autofree char *file = first_match("patch failed: (.*):\\d+$", complaint);
	g_autofree char *line = first_match("patch failed: .*:(\\d+)$", complaint);
	g_autofree char *pattern = line ? g_strdup_printf("^(@@ -%s\\b.*)$", line) : NULL;
	g_autofree char *hunk =
		pattern ? first_match(pattern, strstr(patch->text, file) ?: patch->text) : NULL;

	return hunk ? g_strdup_printf(" to %s, at the hunk \"%s\"", file, hunk) : g_strdup("");
}

static bool run_git_apply(struct process *git, const struct patch *patch, const char *dir,
			  GError **error)
{
	g_autofree char *complaint = NULL;
	g_autofree char *hunk = NULL;
	g_autofree char *gone = NULL;

	git->env = GIT_WITHOUT_REPOSITORY;
	git->dir = dir;
	git->input = patch->text;
	if (!process_run(git, error))
		return false;
	if (!git->status)
		return true;
	gone = first_match("^error: (.*): No such file or directory$", git->output->str);
	if (gone)
		return fail_with(error, PB_ERROR_UNBUILDABLE,
				 "%s does not apply: this kernel has no file %s", patch->path,
				 gone);
	hunk = failed_hunk(patch, git->output->str);
	complaint = quote_last_lines(git->output->str, MAX_LINES_QUOTED);
	return fail_with(error, PB_ERROR_UNBUILDABLE, "%s does not apply%s:\n%s", patch->path, hunk,
			 complaint);
}

GPtrArray *patch_files(const struct patch *patch, const char *dir, GError **error)
{
	g_autoptr(GPtrArray) names = strings_new();

	/* A rename lists only its new name, so look at the patch backwards too. */
	for (int backwards = 0; backwards < 2; backwards++) {
		g_auto(Process) git = { .argv = ARGV("git", "apply", "--whitespace=nowarn",
						     "--numstat", "-z", strip_option(patch),
						     backwards ? "--reverse" : NULL) };

		if (!run_git_apply(&git, patch, dir, error))
			return NULL;
		for (const char *record = git.output->str;
		     record < git.output->str + git.output->len; record += strlen(record) + 1) {
			g_autofree char *name = first_match("(?s)^[-\\d]+\\t[-\\d]+\\t(.+)\\z",
							    record);

			if (name)
				strings_add_once(names, name);
		}
	}
	return g_steal_pointer(&names);
}

bool patch_apply(const struct patch *patch, const char *dir, GError **error)
{
	g_auto(Process) git = { .argv = ARGV("git", "apply", "--whitespace=nowarn", "--verbose",
					     strip_option(patch)) };

	if (g_regex_match_simple("^new (file )?mode 120000$", patch->text, G_REGEX_MULTILINE, 0))
		return fail_broken(
			error,
			"%s does not apply: patches that make symbolic links are not supported",
			patch->path);
	return run_git_apply(&git, patch, dir, error);
}
