// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/culprit/bisect.h"

#include "lib/file.h"
#include "lib/interrupt.h"
#include "runner/culprit/bisect_step.h"
#include "runner/intake/git.h"
#include "runner/intake/http.h"

#include <math.h>

#define ROUNDS_GROWTH 2
/* Two rounds give an interval six times as wide as four do, and it has to fit into half the change.
 */
#define FEWEST_ROUNDS 2
#define CLEAR_CHANGE_IN_WIDTHS 6
#define MOST_CANDIDATES_LISTED 10

struct bisection {
	const struct bisect_request *asked;
	const struct session_options *options;
	char *repository;
	bool on_tarball; /* which stands for the first good commit */
	char *first_good, *bad;
	Strings *good, *skipped;
	double change; /* from good to bad, in the metric's unit; 0 until the ends are compared */
	int max_rounds;
	bool is_clear; /* that change is far beyond the noise */
	struct bisect_step step;
};

static void bisection_clear(struct bisection *bisection)
{
	bisect_step_clear(&bisection->step);
	g_free(bisection->repository);
	g_free(bisection->first_good);
	g_free(bisection->bad);
	g_ptr_array_unref(bisection->good);
	g_ptr_array_unref(bisection->skipped);
}

typedef struct bisection Bisection;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bisection, bisection_clear)

/* The last two come with an error. */
enum side { SIDE_GOOD, SIDE_BAD, SIDE_UNCLEAR, SIDE_UNTESTABLE, SIDE_ERROR };

static char *variant_for(const struct bisection *bisection, const char *commit)
{
	if (!bisection->on_tarball)
		return g_strdup_printf("git:%.12s=git:%.12s", commit, commit);
	if (streq(commit, bisection->first_good))
		return g_strdup_printf("git:%.12s=baseline", commit);
	return g_strdup_printf("git:%.12s=git:%.12s..%.12s", commit, bisection->first_good, commit);
}

/* A commit that does not build or run is skipped. Anything else would happen to the next one too.
 */
static enum side side_of_failure(const struct session *session, const GError *error)
{
	if (error_is(error, PB_ERROR_UNBUILDABLE))
		return SIDE_UNTESTABLE;
	if (!session || interrupt_signal())
		return SIDE_ERROR;
	FOR_EACH(struct measurement, measurement, session->run->measurements)
		if (measurement->invalid && !streq(measurement->variant, session->run->baseline))
			return SIDE_UNTESTABLE;
	return SIDE_ERROR;
}

static enum side side_of_interval(const struct interval *interval, double limit, double change)
{
	bool is_above = interval->low > limit;

	if (!is_above && !(interval->high < limit))
		return SIDE_UNCLEAR;
	if (change == 0 || is_above == (change > 0))
		return SIDE_BAD;
	return SIDE_GOOD;
}

static struct request *request_to_compare(const struct bisection *bisection, const char *baseline,
					  const char *commit)
{
	struct request *request = record_copy(bisection->asked->request);

	request->one_cell = true;
	request->baseline = variant_for(bisection, baseline);
	strings_take(request->variants, variant_for(bisection, commit));
	return request;
}

/* Adds rounds until the interval of the change lies wholly on one side of @limit. */
static enum side compare(struct bisection *bisection, const char *baseline, const char *commit,
			 double limit, GError **error)
{
	g_autoptr(Request) request = request_to_compare(bisection, baseline, commit);
	struct bisect_step *step = &bisection->step;

	/* The last comparison is the report, so it gets all rounds. */
	if (bisection->is_clear && limit != 0 && !request->rounds)
		request->rounds = FEWEST_ROUNDS;
	while (bisect_step_measure(step, request, bisection->asked->metric, bisection->options,
				   error)) {
		enum side side = side_of_interval(&step->row->interval, limit, bisection->change);
		int rounds = step->session->plan->rounds;

		if (!bisection->max_rounds)
			bisection->max_rounds = MAX(4 * rounds, 8);
		if (side != SIDE_UNCLEAR || rounds >= bisection->max_rounds)
			return side;
		request->rounds = MIN(ROUNDS_GROWTH * rounds, bisection->max_rounds);
		progress_note(bisection->options->progress,
			      "unclear after %d rounds; going on to %d", rounds, request->rounds);
	}
	return side_of_failure(step->session, *error);
}

/* What may still be the culprit, the commits that halve it best first. */
static Strings *candidates(const struct bisection *bisection, GError **error)
{
	g_autoptr(Strings) argv = strings_new();
	g_autofree char *list = NULL;
	g_auto(GStrv) lines = NULL;
	Strings *commits;

	strings_add_all(argv, ARGV("rev-list", "--bisect-all", bisection->bad, "--not"));
	strings_add_all(argv, strings_vector(bisection->good));
	list = git_read(bisection->repository, strings_vector(argv), error);
	if (!list)
		return NULL;
	lines = split_lines(list);
	commits = strings_new();
	for (char **line = lines; *line; line++)
		strings_add(commits, "%.*s", (int)strcspn(*line, " "), *line);
	return commits;
}

static bool test_commit(struct bisection *bisection, const char *commit, guint left, GError **error)
{
	struct progress *progress = bisection->options->progress;
	g_autofree char *cited = git_cite(bisection->repository, commit);
	g_autoptr(GError) cause = NULL;

	progress_note(progress, "%u commits left; trying %s", left, cited);
	switch (compare(bisection, bisection->first_good, commit, bisection->change / 2, &cause)) {
	case SIDE_GOOD:
		strings_add(bisection->good, "%s", commit);
		progress_note(progress, "%.12s is good", commit);
		return true;
	case SIDE_BAD:
		text_set(&bisection->bad, commit);
		progress_note(progress, "%.12s is bad", commit);
		return true;
	case SIDE_UNCLEAR:
		strings_add(bisection->skipped, "%s", commit);
		progress_note(progress, "%.12s is skipped: it lies between the two", commit);
		return true;
	case SIDE_UNTESTABLE:
		strings_add(bisection->skipped, "%s", commit);
		progress_note(progress, "%.12s is skipped: %.*s", commit,
			      (int)strcspn(cause->message, "\n"), cause->message);
		return true;
	default:
		g_propagate_error(error, g_steal_pointer(&cause));
		return false;
	}
}

/* Gives the commits that are left: the culprit, and those before it that could not be tested. */
static Strings *narrow(struct bisection *bisection, GError **error)
{
	for (;;) {
		g_autoptr(Strings) left = candidates(bisection, error);
		const char *next = NULL;

		if (!left)
			return NULL;
		FOR_EACH(char, commit, left)
			if (!next && !streq(commit, bisection->bad) &&
			    !strings_have(bisection->skipped, commit))
				next = commit;
		if (!next)
			return g_steal_pointer(&left);
		if (!test_commit(bisection, next, left->len, error))
			return NULL;
	}
}

static char *conclusion(const struct bisection *bisection, const Strings *left, bool confirmed)
{
	const char *metric = bisection->asked->metric;
	GString *text = g_string_new(NULL);

	if (left->len > 1)
		g_string_printf(
			text,
			"Some commits could not be tested. The change in %s comes from one of:",
			metric);
	else if (confirmed)
		g_string_printf(text, "The change in %s comes from", metric);
	else
		g_string_printf(text, "The change in %s does not show again at", metric);
	for (guint i = 0; i < MIN(left->len, MOST_CANDIDATES_LISTED); i++) {
		g_autofree char *cited = git_cite(bisection->repository, left->pdata[i]);

		g_string_append_printf(text, "\ncommit %s", cited);
	}
	if (left->len > MOST_CANDIDATES_LISTED)
		g_string_append_printf(text, "\nand %u more", left->len - MOST_CANDIDATES_LISTED);
	return g_string_free(text, FALSE);
}

static bool conclude(struct bisection *bisection, const char *text, GError **error)
{
	struct session *session = bisection->step.session;

	strings_add_once(session->run->setup->extra_metrics, bisection->asked->metric);
	text_set(&session->run->setup->conclusion, text);
	return db_update_run(session->db, session->run, error);
}

/* The last commit that is known to be good, before those that are @left. */
static char *commit_before(const struct bisection *bisection, const Strings *left, GError **error)
{
	g_autofree char *parent = g_strconcat(bisection->bad, "^", NULL);

	if (left->len > 1)
		return g_strdup(bisection->good->pdata[bisection->good->len - 1]);
	return git_commit(bisection->repository, parent, error);
}

static bool search(struct bisection *bisection, bool *is_certain, GError **error)
{
	enum side side = compare(bisection, bisection->first_good, bisection->bad, 0, error);
	g_autoptr(Strings) left = NULL;
	g_autofree char *before = NULL;
	g_autofree char *text = NULL;
	const struct estimate *ends;
	const struct interval *interval;

	if (side > SIDE_UNCLEAR)
		return false;
	if (side != SIDE_BAD)
		return conclude(bisection,
				"The two ends cannot be told apart, so there is nothing to bisect",
				error);
	ends = &bisection->step.row->estimate;
	bisection->change = ends->value - ends->baseline;
	interval = &bisection->step.row->interval;
	bisection->is_clear = fabs(bisection->change) >
			      CLEAR_CHANGE_IN_WIDTHS * (interval->high - interval->low);
	progress_note(bisection->options->progress, "the ends differ: %s %+.2f%%",
		      bisection->asked->metric, estimate_change_pct(ends));
	left = narrow(bisection, error);
	if (!left)
		return false;
	before = commit_before(bisection, left, error);
	if (!before)
		return false;
	side = compare(bisection, before, bisection->bad, 0, error);
	if (side > SIDE_UNCLEAR)
		return false;
	*is_certain = side == SIDE_BAD && left->len == 1;
	text = conclusion(bisection, left, side == SIDE_BAD);
	return conclude(bisection, text, error);
}

static bool find_ends(struct bisection *bisection, GError **error)
{
	const struct bisect_request *asked = bisection->asked;
	char *kernel = asked->request->kernel;
	struct intake intake = { .progress = bisection->options->progress, .kernel = kernel };

	bisection->repository = intake_repository(&intake);
	bisection->on_tarball = kernel &&
				(is_url(kernel) || (file_exists(kernel) && !is_dir(kernel)));
	bisection->first_good = git_commit(bisection->repository, asked->good, error);
	if (!bisection->first_good)
		return false;
	bisection->bad = git_commit(bisection->repository, asked->bad, error);
	if (!bisection->bad)
		return false;
	strings_add(bisection->good, "%s", bisection->first_good);
	if (streq(bisection->first_good, bisection->bad) ||
	    !git_is_ancestor(bisection->repository, bisection->first_good, bisection->bad))
		return fail_input(
			error,
			"%s is no ancestor of %s; give the older commit first, whichever is faster",
			asked->good, asked->bad);
	return true;
}

struct session *bisect_commits(const struct bisect_request *asked,
			       const struct session_options *options, bool *is_certain,
			       GError **error)
{
	g_auto(Bisection) bisection = { .asked = asked,
					.options = options,
					.good = strings_new(),
					.skipped = strings_new(),
					.max_rounds = asked->max_rounds };

	*is_certain = false;
	if (!metric_check_name(asked->metric, error) || !find_ends(&bisection, error) ||
	    !search(&bisection, is_certain, error))
		return NULL;
	return g_steal_pointer(&bisection.step.session);
}

struct session *bisect_plan(const struct bisect_request *asked,
			    const struct session_options *options, int *comparisons, GError **error)
{
	g_auto(Bisection) bisection = {
		.asked = asked, .options = options, .good = strings_new(), .skipped = strings_new()
	};
	g_autoptr(Strings) commits = NULL;
	g_autoptr(Request) request = NULL;

	if (!metric_check_name(asked->metric, error) || !find_ends(&bisection, error))
		return NULL;
	commits = candidates(&bisection, error);
	if (!commits)
		return NULL;
	/* The ends, each halving, and the culprit against its parent. */
	*comparisons = commits->len > 1 ? 2 + (int)g_bit_storage(commits->len - 1) : 1;
	request = request_to_compare(&bisection, bisection.first_good, bisection.bad);
	return session_plan(request, NULL, options, error);
}
