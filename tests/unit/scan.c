// SPDX-License-Identifier: GPL-2.0-or-later
/* The search of a scan, over made-up histories. Only the gates are made up. */
#define scan_measure search_under_test
#define scan_store made_up_store
#define step_clear made_up_clear
#define step_doubt_about made_up_doubt
#define step_describe_failure made_up_failure
#define step_list_changes made_up_changes
#define step_list_failed_cells made_up_failed_cells
#define step_ran_lines_of made_up_ran_lines
#define step_take made_up_take
#define step_troubled_cells made_up_troubled_cells
#define step_uid made_up_uid
#define step_vouch_for made_up_vouch
// NOLINTNEXTLINE(bugprone-suspicious-include)
#include "runner/scan/search.c"

#include "tests/unit/unit.h"

#define MOST_COMMITS 24
#define CELL "cell"

static struct trait {
	bool is_slow, breaks_build, is_overwritten, is_plain_suspect;
} traits[2 * LONGEST_CHAIN];
static int steps;

static struct trait *trait_of(const char *id)
{
	return &traits[g_ascii_strtoll(id, NULL, 10)];
}

static bool is_slow(const struct step *step)
{
	FOR_EACH(struct commit, commit, step->span)
		if (trait_of(commit->id)->is_slow)
			return true;
	return false;
}

bool scan_store(struct scan *scan, GError **error)
{
	return true;
}

void step_clear(struct step *step)
{
	if (step->comparison)
		g_ptr_array_unref(step->comparison->cells);
	g_free(step->comparison);
	g_clear_pointer(&step->span, g_ptr_array_unref);
	*step = (struct step){ 0 };
}

const char *step_uid(const struct step *step)
{
	return "run";
}

bool step_take(struct step *step, struct scan *scan, Commits *span, struct scope scope,
	       bool is_alone, GError **error)
{
	const struct commit *last = span->pdata[span->len - 1];

	g_assert_cmpint(++steps, <, 20L * scan->commits->len);
	step_clear(step);
	*step = (struct step){ span, .trouble = "error",
			       .comparison = g_new0(struct comparison, 1) };
	step->comparison->cells = strings_of(ARGV(CELL));
	if (trait_of(commit_parent(span->pdata[0]))->breaks_build)
		step->outcome = STEP_BASE_UNBUILT;
	else if (trait_of(last->id)->breaks_build)
		step->outcome = STEP_END_UNBUILT;
	return true;
}

struct commit_verdict *step_vouch_for(const struct step *step, const struct commit *commit,
				      bool is_alone)
{
	return is_alone || !trait_of(commit->id)->is_overwritten ?
		       commit_verdict_new(commit, COMMIT_PASSED, NULL, NULL) :
		       NULL;
}

char *step_doubt_about(const struct step *step, const struct commit *commit, bool is_alone)
{
	return NULL;
}

char *step_describe_failure(const struct step *step)
{
	return is_slow(step) ? g_strdup("a loss") : NULL;
}

void step_list_failed_cells(const struct step *step, Strings *cells)
{
	if (is_slow(step))
		strings_add_once(cells, CELL);
}

Strings *step_troubled_cells(const struct step *step, Commits *suspects)
{
	FOR_EACH(struct commit, commit, step->span)
		if (is_slow(step) && !suspects->len && trait_of(commit->id)->is_plain_suspect)
			g_ptr_array_add(suspects, commit);
	return strings_of(is_slow(step) ? ARGV(CELL) : NULL);
}

bool step_ran_lines_of(const struct step *step, const struct commit *commit, const char *cell)
{
	return trait_of(commit->id)->is_slow || trait_of(commit->id)->is_plain_suspect;
}

void step_list_changes(const struct step *step, const char *cell, JointChanges *changes)
{
}

static void ignore_note(struct progress *progress, const char *text)
{
}

static void free_made_up(void *pointer)
{
	struct commit *commit = pointer;

	g_free(commit->id);
	g_ptr_array_unref(commit->parents);
	g_ptr_array_unref(commit->lines);
	g_ptr_array_unref(commit->failed_cells);
	record_free(commit->verdict);
	record_free(commit->so_far);
	g_free(commit);
}

static Commits *make_history(GRand *random, int count)
{
	Commits *commits = g_ptr_array_new_with_free_func(free_made_up);

	for (int i = 1; i <= count; i++) {
		struct commit *commit = g_new(struct commit, 1);

		*commit = (struct commit){ g_strdup_printf("%d", i),
					   "subject",
					   strings_new(),
					   "patch",
					   .lines = strings_new(),
					   .brought_by = commit,
					   .failed_cells = strings_new() };
		strings_add(commit->parents, "%d", i - 1);
		g_ptr_array_add(commits, commit);
		traits[i] = (struct trait){ g_rand_double(random) < 0.15,
					    i < count && g_rand_double(random) < 0.2,
					    g_rand_double(random) < 0.3,
					    g_rand_double(random) < 0.3 };
	}
	return commits;
}

/* A commit that builds answers for those just before it that do not. */
static void test_names_the_slow_and_no_other(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	for (int trial = 0; trial < 10 * TRIALS; trial++) {
		g_autoptr(Commits) commits =
			make_history(random, g_rand_int_range(random, 1, MOST_COMMITS + 1));
		g_autoptr(JointChanges) changes = g_ptr_array_new();
		struct progress quiet = { ignore_note };
		struct scan scan = { .options.progress = &quiet,
				     .commits = commits,
				     .changes = changes };
		bool has_loss = false;

		steps = 0;
		g_assert_true(scan_measure(&scan, NULL));
		FOR_EACH(struct commit, commit, commits) {
			has_loss |= trait_of(commit->id)->is_slow;
			g_assert_nonnull(commit->verdict);
			if (trait_of(commit->id)->breaks_build && !has_loss)
				g_assert_false(commit_is(commit, COMMIT_FAILED));
			else if (trait_of(commit->id)->breaks_build)
				g_assert_cmpstr(commit->verdict->verdict, ==, COMMIT_UNBUILT);
			else
				g_assert_cmpstr(commit->verdict->verdict, ==,
						has_loss ? COMMIT_FAILED : COMMIT_PASSED);
			has_loss &= trait_of(commit->id)->breaks_build;
		}
	}
}

static void test_new_commits_take_one_step(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	for (int known = 0; known < 2 * LONGEST_CHAIN - 5; known++) {
		g_autoptr(Commits) commits = make_history(random, known + 5);
		g_autoptr(JointChanges) changes = g_ptr_array_new();
		struct progress quiet = { ignore_note };
		struct scan scan = { .options.progress = &quiet,
				     .commits = commits,
				     .changes = changes };

		memset(traits, 0, sizeof(traits));
		for (int i = 0; i < known; i++) {
			struct commit *commit = commits->pdata[i];

			commit->verdict = commit_verdict_new(commit, COMMIT_PASSED, NULL, NULL);
		}
		steps = 0;
		g_assert_true(scan_measure(&scan, NULL));
		g_assert_cmpint(steps, ==, 1);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/scan/search", test_names_the_slow_and_no_other);
	g_test_add_func("/scan/new-commits", test_new_commits_take_one_step);
	return g_test_run();
}
