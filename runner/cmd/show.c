// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/command.h"

#include <stdio.h>

static struct {
	char *evidence, *variant, *cell, *round;
} flags;

static void print_texts(const char *label, const json_t *texts)
{
	JSON_FOR_EACH(text, texts)
		printf("  %s: %s\n", label, json_string_value(text));
}

static void print_facts(json_t *object, const char *indent)
{
	JSON_FOR_EACH_KEY(key, object) {
		const json_t *value = json_object_get(object, key);
		g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value)) :
								json_to_text(value, 0);

		if (!json_is_object(value) && !json_is_array(value) && !json_is_null(value) &&
		    !streq(key, "name"))
			printf("%s%s: %s\n", indent, key, text);
	}
}

static void print_setup(const struct run *run)
{
	printf("run %" G_GINT64_FORMAT ", started %s, %s\nbaseline: %s\n", run->id, run->started,
	       run->state, run->baseline);
	print_facts(run->setup, "");
	print_facts(json_object_get(run->setup, "environment"), "");
	JSON_FOR_EACH(variant, json_object_get(run->setup, "variants")) {
		printf("\nvariant %s\n", json_get_text(variant, "name"));
		print_facts(variant, "  ");
		print_texts("patch", json_object_get(variant, "patches"));
		print_texts("setting", json_object_get(variant, "settings"));
		print_facts(json_object_get(variant, "kernel"), "  kernel ");
	}
	JSON_FOR_EACH(cell, json_object_get(run->setup, "cells")) {
		printf("\ncell %s\n", json_get_text(cell, "name"));
		print_facts(cell, "  ");
		fputs("  fio:", stdout);
		JSON_FOR_EACH(option, json_object_get(cell, "fio"))
			printf(" %s", json_string_value(option));
		putchar('\n');
	}
	putchar('\n');
}

static bool is_chosen(const struct measurement *measurement, int round)
{
	return (!flags.variant || streq(flags.variant, measurement->variant)) &&
	       (!flags.cell || streq(flags.cell, measurement->cell)) &&
	       (!round || round == measurement->round);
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
		fprintf(stderr, "== %s, round %d, %s: %s\n", measurement->variant,
			measurement->round, measurement->cell, name);
		printf("%s%s", text, !*text || g_str_has_suffix(text, "\n") ? "" : "\n");
		count++;
	}
	return count;
}

static bool print_measurements(struct db *db, const struct run *run, int round, GError **error)
{
	g_autoptr(GPtrArray) names = strings_new();
	g_autofree char *list = NULL;
	int printed = 0;

	FOR_EACH(struct measurement, measurement, run->measurements) {
		if (!is_chosen(measurement, round))
			continue;
		if (!db_load_evidence(db, measurement, error))
			return false;
		JSON_FOR_EACH_KEY(name, measurement->evidence)
			strings_add_once(names, name);
		if (flags.evidence)
			printed += print_evidence(measurement);
		else
			printf("round %d  %s  %s  %s%s\n", measurement->round, measurement->variant,
			       measurement->cell, measurement->invalid ? "INVALID: " : "ok",
			       measurement->invalid ?: "");
		json_object_clear(measurement->evidence);
	}
	list = strings_join(names, " ");
	if (flags.evidence && !printed)
		return fail_input(error, "no evidence matches; the chosen measurements have: %s",
				  *list ? list : "none");
	if (!flags.evidence && *list)
		printf("\nevidence, for --evidence NAME: %s\n", list);
	return true;
}

static enum exit_status show(const char *const *arguments, GError **error)
{
	g_autoptr(Db) db = open_database(false, error);
	g_autoptr(Run) run = db ? load_run(db, arguments[0], error) : NULL;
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
	OPTION_TEXT("cell", &flags.cell, "NAME", "only this cell's"),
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
