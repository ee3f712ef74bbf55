// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/scan/commits.h"

#include "lib/process.h"
#include "lib/text.h"
#include "model/setup_json.h"
#include "runner/intake/git.h"
#include "runner/plan/file_map.h"

static void commit_free(void *pointer)
{
	struct commit *commit = pointer;

	g_free(commit->id);
	g_free(commit->subject);
	g_free(commit->patch_id);
	g_ptr_array_unref(commit->parents);
	g_ptr_array_unref(commit->lines);
	g_ptr_array_unref(commit->failed_cells);
	record_free(commit->verdict);
	record_free(commit->so_far);
	g_free(commit);
}

struct commit_verdict *commit_verdict_new(const struct commit *commit, const char *verdict,
					  char *detail, const char *run)
{
	struct commit_verdict *made = record_new(&commit_verdict_type);

	made->patch_id = g_strdup(commit->patch_id);
	made->verdict = g_strdup(verdict);
	made->detail = detail;
	made->run = g_strdup(run);
	return made;
}

bool commit_is(const struct commit *commit, const char *verdict)
{
	return commit->verdict && streq(commit->verdict->verdict, verdict);
}

char *commit_line(const char *file, bool is_removed, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text ?: "", -1);

	return g_strconcat(is_removed ? "-" : "+", file, " ", g_strstrip(valid), NULL);
}

bool commits_undo_each_other(const struct commit *first, const struct commit *second)
{
	g_autoptr(GHashTable) signs = g_hash_table_new(g_str_hash, g_str_equal);

	FOR_EACH(char, line, first->lines)
		g_hash_table_insert(signs, line + 1, line);
	FOR_EACH(char, line, second->lines) {
		const char *other = g_hash_table_lookup(signs, line + 1);

		if (other && *other != *line)
			return true;
	}
	return false;
}

/* Braces, blank lines and comments are everywhere, so they say nothing of which commit is which. */
static bool says_something(const char *text)
{
	text += strspn(text, " \t");
	return strpbrk(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS) &&
	       !g_str_has_prefix(text, "/*") && !g_str_has_prefix(text, "//") &&
	       !g_str_has_prefix(text, "* ");
}

/* False if the build reads none of its files. */
static bool read_lines(struct commit *commit, const char *diff)
{
	g_auto(GStrv) lines = split_lines(diff);
	g_autofree char *file = NULL;
	bool is_in_hunk = false, is_built = false, any_is_built = false;

	for (char **line = lines; *line; line++) {
		if (g_str_has_prefix(*line, "diff --git ")) {
			g_free(file);
			file = first_match(" b/(.*)", *line) ?: g_strdup("");
			is_built = is_read_by_build(file);
			any_is_built |= is_built;
			is_in_hunk = false;
		}
		is_in_hunk |= **line == '@';
		if (is_in_hunk && is_built && strchr("+-", **line) && says_something(*line + 1))
			strings_take(commit->lines, commit_line(file, **line == '-', *line + 1));
	}
	return any_is_built;
}

static void settle_at_once(struct commit *commit, const char *verdict, const char *detail)
{
	commit->verdict = commit_verdict_new(commit, verdict, g_strdup(detail), NULL);
	commit->is_stored = true;
}

static Strings *files_between(const char *repository, const char *from, const char *dots,
			      const char *to)
{
	g_autofree char *range = g_strconcat(from, dots, to, NULL);
	g_autofree char *names = git_read(
		repository, ARGV("diff", "--name-only", "--no-renames", range, "--"), NULL);
	g_auto(GStrv) lines = split_lines(names);

	return strings_of((const char *const *)lines);
}

/* It has taken a file whole from another parent, over changes of the first. --cc shows none of
 * that. */
static bool drops_changes(const struct commit *merge, const char *repository)
{
	const char *first = commit_parent(merge);
	g_autoptr(Strings) changed = files_between(repository, first, "..", merge->id);

	for (const char *const *other = strings_vector(merge->parents) + 1; *other; other++) {
		g_autoptr(Strings) unlike_other = files_between(repository, *other, "..",
								merge->id);
		g_autoptr(Strings) of_first = files_between(repository, *other, "...", first);

		FOR_EACH(char, file, changed)
			if (strings_have(of_first, file) && !strings_have(unlike_other, file))
				return true;
	}
	return false;
}

/* What a merge brings in is judged commit by commit, so it counts only for what it adds itself. */
static bool read_merge(struct commit *commit, const char *repository, GError **error)
{
	g_autofree char *own = git_read(repository,
					ARGV("diff-tree", "--cc", "--no-commit-id", "--no-ext-diff",
					     "--no-textconv", commit->id),
					error);
	g_autofree char *files =
		own ? git_read(repository,
			       ARGV("diff-tree", "--name-only", commit_parent(commit), commit->id),
			       error) :
		      NULL;

	if (!files)
		return false;
	commit->has_diff = *files;
	if (!strstr(own, "\n@@") && !drops_changes(commit, repository))
		settle_at_once(commit, COMMIT_SAME_CODE, "a merge that adds nothing of its own");
	return true;
}

static bool read_change(struct commit *commit, const char *repository, GError **error)
{
	struct patch patch = { 0 };
	g_autofree char *diff = NULL;

	if (!commit->parents->len)
		settle_at_once(commit, COMMIT_UNDECIDED, "it has no parent");
	if (commit->parents->len > 1 && !read_merge(commit, repository, error))
		return false;
	if (commit->verdict)
		return true;
	patch.text = diff = git_diff(repository, commit_parent(commit), commit->id, error);
	if (!diff)
		return false;
	commit->has_diff = *diff;
	if (read_lines(commit, diff))
		commit->patch_id = patch_id(&patch) ?: g_strdup(commit->id);
	else
		settle_at_once(commit, COMMIT_SAME_CODE, NULL);
	return true;
}

/* "ID PARENT...", a tab, and the subject. */
static struct commit *commit_from(const char *line)
{
	g_auto(GStrv) parts = g_strsplit(line, "\t", 2);
	g_auto(GStrv) ids = split_words(parts[0]);
	struct commit commit = { g_strdup(ids[0]), g_utf8_make_valid(parts[1] ?: "", -1),
				 strings_of((const char *const *)ids + 1), .lines = strings_new(),
				 .failed_cells = strings_new() };

	return g_memdup2(&commit, sizeof(commit));
}

struct commit *commits_find(const Commits *commits, const char *id)
{
	FOR_EACH(struct commit, commit, commits)
		if (streq(commit->id, id))
			return commit;
	return NULL;
}

static void find_who_brought_each(const Commits *commits)
{
	for (struct commit *trunk = commits->len ? commits->pdata[commits->len - 1] : NULL; trunk;
	     trunk = commits_find(commits, commit_parent(trunk)))
		trunk->brought_by = trunk;
	/* Children come later, and the earliest that has a commit brings it. */
	for (guint i = commits->len; i--;) {
		const struct commit *child = commits->pdata[i];

		FOR_EACH(char, id, child->parents) {
			struct commit *parent = commits_find(commits, id);
			guint present = G_MAXUINT, offered = 0;

			if (!parent || parent->brought_by == parent)
				continue;
			if (parent->brought_by)
				g_ptr_array_find((Commits *)commits, parent->brought_by, &present);
			g_ptr_array_find((Commits *)commits, child->brought_by, &offered);
			if (offered < present)
				parent->brought_by = child->brought_by;
		}
	}
}

Commits *commits_read(const char *repository, const char *good, const char *tip, GError **error)
{
	g_autofree char *list = git_read(repository,
					 ARGV("log", "--topo-order", "--reverse", "--no-notes",
					      "--encoding=UTF-8", "--format=%H %P%x09%s", tip,
					      "--not", good, "--"),
					 error);
	g_autoptr(Commits) commits = g_ptr_array_new_with_free_func(commit_free);
	g_auto(GStrv) lines = split_on(list, "\n");

	if (!list)
		return NULL;
	if (g_strv_length(lines) > MAX_RANGE_COMMITS) {
		fail_input(error,
			   "the range has %u commits, and the limit is %d; name a later start",
			   g_strv_length(lines), MAX_RANGE_COMMITS);
		return NULL;
	}
	for (char **line = lines; *line; line++) {
		/* git's warnings come the same way. */
		if (!matches("(?s)[0-9a-f]{40,64} .*", *line))
			continue;
		g_ptr_array_add(commits, commit_from(*line));
		if (!read_change(commits->pdata[commits->len - 1], repository, error))
			return NULL;
	}
	find_who_brought_each(commits);
	return g_steal_pointer(&commits);
}

Commits *commits_slice(const Commits *commits, guint first, guint end)
{
	Commits *slice = g_ptr_array_new();

	for (guint i = first; i < end; i++)
		g_ptr_array_add(slice, commits->pdata[i]);
	return slice;
}

static guint length_from_first_unjudged(const Commits *chain)
{
	guint first = 0;

	while (first < chain->len && ((struct commit *)chain->pdata[first])->verdict)
		first++;
	return chain->len - first;
}

Chains *commits_in_chains(const Commits *commits, guint most)
{
	Chains *chains = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);

	FOR_EACH(struct commit, commit, commits) {
		Commits *own = NULL;

		FOR_EACH(Commits, chain, chains) {
			const struct commit *last = chain->pdata[chain->len - 1];

			if (commit->parents->len == 1 && last->parents->len == 1 &&
			    streq(commit_parent(commit), last->id) &&
			    length_from_first_unjudged(chain) < most)
				own = chain;
		}
		if (!own)
			g_ptr_array_add(chains, own = g_ptr_array_new());
		g_ptr_array_add(own, commit);
	}
	return chains;
}
