// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/import/samples_csv.h"

#include "lib/csv.h"
#include "model/metric.h"
#include "lib/process.h"
#include "lib/units.h"
#include "model/sample_columns.h"

#include <math.h>

#define MAX_LINES_BEFORE_HEADER 50

struct importer {
	struct csv_reader reader;
	int place[SAMPLE_COLUMNS]; /* where each column is; -1 if it is absent */
	guint width;
	bool all_paired;

	struct run *run;
	GHashTable *lines; /* of the samples so far, by all that identifies them */
	GHashTable *counts; /* how often a figure without a round has come */
	GHashTable *spellings; /* of variants and cells, by their folded form */
	GHashTable *measurements;
	Strings *run_of; /* the file's run for each measurement */
};

/* False if the record is no header. */
static bool read_header(struct importer *importer, const Strings *fields, const char **repeated)
{
	*repeated = NULL;
	importer->width = fields->len;
	for (int column = 0; column < SAMPLE_COLUMNS; column++) {
		importer->place[column] = -1;
		for (guint i = 0; i < fields->len; i++) {
			g_autofree char *name = g_strdelimit(g_strstrip(to_ascii(fields->pdata[i])),
							     " -", '_');

			if (g_ascii_strcasecmp(name, sample_column_names[column]) != 0)
				continue;
			if (importer->place[column] >= 0)
				*repeated = sample_column_names[column];
			importer->place[column] = (int)i;
		}
	}
	return importer->place[COLUMN_VARIANT] >= 0 && importer->place[COLUMN_METRIC] >= 0 &&
	       importer->place[COLUMN_VALUE] >= 0;
}

/* Spreadsheets choose their own separator, and people put titles above the header. */
static bool find_header(struct importer *importer, const char *text, GError **error)
{
	for (const char *separator = ",;\t|"; *separator; separator++) {
		importer->reader = csv_reader_start(text, *separator);
		while (importer->reader.line < MAX_LINES_BEFORE_HEADER) {
			g_autoptr(Strings) fields = csv_read(&importer->reader, NULL);
			const char *repeated;

			if (!fields && !*importer->reader.at)
				break;
			if (fields && read_header(importer, fields, &repeated))
				return !repeated ||
				       fail_input(error,
						  "the column '%s' is there twice; remove one",
						  repeated);
		}
	}
	importer->reader.line = 1;
	return fail_input(error, "there is no header with the columns variant, metric and value; "
				 "add one as the first line");
}

static bool read_flag(const char *const *row, enum sample_column column, bool *flag, GError **error)
{
	double number;

	*flag = false;
	if (parse_number(row[column], &number) && (number == 0 || number == 1)) {
		*flag = number == 1;
		return true;
	}
	return !*row[column] || parse_boolean(row[column], flag) ||
	       fail_input(error, "%s is '%.40s'; expected 1 or 0", sample_column_names[column],
			  row[column]);
}

static char *key_of(const char *const *parts)
{
	return g_strjoinv("\x1f", (char **)parts);
}

/* Without a round, the repeats of a figure are its rounds, in order. */
static bool read_round(struct importer *importer, const char *const *row, int *round,
		       GError **error)
{
	g_autofree char *figure = key_of(ARGV(row[COLUMN_RUN], row[COLUMN_MACHINE],
					      row[COLUMN_VARIANT], row[COLUMN_CELL],
					      row[COLUMN_METRIC]));
	g_autofree char *key = NULL;
	double number = GPOINTER_TO_INT(g_hash_table_lookup(importer->counts, figure)) + 1;
	int earlier_line;

	if (*row[COLUMN_ROUND] && (!parse_number(row[COLUMN_ROUND], &number) || number < 0 ||
				   number > G_MAXINT / 2.0 || number != floor(number)))
		return fail_input(error, "round is '%.40s'; expected a whole number",
				  row[COLUMN_ROUND]);
	*round = (int)number;
	key = g_strdup_printf("%s\x1f%d", figure, *round);
	earlier_line = GPOINTER_TO_INT(g_hash_table_lookup(importer->lines, key));
	if (earlier_line)
		return fail_input(error,
				  "line %d already has %s for this variant, cell and round; remove "
				  "one of the two, or give it another round",
				  earlier_line, row[COLUMN_METRIC]);
	g_hash_table_insert(importer->lines, g_steal_pointer(&key),
			    GINT_TO_POINTER(importer->reader.line));
	g_hash_table_insert(importer->counts, g_steal_pointer(&figure), GINT_TO_POINTER(*round));
	return true;
}

static struct measurement *measurement_for(struct importer *importer, const char *const *row,
					   int round, bool paired)
{
	g_autofree char *round_text = g_strdup_printf("%d %d", round, paired);
	g_autofree char *key = key_of(ARGV(row[COLUMN_RUN], row[COLUMN_MACHINE],
					   row[COLUMN_VARIANT], row[COLUMN_CELL], round_text));
	struct measurement *measurement = g_hash_table_lookup(importer->measurements, key);

	if (measurement)
		return measurement;
	measurement = measurement_new(row[COLUMN_MACHINE], row[COLUMN_VARIANT], row[COLUMN_CELL],
				      round, paired);
	g_ptr_array_add(importer->run->measurements, measurement);
	strings_add(importer->run_of, "%s", row[COLUMN_RUN]);
	g_hash_table_insert(importer->measurements, g_steal_pointer(&key), measurement);
	return measurement;
}

/* True if they differ at most in how their accents are encoded. */
static bool is_same_text(const char *first, const char *second)
{
	g_autofree char *first_composed = g_utf8_normalize(first, -1, G_NORMALIZE_NFC);
	g_autofree char *second_composed = g_utf8_normalize(second, -1, G_NORMALIZE_NFC);

	return streq(first_composed ?: first, second_composed ?: second);
}

/*
 * Gives a name the spelling that it had first. "Fix" beside "fix" is a slip that would split one
 * side in two. What "export" wrote has no slips.
 */
static bool settle_spelling(struct importer *importer, const char **row, enum sample_column column,
			    GError **error)
{
	g_autofree char *normal = g_utf8_normalize(row[column], -1, G_NORMALIZE_NFKC);
	g_autofree char *folded = g_utf8_casefold(normal ?: row[column], -1);
	g_autofree char *key = NULL;
	const char *earlier;

	if (importer->width == SAMPLE_COLUMNS && importer->place[COLUMN_MISSING] == COLUMN_MISSING)
		return true;
	key = g_strdup_printf("%d %.*s", column,
			      (int)strlen(folded) - g_str_has_suffix(folded, "."), folded);
	earlier = g_hash_table_lookup(importer->spellings, key);
	if (!earlier) {
		g_hash_table_insert(importer->spellings, g_steal_pointer(&key),
				    g_strdup(row[column]));
		return true;
	}
	if (!is_same_text(earlier, row[column]))
		return fail_input(error,
				  "the %s '%s' is spelt almost like '%s'; make them the same, or "
				  "clearly different",
				  sample_column_names[column], row[column], earlier);
	row[column] = earlier;
	return true;
}

static bool note_variant(struct run *run, const char *name, bool is_baseline, GError **error)
{
	strings_add_once(run->variants, name);
	if (is_baseline && run->baseline && !streq(run->baseline, name))
		return fail_input(error,
				  "both '%s' and '%s' are marked as the baseline; set is_baseline "
				  "to 0 for one of them",
				  run->baseline, name);
	if (is_baseline && !run->baseline)
		run->baseline = g_strdup(name);
	return true;
}

static const char *reason_for_missing(const char *const *row)
{
	bool has_value = *row[COLUMN_VALUE];

	/* Some people fill the column with 0 for "not missing". */
	if (*row[COLUMN_MISSING] && !(streq(row[COLUMN_MISSING], "0") && has_value))
		return row[COLUMN_MISSING];
	return has_value ? NULL : "the file has no value";
}

static bool add_row(struct importer *importer, const char **row, GError **error)
{
	const char *missing = reason_for_missing(row);
	g_autofree char *lower = g_ascii_strdown(row[COLUMN_METRIC], -1);
	const char *metric = row[COLUMN_METRIC];
	bool is_baseline, paired;
	double value = NAN;
	int round;

	if (!*row[COLUMN_VARIANT] || !*row[COLUMN_METRIC])
		return fail_input(
			error, "the %s is empty; fill it in, or remove the line",
			sample_column_names[*row[COLUMN_VARIANT] ? COLUMN_METRIC : COLUMN_VARIANT]);
	if (!settle_spelling(importer, row, COLUMN_VARIANT, error) ||
	    !settle_spelling(importer, row, COLUMN_CELL, error))
		return false;
	if (!read_flag(row, COLUMN_IS_BASELINE, &is_baseline, error) ||
	    !read_flag(row, COLUMN_PAIRED, &paired, error) ||
	    !read_round(importer, row, &round, error) ||
	    (!missing && !csv_number(&importer->reader, row[COLUMN_VALUE], &value, error)) ||
	    !note_variant(importer->run, row[COLUMN_VARIANT], is_baseline, error))
		return false;
	if (value < 0 && metric_describe(lower).better != BETTER_NEITHER)
		return fail_input(error,
				  "%s cannot be below 0; leave the value empty if it is missing",
				  row[COLUMN_METRIC]);
	if (!metric_describe(metric).known && metric_describe(lower).known)
		metric = lower;
	measurement_add(measurement_for(importer, row, round, paired || importer->all_paired),
			metric, value, missing);
	return true;
}

static bool add_record(struct importer *importer, const Strings *fields, GError **error)
{
	const char *row[SAMPLE_COLUMNS];
	guint filled = 0;

	for (guint i = 0; i < fields->len; i++)
		if (*(char *)fields->pdata[i])
			filled = i + 1;
	if (filled > importer->width)
		return fail_input(error,
				  "%u fields, but the header has %u; a field with a '%c' in it "
				  "needs double quotes",
				  filled, importer->width, importer->reader.separator);
	if (filled && importer->place[COLUMN_VALUE] >= (int)fields->len)
		return fail_input(
			error,
			"the line ends before its value; give it as many fields as the header has");
	for (int column = 0; column < SAMPLE_COLUMNS; column++) {
		int place = importer->place[column];

		row[column] = place >= 0 && place < (int)fields->len ?
				      csv_unguard(fields->pdata[place]) :
				      "";
	}
	/* An empty row, or the header again where files were joined. */
	if (!filled || (!g_ascii_strcasecmp(row[COLUMN_METRIC], "metric") &&
			!g_ascii_strcasecmp(row[COLUMN_VALUE], "value")))
		return true;
	return add_row(importer, row, error);
}

/* Samples pair only within one run, so the rounds of a file's later runs are numbered on from the
 * earlier. */
static void separate_runs(struct importer *importer)
{
	g_autoptr(GHashTable) rounds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Measurements *measurements = importer->run->measurements;
	bool several = false;

	FOR_EACH(char, name, importer->run_of)
		several |= !streq(name, importer->run_of->pdata[0]);
	if (!several && !(parse_integer(importer->run_of->pdata[0], &importer->run->id) &&
			  importer->run->id < G_MAXINT))
		importer->run->id = 0;
	for (guint i = 0; several && i < measurements->len; i++) {
		struct measurement *measurement = measurements->pdata[i];
		char *key = g_strdup_printf("%d %s", measurement->round,
					    (char *)importer->run_of->pdata[i]);

		measurement->round = GPOINTER_TO_INT(g_hash_table_lookup(rounds, key)) ?:
					     (int)g_hash_table_size(rounds) + 1;
		g_hash_table_insert(rounds, key, GINT_TO_POINTER(measurement->round));
	}
}

/* A CSV does not record the clock, but no other gives these. */
static bool counts_instructions(const struct measurement *measurement)
{
	return measurement_find(measurement, "insns_per_io") ||
	       measurement_find(measurement, "kernel_insns_per_io");
}

static void finish_run(struct run *run)
{
	bool counted = true;

	FOR_EACH(char, name, run->variants)
		if (!run->baseline && !g_ascii_strcasecmp(name, "baseline"))
			run->baseline = g_strdup(name);
	run->baseline = run->baseline ?: g_strdup(run->variants->pdata[0]);
	FOR_EACH(struct measurement, measurement, run->measurements)
		counted &= streq(measurement->machine, "counted") ||
			   counts_instructions(measurement);
	if (counted)
		text_set(&run->setup->clock, CLOCK_COUNTED);
	text_set(&run->setup->title, "Imported samples");
	run_set_state(run, RUN_FINISHED);
}

static bool import(struct importer *importer, const char *text, GError **error)
{
	if (!find_header(importer, text, error))
		return false;
	while (*importer->reader.at) {
		g_autoptr(Strings) fields = csv_read(&importer->reader, error);

		if (!fields || !add_record(importer, fields, error))
			return false;
	}
	if (!importer->run->measurements->len)
		return fail_input(error,
				  "there are no samples under the header; add a line for each");
	if (!csv_settle_numbers(&importer->reader, error))
		return false;
	separate_runs(importer);
	finish_run(importer->run);
	return true;
}

struct run *samples_csv_read(const char *text, const char *path, bool paired, GError **error)
{
	g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) measurements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
								   NULL);
	g_autoptr(GHashTable) spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
								g_free);
	g_autoptr(Strings) run_of = strings_new();
	g_autoptr(Run) run = run_new();
	struct importer importer = { .all_paired = paired,
				     .run = run,
				     .lines = lines,
				     .counts = counts,
				     .spellings = spellings,
				     .measurements = measurements,
				     .run_of = run_of };

	if (import(&importer, text, error))
		return g_steal_pointer(&run);
	g_prefix_error(error, "%s:%d: ", path, importer.reader.line);
	return NULL;
}
