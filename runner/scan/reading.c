// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/scan/reading.h"

#include "model/coverage.h"
#include "model/setup_json.h"
#include "report/analysis/gaps.h"
#include "report/analysis/gate.h"
#include "report/analysis/lines.h"
#include "report/analysis/ranking.h"
#include "report/analysis/shifts.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"

#include <math.h>

#define MOST_LINES_NAMED 3
/* A line that runs more often for each operation is in a loop, and may cost much by itself. */
#define MOST_RUNS_OUTSIDE_LOOP 8
/* In thresholds. What is smaller could not add up before the code around it has changed. */
#define LEAST_CHANGE_KEPT 0.1
#define LEAST_SHARE_OF_SUSPECT 0.25

/* Its file in the series. A commit without a diff has none. */
static const char *patch_of(const struct step *step, const struct commit *commit)
{
	const Strings *patches = setup_find_variant(step->run->setup, step->variant)->patches;
	guint index = patches->len;

	for (guint i = step->span->len; i-- && index;) {
		const struct commit *other = step->span->pdata[i];

		index -= other->has_diff;
		if (other == commit)
			return commit->has_diff ? patches->pdata[index] : NULL;
	}
	return NULL;
}

/* Without a @cell, in all of them. */
static LineCoverages *lines_of_commit(const struct step *step, const struct commit *commit,
				      const char *cell)
{
	LineCoverages *lines = lines_of(step->run, step->variant, cell);
	const char *patch = patch_of(step, commit);

	for (guint i = lines->len; i--;) {
		const struct diff_line *line = ((struct line_coverage *)lines->pdata[i])->line;

		if (!line->state || (step->span->len > 1 && !streq(line->patch, patch)))
			g_ptr_array_remove_index(lines, i);
	}
	return lines;
}

static const struct tally *tally_of_cell(const struct step *step, const char *cell)
{
	FOR_EACH(struct tally, tally, step->tallies)
		if (streq(tally->cell, cell) && streq(tally->variant, step->run->baseline))
			return tally;
	return NULL;
}

/* How often the busiest of its lines ran in a round. */
static double most_runs(const struct step *step, const struct commit *commit, const char *cell)
{
	g_autoptr(LineCoverages) lines = lines_of_commit(step, commit, cell);
	double most = 0;

	FOR_EACH(struct line_coverage, coverage, lines)
		most = fmax(most, coverage->runs);
	return most;
}

bool step_ran_lines_of(const struct step *step, const struct commit *commit, const char *cell)
{
	return most_runs(step, commit, cell) > 0;
}

static Strings *functions_of(const LineCoverages *lines)
{
	Strings *names = strings_new();

	FOR_EACH(struct line_coverage, coverage, lines) {
		FOR_EACH(char, function, coverage->line->functions) {
			g_autofree char *name = g_strndup(function, strcspn(function, " "));

			strings_add_once(names, name);
		}
	}
	return names;
}

static bool has_all_its_lines(const LineCoverages *lines, const struct commit *commit)
{
	g_autoptr(GHashTable) present = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      NULL);

	FOR_EACH(struct line_coverage, coverage, lines)
		g_hash_table_add(present,
				 commit_line(coverage->line->file, coverage->line->is_removed,
					     coverage->line->text));
	FOR_EACH(char, line, commit->lines)
		if (!g_hash_table_contains(present, line))
			return false;
	return true;
}

/* Code that another commit has made dead has no function, so its file has to do. */
static bool meets_later_commit(const struct step *step, const struct commit *commit,
			       const LineCoverages *own)
{
	g_autoptr(Strings) functions = functions_of(own);
	g_autoptr(Strings) files = strings_new();

	FOR_EACH(struct line_coverage, coverage, own)
		if (line_is_unseen(coverage) && !coverage->line->functions->len)
			strings_add_once(files, coverage->line->file);
	for (guint i = step->span->len; i-- && step->span->pdata[i] != commit;) {
		g_autoptr(LineCoverages) lines = lines_of_commit(step, step->span->pdata[i], NULL);
		g_autoptr(Strings) theirs = functions_of(lines);

		FOR_EACH(char, name, theirs)
			if (strings_have(functions, name))
				return true;
		FOR_EACH(struct line_coverage, coverage, lines)
			if (strings_have(files, coverage->line->file))
				return true;
	}
	return false;
}

static bool has_loop(const struct step *step, const struct commit *commit)
{
	FOR_EACH(char, cell, step->comparison->cells) {
		const struct tally *tally = tally_of_cell(step, cell);
		g_autoptr(LineCoverages) lines = tally ? lines_of_commit(step, commit, cell) :
							 g_ptr_array_new();
		double least = INFINITY, most = 0;

		FOR_EACH(struct line_coverage, coverage, lines) {
			least = coverage->runs ? fmin(least, coverage->runs) : least;
			most = fmax(most, coverage->runs);
		}
		if (tally && most > MOST_RUNS_OUTSIDE_LOOP * fmax(tally->ios, least))
			return true;
	}
	return false;
}

static char *list_unseen(const LineCoverages *lines)
{
	g_autoptr(GString) text = g_string_new(NULL);
	int count = 0;

	FOR_EACH(struct line_coverage, coverage, lines)
		if (line_is_unseen(coverage) && ++count <= MOST_LINES_NAMED)
			g_string_append_printf(text, "%s%s:%d", count > 1 ? ", " : "",
					       coverage->line->file, coverage->line->line);
	if (count > MOST_LINES_NAMED)
		g_string_append_printf(text, " and %d more", count - MOST_LINES_NAMED);
	return count ? g_strdup(text->str) : NULL;
}

static bool changes_no_code(const struct step *step, const LineCoverages *lines)
{
	const struct variant_facts *facts = setup_find_variant(step->run->setup, step->variant);

	FOR_EACH(struct line_coverage, coverage, lines)
		if (!streq(coverage->state, LINE_SAME_CODE))
			return false;
	return lines->len || facts->has_same_effect || facts->same_code;
}

struct commit_verdict *step_vouch_for(const struct step *step, const struct commit *commit,
				      bool is_alone)
{
	g_autoptr(LineCoverages) lines = lines_of_commit(step, commit, NULL);
	g_autofree char *unseen = lines_are_enough(step->run, lines) ? NULL : list_unseen(lines);
	const char *uid = step_uid(step);
	char *doubt;

	if (!is_alone &&
	    (!lines->len || !has_all_its_lines(lines, commit) ||
	     ((unseen || has_loop(step, commit)) && meets_later_commit(step, commit, lines))))
		return NULL;
	if (changes_no_code(step, lines))
		return commit_verdict_new(commit, COMMIT_SAME_CODE, NULL, uid);
	if (unseen && lines_were_watched(step->run, step->variant))
		return commit_verdict_new(commit, COMMIT_UNSEEN, g_steal_pointer(&unseen), uid);
	doubt = step_doubt_about(step, commit, is_alone);
	return commit_verdict_new(commit, doubt ? COMMIT_UNDECIDED : COMMIT_PASSED, doubt, uid);
}

static char *describe_row(const struct step *step, const struct row *row)
{
	g_autofree char *cell = cell_in_brief(comparison_keys(step->comparison, row->cell));
	g_auto(Figures) figures = figures_of(row);

	return g_strdup_printf("%s %s in %s", row->about.heading, figures.change, cell);
}

static bool is_on_several_cpus(const struct step *step, const char *cell)
{
	return setup_find_cell(step->run->setup, cell)->cpus > 1;
}

static double weight_in(const struct step *step, const struct commit *commit, const char *cell)
{
	const struct tally *tally = tally_of_cell(step, cell);

	return tally ? most_runs(step, commit, cell) / tally_total(tally).of[COUNT_INSNS] : 1;
}

/* A gate of its own would have measured it where its lines weigh most, and not everywhere. */
static bool depends_on(const struct step *step, const struct commit *commit, const char *cell,
		       const Strings *undecided)
{
	double weight = weight_in(step, commit, cell);

	FOR_EACH(char, other, step->comparison->cells)
		if (!strings_have(undecided, other) &&
		    is_on_several_cpus(step, other) == is_on_several_cpus(step, cell) &&
		    2 * weight_in(step, commit, other) > weight && tally_of_cell(step, other))
			return false;
	return weight > 0;
}

char *step_doubt_about(const struct step *step, const struct commit *commit, bool is_alone)
{
	g_autoptr(Strings) undecided = gate_undecided_cells(step->comparison, step->variant);

	if (step->run->setup->lacks->len)
		return g_strdup(strings_vector(step->run->setup->lacks)[0]);
	FOR_EACH(struct row, row, step->comparison->rows) {
		g_autofree char *text = NULL;

		if (row->vote != VOTE_INCONCLUSIVE ||
		    !(is_alone || (strings_have(undecided, row->cell) &&
				   depends_on(step, commit, row->cell, undecided))))
			continue;
		text = describe_row(step, row);
		return g_strconcat(text,
				   row->traded_for ? ", for a gain of like size" :
						     ", too near its threshold",
				   NULL);
	}
	/* Where lines were watched, each commit has been held to its own. */
	if (lines_were_watched(step->run, step->variant) &&
	    !setup_find_variant(step->run->setup, step->variant)->no_lines)
		return NULL;
	return gaps_in_coverage(step->run, step->variant);
}

static Shifts *shifts_of_row(const struct step *step, const struct row *row)
{
	struct tally_pair pair = { step->tallies, row->cell, step->run->baseline, step->variant };
	enum tally_count count = streq(row->metric, CHANGED_MOVES_METRIC) ? COUNT_MOVES :
									    COUNT_INSNS;

	for (int i = 0; i < TALLY_COUNTS; i++)
		if (streq(row->metric, tally_metrics[i]))
			count = i;
	return shifts_find(&pair, count);
}

/* The changed function that rose most; or the one whose line ran most, since a loss may lie in what
 * it calls. */
static char *function_behind(const struct step *step, const struct row *row)
{
	g_autoptr(LineCoverages) lines = lines_of(step->run, step->variant, row->cell);
	g_autoptr(Strings) changed = functions_of(lines);
	g_autoptr(Shifts) shifts = shifts_of_row(step, row);
	const struct line_coverage *busiest = NULL;

	FOR_EACH(struct shift, shift, shifts)
		if (shift->variant > shift->baseline && strings_have(changed, shift->function))
			return g_strdup(shift->function);
	FOR_EACH(struct line_coverage, coverage, lines)
		if (coverage->line->functions->len &&
		    coverage->runs > (busiest ? busiest->runs : 0))
			busiest = coverage;
	if (busiest)
		return first_match("(\\S+)", busiest->line->functions->pdata[0]);
	return shifts->len ? g_strdup(((struct shift *)shifts->pdata[0])->function) : NULL;
}

char *step_describe_failure(const struct step *step)
{
	const struct row *worst = comparison_worst_failure(step->comparison, step->variant);
	g_autofree char *text = worst ? describe_row(step, worst) : NULL;
	g_autofree char *function = worst ? function_behind(step, worst) : NULL;

	return function ? g_strdup_printf("%s, from %s()", text, function) : g_steal_pointer(&text);
}

void step_list_failed_cells(const struct step *step, Strings *cells)
{
	FOR_EACH(struct row, row, step->comparison->rows)
		if (row->vote == VOTE_FAIL)
			strings_add_once(cells, row->cell);
}

/* How a count has moved in one cell. */
struct balance {
	Commits *running; /* those whose lines ran there */
	GArray *net; /* a double for each of them: over its functions */
	double rises; /* of those, and of all other functions */
};

static void balance_clear(struct balance *balance)
{
	g_ptr_array_unref(balance->running);
	g_array_unref(balance->net);
}
typedef struct balance Balance;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Balance, balance_clear)

static struct balance balance_of(const struct step *step, const struct row *row)
{
	struct balance balance = { g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(double)) };
	g_autoptr(Shifts) shifts = shifts_of_row(step, row);
	g_autoptr(Strings) owned = strings_new();

	FOR_EACH(struct commit, commit, step->span) {
		g_autoptr(LineCoverages) lines = lines_of_commit(step, commit, row->cell);
		g_autoptr(Strings) functions = functions_of(lines);
		double net = 0;

		if (!step_ran_lines_of(step, commit, row->cell))
			continue;
		FOR_EACH(struct shift, shift, shifts)
			net += strings_have(functions, shift->function) ?
				       shift->variant - shift->baseline :
				       0;
		strings_add_all(owned, strings_vector(functions));
		g_ptr_array_add(balance.running, commit);
		g_array_append_val(balance.net, net);
		balance.rises += fmax(net, 0);
	}
	FOR_EACH(struct shift, shift, shifts)
		if (!strings_have(owned, shift->function))
			balance.rises += fmax(shift->variant - shift->baseline, 0);
	return balance;
}

static double allowed_by(const struct row *row)
{
	return row->threshold.absolute ? row->threshold.amount :
					 fabs(row->estimate.baseline) * row->threshold.amount / 100;
}

static void add_suspect(Commits *suspects, const struct balance *balance, bool only_rises)
{
	struct commit *suspect = balance->running->len == 1 ? balance->running->pdata[0] : NULL;
	double most = LEAST_SHARE_OF_SUSPECT * balance->rises;

	for (guint i = 0; i < balance->net->len; i++) {
		double net = g_array_index(balance->net, double, i),
		       size = only_rises ? net : fabs(net);

		if (size > most) {
			most = size;
			suspect = balance->running->pdata[i];
		}
	}
	if (suspect && !g_ptr_array_find(suspects, suspect, NULL))
		g_ptr_array_add(suspects, suspect);
}

Strings *step_troubled_cells(const struct step *step, Commits *suspects)
{
	Strings *cells = strings_new();

	FOR_EACH(struct row, row, step->comparison->rows) {
		bool is_loss = row->vote == VOTE_FAIL || row->traded_for;
		bool is_gain = row->vote && row->verdict == VERDICT_BETTER && row_shown_change(row);
		bool is_of_insns = row->vote && streq(row->metric, tally_metrics[COUNT_INSNS]) &&
				   !is_on_several_cpus(step, row->cell);

		if (is_loss || is_gain || is_of_insns) {
			g_auto(Balance) balance = balance_of(step, row);

			if (!is_loss && (balance.running->len < 2 ||
					 !(is_gain || balance.rises > allowed_by(row))))
				continue;
			strings_add_once(cells, row->cell);
			add_suspect(suspects, &balance, is_loss);
		}
	}
	return cells;
}

/* A merge stands for the commits that it brings, too. */
static void add_patch_ids(Strings *ids, const struct step *step, const Commits *commits)
{
	FOR_EACH(struct commit, commit, step->range)
		if (commit->patch_id &&
		    (g_ptr_array_find((Commits *)commits, commit, NULL) ||
		     g_ptr_array_find((Commits *)commits, commit->brought_by, NULL)))
			strings_add_once(ids, commit->patch_id);
}

static void list_contributing(Strings *ids, const struct step *step, const struct row *row)
{
	g_auto(Balance) balance = balance_of(step, row);
	g_autoptr(Commits) risen = g_ptr_array_new();
	const Commits *named = balance.running->len ? balance.running : step->span;

	for (guint i = 0; i < balance.net->len; i++)
		if (g_array_index(balance.net, double, i) > 0)
			g_ptr_array_add(risen, balance.running->pdata[i]);
	if (risen->len)
		named = risen;
	add_patch_ids(ids, step, named);
}

void step_list_changes(const struct step *step, const char *cell, JointChanges *changes)
{
	FOR_EACH(struct row, row, step->comparison->rows) {
		double loss = row->about.better == BETTER_HIGHER ? -row->interval.high :
								   row->interval.low;
		struct joint_change *change;

		if (!row->vote || !streq(row->cell, cell) ||
		    !(row->interval.low * row->interval.high > 0) ||
		    (fabs(loss) < LEAST_CHANGE_KEPT * allowed_by(row) && row->vote != VOTE_FAIL))
			continue;
		change = record_new(&joint_change_type);
		change->cell = g_strdup(cell);
		change->metric = g_strdup(row->metric);
		change->text = describe_row(step, row);
		change->least_loss = loss / allowed_by(row);
		change->fails = row->vote == VOTE_FAIL;
		change->run = g_strdup(step_uid(step));
		add_patch_ids(change->measured, step, step->span);
		list_contributing(change->contributing, step, row);
		g_ptr_array_add(changes, change);
	}
}
