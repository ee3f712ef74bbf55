// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/command.h"

static struct {
	char *evidence, *variant, *cell, *round;
} flags;

static void print_lines(const char *lead, const Strings *lines)
{
	FOR_EACH(char, line, lines)
		print_text("%s%s\n", lead, line);
}

/* Its name, if it has one, is in the heading above. */
static void print_values(const char *lead, const void *record)
{
	g_autoptr(Strings) lines = record_list_values(record, "name");

	print_lines(lead, lines);
}

/* By its whole name, or by some of its keys. */
static bool is_chosen_cell(const struct run *run, const char *name)
{
	g_autoptr(CellKeys) wanted = cell_keys_wanted(flags.cell ?: "");
	g_autoptr(CellKeys) keys = setup_cell_keys(run->setup, name);

	return !flags.cell || streq(flags.cell, name) ||
	       (!cell_keys_are_label(wanted) && cell_keys_match(keys, wanted));
}

static void print_setup(const struct run *run)
{
	print_text("run %" G_GINT64_FORMAT ", started %s, %s\nbaseline: %s\n", run->id,
		   run->started, run->state, run->baseline);
	print_values("", run->setup);
	print_values("", run->setup->environment);
	FOR_EACH(struct variant_facts, variant, run->setup->variants) {
		if (flags.variant && !streq(flags.variant, variant->name))
			continue;
		print_text("\nvariant %s\n", variant->name);
		print_values("  ", variant);
		print_lines("  patch: ", variant->patches);
		print_lines("  setting: ", variant->settings);
		print_values("  kernel ", variant->kernel);
	}
	FOR_EACH(struct cell_facts, cell, run->setup->cells) {
		g_autofree char *options = strings_join(cell->options, " ");

		if (!is_chosen_cell(run, cell->name))
			continue;
		print_text("\ncell %s\n", cell->name);
		print_values("  ", cell);
		print_text("  fio: %s\n", options);
	}
	putchar('\n');
}

static bool is_chosen(const struct run *run, const struct measurement *measurement, int round)
{
	return (!flags.variant || streq(flags.variant, measurement->variant)) &&
	       is_chosen_cell(run, measurement->cell) && (!round || round == measurement->round);
}

/* Headings go to standard error, so that the evidence can be piped on as it is. */
static int print_evidence(const struct measurement *measurement)
{
	int count = 0;

	JSON_FOR_EACH_KEY(name, measurement->evidence) {
		const char *text = json_get_text(measurement->evidence, name);

		if (!g_pattern_match_simple(flags.evidence, name))
			continue;
		fflush(stdout);
		print_remark("== %s, round %d, %s: %s\n", measurement->variant, measurement->round,
			     measurement->cell, name);
		print_data(text);
		if (*text && !g_str_has_suffix(text, "\n"))
			putchar('\n');
		count++;
	}
	return count;
}

static bool print_measurements(struct db *db, const struct run *run, int round, GError **error)
{
	g_autoptr(Strings) names = strings_new();
	g_autofree char *list = NULL;
	int printed = 0;

	FOR_EACH(struct measurement, measurement, run->measurements) {
		if (!is_chosen(run, measurement, round))
			continue;
		if (!db_load_evidence(db, measurement, error))
			return false;
		JSON_FOR_EACH_KEY(name, measurement->evidence)
			strings_add_once(names, name);
		if (flags.evidence)
			printed += print_evidence(measurement);
		else
			print_text("round %d  %s  %s  %s%s\n", measurement->round,
				   measurement->variant, measurement->cell,
				   measurement->invalid ? "INVALID: " : "ok",
				   measurement->invalid ?: "");
		json_object_clear(measurement->evidence);
	}
	list = strings_join(names, " ");
	if (flags.evidence && !printed)
		return fail_input(error, "no evidence matches; the chosen measurements have: %s",
				  *list ? list : "none");
	if (!flags.evidence && *list)
		print_text("\nevidence, for --evidence NAME: %s\n", list);
	return true;
}

static enum exit_status show(const char *const *arguments, GError **error)
{
	g_autoptr(Db) db = NULL;
	g_autoptr(Run) run = open_run(arguments[0], &db, error);
	int round;

	if (!run || !parse_count("--round", flags.round, &round, error))
		return STATUS_BAD_INPUT;
	if (!flags.evidence)
		print_setup(run);
	print_measurements(db, run, round, error);
	return STATUS_DONE;
}

static const GOptionEntry options[] = {
	OPTION_TEXT("evidence", &flags.evidence, "NAME",
		    "print this evidence as it is; * matches anything"),
	OPTION_TEXT("variant", &flags.variant, "NAME", "only this variant's measurements"),
	OPTION_TEXT("cell", &flags.cell, "KEYS", "only the cells with these"),
	OPTION_TEXT("round", &flags.round, "N", "only this round's"),
	OPTION_DATABASE,
	{ 0 },
};

const struct command show_command = {
	.name = "show",
	.arguments = "[RUN]",
	.summary = "print a run's set-up and measurements, or their raw evidence",
	.example = "patchbench show 3 --evidence fio.json --variant baseline --round 1",
	.options = options,
	.most_arguments = 1,
	.run = show,
};
