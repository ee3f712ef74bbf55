// SPDX-License-Identifier: GPL-2.0-or-later
/* The end of a report: how anyone can measure the same. */
#include "report/layout/sections.h"

#include "report/layout/cell_names.h"
#include "lib/process.h"
#include "report/analysis/ranking.h"

/* Where fio follows a worker, the plan could only guess at its CPUs. */
static const Cpuset *placed_cpus(const struct run *run, const char *cell)
{
	FOR_EACH(struct measurement, measurement, run->measurements)
		FOR_EACH(struct observation, seen, measurement->observations)
			if (streq(seen->subject, SUBJECT_FIO_PLACED) &&
			    streq(measurement->cell, cell))
				return seen->observed_cpus;
	return NULL;
}

static Strings *command_as_run(const struct run *run, const struct cell_facts *cell)
{
	const Cpuset *cpus = placed_cpus(run, cell->name);
	g_autofree char *list = cpus ? cpuset_to_list(cpus) : NULL;
	Strings *words = strings_new();

	FOR_EACH(char, word, cell->command) {
		if (list && g_str_has_prefix(word, "--cpus_allowed="))
			strings_add(words, "--cpus_allowed=%s", list);
		else
			strings_add(words, "%s", word);
	}
	return words;
}

static void say_first_command(Document *document, const struct run *run)
{
	const CellFactsList *cells = run->setup->cells;
	const struct cell_facts *first = cells->pdata[0];
	g_autoptr(Strings) command = command_as_run(run, first);
	g_autoptr(CellKeys) keys = setup_cell_keys(run->setup, first->name ?: "");
	g_autofree char *name = cell_in_brief(keys);

	if (!command->len)
		return;
	document_gap(document);
	if (cells->len > 1)
		document_say(document, "The %s command at %s:", strings_vector(command)[0], name);
	else
		document_say(document, "The %s command:", strings_vector(command)[0]);
	document_command(document, strings_vector(command));
}

void section_commands(Document *document, const struct comparison *comparison)
{
	const struct setup *setup = comparison->run->setup;

	if (setup->cells->len)
		say_first_command(document, comparison->run);
	document_gap(document);
	section_identity(document, comparison);
	if (setup->reproduce->len)
		document_say(document, "To reproduce this run:");
	FOR_EACH(Strings, words, setup->reproduce)
		document_command(document, strings_vector(words));
}

void section_repetition(Document *document, const struct comparison *comparison,
			bool leaves_files_out)
{
	const struct repetition *repetition = comparison->run->setup->repetition;
	g_autoptr(GString) text = g_string_new(NULL);

	document_gap(document);
	if (!repetition) {
		section_identity(document, comparison);
		return;
	}
	g_string_printf(text,
			"To repeat it with patchbench %s:", comparison->run->setup->version ?: "");
	FOR_EACH(char, term, repetition->terms)
		list_append(text, " ", term);
	FOR_EACH(Strings, file, repetition->files)
		if (file->len && leaves_files_out)
			g_string_append_printf(text, " Ask the author for %s.",
					       strings_vector(file)[0]);
	document_say(document, "%s", text->str);
	if (repetition->base)
		document_say(document, "base-commit: %s", repetition->base);
	FOR_EACH(Strings, file, repetition->files)
		if (file->len && !leaves_files_out)
			document_file(document, strings_vector(file)[0], strings_vector(file) + 1);
	document_command(document, strings_vector(repetition->command));
}

void section_hardware(Document *document, const struct comparison *comparison)
{
	const struct setup *setup = comparison->run->setup;
	g_autoptr(Strings) words = NULL;

	FOR_EACH(char, name, comparison->cells) {
		const struct cell_facts *cell = setup_find_cell(setup, name);

		if (!cell || !cell->on_hardware->len || !setup->searched || !setup->request ||
		    !comparison_change_in(comparison, name))
			continue;
		words = strings_of(ARGV("patchbench", "run", "--machine", "./mybox.ini",
					"--experiment", "micro"));
		FOR_EACH(char, flag, cell->on_hardware)
			strings_add_all(words, ARGV("--set", flag));
		strings_add(words, "%s", comparison->variants->len == 1 ? "this.patch" : "VARIANT");
		document_say(document, "To measure what changed most on hardware:");
		document_command(document, strings_vector(words));
		return;
	}
}
