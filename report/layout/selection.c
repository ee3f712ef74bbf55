// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/selection.h"

#include "lib/process.h"
#include "report/analysis/ranking.h"

#define WATCHED_METRICS "iops", "lat_mean_us", "clat_p9999_us"
#define USUAL_METRICS \
	ARGV("insns_per_io", WATCHED_METRICS, "sync_lat_mean_us", "fio_ctx_per_io", \
	     "initiator_insns_per_io", "load_loops_per_s")

static char *key_of(const char *variant, const char *cell, const char *metric)
{
	return g_strjoin("\x1f", variant, cell, metric, NULL);
}

const struct row *selection_row(const struct selection *selection, const char *variant,
				const char *cell, const char *metric)
{
	g_autofree char *key = key_of(variant, cell, metric);

	return g_hash_table_lookup(selection->rows, key);
}

const struct row *selection_any_row(const struct selection *selection, const char *variant,
				    const char *cell, const char *metric)
{
	g_autofree char *key = key_of(variant, cell, metric);

	return g_hash_table_lookup(selection->all_rows, key);
}

static bool names_a_count_of_several_cpus(const struct comparison *comparison)
{
	FOR_EACH(struct row, row, comparison->rows)
		if ((row->kind == CELL_SEVERAL_CPUS || row->kind == CELL_SEVERAL_CPUS_POLLED) &&
		    !row->missing && strings_have(comparison->run->setup->metrics, row->metric))
			return true;
	return false;
}

static Strings *default_metrics(const struct comparison *comparison, bool gate)
{
	const struct setup *setup = comparison->run->setup;
	bool has_own = setup->metrics->len;
	bool from_fio = strings_have(comparison->metrics, "ios");
	bool wants_all_counts = gate || setup->searched ||
				!names_a_count_of_several_cpus(comparison);
	Strings *metrics = strings_of(strings_vector(setup->metrics));

	for (const char *const *name = USUAL_METRICS; !has_own && from_fio && *name; name++)
		if (strings_have(comparison->metrics, *name))
			strings_add(metrics, "%s", *name);
	/* Samples that were typed in are few, and all are meant to be seen. */
	FOR_EACH(char, name, comparison->metrics)
		if (!has_own && (!from_fio || g_str_has_prefix(name, "user.")))
			strings_add_once(metrics, name);
	FOR_EACH(char, name, setup->extra_metrics)
		strings_add_once(metrics, name);
	FOR_EACH(struct row, row, comparison->rows)
		if ((row->stands_for_iops && wants_all_counts) ||
		    (gate && row->vote &&
		     (!row->in_mixed_cell || rules_names(comparison->run, row->metric))))
			strings_add_once(metrics, row->metric);
	return metrics;
}

static bool is_on_shared_clock(const struct row *row)
{
	return row->is_untimed &&
	       (row->kind == CELL_SEVERAL_CPUS || row->kind == CELL_SEVERAL_CPUS_POLLED);
}

static bool has_cell_without_times(const struct comparison *comparison)
{
	FOR_EACH(struct row, row, comparison->rows)
		if (is_on_shared_clock(row))
			return true;
	return false;
}

/* Cells on several counted CPUs show counts, and the others show times. Named metrics stay. */
static void hide_by_clock(struct selection *selection)
{
	const struct comparison *comparison = selection->comparison;

	FOR_EACH(struct row, row, comparison->rows) {
		g_autofree char *key = key_of(row->variant, row->cell, row->metric);
		bool is_for_other_cells =
			matches("kernel_insns_per_io|locked_ops_per_io", row->metric) &&
			!row->stands_for_iops && !row->vote &&
			!strings_have(comparison->run->setup->metrics, row->metric);

		if (is_for_other_cells || is_on_shared_clock(row))
			g_hash_table_remove(selection->rows, key);
	}
}

/* A microbenchmark has many counts. It shows its instructions, and whichever of the others has
 * news. */
static void hide_quiet_counts(struct selection *selection)
{
	const struct setup *setup = selection->comparison->run->setup;

	FOR_EACH(struct row, row, selection->comparison->rows) {
		g_autofree char *key = key_of(row->variant, row->cell, row->metric);
		bool is_counted = row->kind == CELL_COUNTED_OPERATIONS ||
				  (setup->searched && row->kind != CELL_TIMED &&
				   row->kind != CELL_WAITING);
		bool has_news = row->vote && (row_shown_change(row) ||
					      (selection->gate && row->vote != VOTE_PASS));

		if (is_counted && !has_news &&
		    !matches("(kernel_insns|line_moves)_per_io|user\\..*", row->metric) &&
		    (setup->searched || !strings_have(setup->metrics, row->metric)))
			g_hash_table_remove(selection->rows, key);
	}
}

static bool is_mixed(const struct selection *selection, const char *variant, const char *cell,
		     const char *metric)
{
	int directions = 0;

	for (const char *const *prefix = ARGV("read_", "write_", "trim_"); *prefix; prefix++) {
		g_autofree char *name = g_strconcat(*prefix, metric, NULL);

		directions += selection_row(selection, variant, cell, name) != NULL;
	}
	return directions > 1;
}

static Strings *with_directions(const struct selection *selection, const Strings *plain)
{
	Strings *metrics = strings_new();

	FOR_EACH(char, metric, plain) {
		for (const char *const *prefix = ARGV("", "read_", "write_", "trim_"); *prefix;
		     prefix++) {
			g_autofree char *name = g_strconcat(*prefix, metric, NULL);

			if (!**prefix || strings_have(selection->comparison->metrics, name))
				strings_add_once(metrics, name);
		}
	}
	return metrics;
}

/* A cell that reads and writes shows each in place of their sum, unless the sum has a vote. */
static void hide_by_direction(struct selection *selection, Strings *plain)
{
	g_autoptr(Strings) hidden = strings_new();

	FOR_EACH(struct row, row, selection->comparison->rows) {
		const char *sum = row->about.one_direction ? strchr(row->metric, '_') + 1 :
							     row->metric;

		if (is_mixed(selection, row->variant, row->cell, sum) != row->about.one_direction &&
		    !(selection->gate && row->vote) &&
		    !(row->about.one_direction && strings_have(plain, row->metric)))
			strings_take(hidden, key_of(row->variant, row->cell, row->metric));
	}
	FOR_EACH(char, key, hidden)
		g_hash_table_remove(selection->rows, key);
}

struct selection selection_make(const struct comparison *comparison,
				const struct report_options *options)
{
	struct selection selection = { comparison,
				       options,
				       options->gate,
				       .notes = strings_new(),
				       .splits_directions = !options->metrics || options->gate,
				       .rows = g_hash_table_new(g_str_hash, g_str_equal),
				       .all_rows = g_hash_table_new_full(g_str_hash, g_str_equal,
									 g_free, NULL) };
	g_autoptr(Strings) plain = options->metrics ? strings_new() :
						      default_metrics(comparison, options->gate);

	FOR_EACH(struct row, row, comparison->rows) {
		char *key = key_of(row->variant, row->cell, row->metric);

		g_hash_table_replace(selection.rows, key, row);
		g_hash_table_replace(selection.all_rows, key, row);
	}
	strings_add_all(plain, options->metrics);
	if (!options->metrics && has_cell_without_times(comparison))
		hide_by_clock(&selection);
	if (!options->metrics)
		hide_quiet_counts(&selection);
	if (!selection.splits_directions) {
		selection.metrics = g_ptr_array_ref(plain);
		return selection;
	}
	selection.metrics = with_directions(&selection, plain);
	hide_by_direction(&selection, plain);
	return selection;
}

void selection_clear(struct selection *selection)
{
	g_ptr_array_unref(selection->metrics);
	g_ptr_array_unref(selection->notes);
	g_hash_table_unref(selection->rows);
	g_hash_table_unref(selection->all_rows);
}

Strings *selection_watched_metrics(const struct selection *selection)
{
	g_autoptr(Strings) plain = strings_new();
	g_autoptr(Strings) watched = NULL;
	Strings *metrics = strings_new();

	strings_add_all(plain, ARGV(WATCHED_METRICS));
	watched = selection->splits_directions ? with_directions(selection, plain) :
						 g_ptr_array_ref(plain);
	strings_add_all(metrics, strings_vector(selection->metrics));
	FOR_EACH(char, metric, watched)
		strings_add_once(metrics, metric);
	return metrics;
}

static char *mark_at(guint index)
{
	return index ? g_strdup_printf("*%u", index + 1) : g_strdup("*");
}

char *selection_mark(struct selection *selection, const struct row *row)
{
	const char *note = row->missing ?: row->caveat;
	g_autofree char *partly = NULL;
	guint index = 0;

	if (!note)
		return g_strdup("");
	if (row->missing && row->estimate.method != METHOD_NONE) {
		partly = g_strconcat("some samples are missing: ", row->missing, NULL);
		note = partly;
	}
	strings_add_once(selection->notes, note);
	g_ptr_array_find_with_equal_func(selection->notes, note, g_str_equal, &index);
	return mark_at(index);
}

void selection_say_note(const struct selection *selection, Document *document, guint index)
{
	g_autofree char *mark = mark_at(index);

	document_say(document, "%s %s", mark, (const char *)selection->notes->pdata[index]);
}

void selection_add_notes(const struct selection *selection, Document *document)
{
	if (selection->notes->len)
		document_gap(document);
	for (guint i = 0; i < selection->notes->len; i++)
		selection_say_note(selection, document, i);
}
