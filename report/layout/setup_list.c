// SPDX-License-Identifier: GPL-2.0-or-later
/* The set-up in a few items, for a cover letter. */
#include "report/layout/sections.h"
#include "report/analysis/lines.h"
#include "report/layout/setup_text.h"

#define MOST_DEVICES_NAMED 3

static void say_kernel(Document *document, const struct setup *setup)
{
	const struct variant_facts *first = setup->variants->len ? setup->variants->pdata[0] : NULL;
	const char *mitigations = setup->environment ? setup->environment->mitigations : NULL;
	g_autoptr(Strings) releases = strings_new();
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *compiler = NULL;

	if (!first || !first->kernel)
		return;
	FOR_EACH(struct variant_facts, variant, setup->variants)
		if (variant->kernel && variant->kernel->release)
			strings_add_once(releases, variant->kernel->release);
	FOR_EACH(char, release, releases)
		list_append(text, " and ", release);
	compiler = short_compiler(first->kernel->compiler);
	if (compiler)
		g_string_append_printf(text, ", %s, %s", compiler,
				       g_str_has_prefix(first->kernel->config ?: "",
							"guest.config") ?
					       "small config" :
					       "own config");
	if (mitigations)
		g_string_append_printf(text, ", mitigations %s", mitigations);
	document_say(document, "Linux %s", text->str);
}

static void say_counted_guest(Document *document, const struct setup *setup)
{
	int usual = setup->environment->cpus, least = setup->cells->len ? G_MAXINT : usual,
	    most = 0;
	g_autofree char *cpus = NULL;

	FOR_EACH(struct cell_facts, cell, setup->cells) {
		least = MIN(least, cell->cpus ?: usual);
		most = MAX(most, cell->cpus ?: usual);
	}
	cpus = most > least ? g_strdup_printf("%d or %d CPUs", least, most) :
			      g_strdup_printf("%d CPU%s", least, plural(least));
	document_say(document, "QEMU with %s, whose clock counts instructions; no real hardware",
		     cpus);
}

static void say_machine(Document *document, const struct run *run)
{
	const struct environment *machine = run->setup->environment;

	if (!machine)
		return;
	if (run_is_counted(run))
		say_counted_guest(document, run->setup);
	else if (machine->boot)
		say_box(document, machine, false);
	else
		say_guest(document, machine, run);
	if (!machine->emulated && machine->cpu)
		document_say(document, "%s, %d node%s, governor %s", machine->cpu, machine->nodes,
			     plural(machine->nodes), machine->governor ?: "unknown");
	if (machine->target)
		say_box(document, machine->target, true);
}

/* Many stacks are named by the disks at their bottom, since each row of the table has its own. */
static Strings *name_devices(const struct setup *setup)
{
	g_autoptr(Strings) whole = strings_new();
	g_autoptr(Strings) bottoms = strings_new();

	FOR_EACH(struct cell_facts, cell, setup->cells) {
		g_autofree char *bottom = first_match("\\A(.+?)(?: \\(| under |\\z)", cell->device);

		if (!bottom)
			continue;
		strings_add_once(whole, cell->device);
		strings_add_once(bottoms, bottom);
	}
	return whole->len > 1 ? g_steal_pointer(&bottoms) : g_steal_pointer(&whole);
}

static void say_devices(Document *document, const struct run *run)
{
	g_autoptr(Strings) devices = name_devices(run->setup);
	g_autoptr(Strings) with_lines = cells_with_lines(run);
	const char *queues = observed_throughout(run, SUBJECT_QUEUES);
	const char *scheduler = observed_throughout(run, SUBJECT_SCHEDULER);
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < MIN(devices->len, MOST_DEVICES_NAMED); i++)
		list_append(text, ", ", devices->pdata[i]);
	if (devices->len > MOST_DEVICES_NAMED)
		g_string_append_printf(text, " and %u more", devices->len - MOST_DEVICES_NAMED);
	if (queues && !run->setup->searched)
		g_string_append_printf(text, "; %s default/read/poll queues", queues);
	if (scheduler && !run->setup->searched)
		g_string_append_printf(text, "; %s",
				       streq(scheduler, "none") ? "no scheduler" : scheduler);
	if (devices->len && run->setup->searched)
		document_say(document, "%u workload%s on %s; the changed lines ran in %u",
			     run->setup->cells->len, plural(run->setup->cells->len), text->str,
			     with_lines->len);
	else if (devices->len)
		document_say(document, "%s", text->str);
}

static void say_workload(Document *document, const struct setup *setup)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *job = NULL;
	g_auto(GStrv) words = NULL;

	if (!setup->cells->len || setup->searched)
		return;
	job = describe_job(setup, setup->cells);
	words = split_words(job);
	for (char **word = words; *word; word++)
		if (!matches("(ramp_time|iodepth_batch_complete_min|cpus_allowed_policy)=.*|"
			     "iodepth_batch_submit=1",
			     *word))
			list_append(text, " ", *word);
	document_say(document, "%s", text->str);
}

static void say_troubles(Document *document, const struct run *run)
{
	g_autoptr(Strings) warnings = strings_new();
	int invalid = 0;

	/* Once it is finished, a kernel's warning is the baseline's too, or has made a measurement
	 * invalid. */
	FOR_EACH(char, warning, run->setup->warnings)
		if (!streq(run->state, RUN_FINISHED) ||
		    !strings_have(run->setup->kernel_warnings, warning))
			strings_add(warnings, "%s", warning);
	FOR_EACH(struct measurement, measurement, run->measurements)
		invalid += measurement->invalid != NULL;
	if (invalid)
		document_say(document, "%d of %u measurements are invalid", invalid,
			     run->measurements->len);
	if (warnings->len > 1)
		document_say(document, "The first of %u warnings: %.120s", warnings->len,
			     strings_vector(warnings)[0]);
	else if (warnings->len)
		document_say(document, "Warning: %.120s", strings_vector(warnings)[0]);
	say_state(document, run);
}

void section_setup_list(Document *document, const struct comparison *comparison,
			bool names_variants)
{
	const struct run *run = comparison->run;
	guint first = document->len;

	if (!run->setup->variants->len)
		document_say(document, "Samples that were measured elsewhere");
	say_kernel(document, run->setup);
	if (run->measurements->len)
		say_machine(document, run);
	say_devices(document, run);
	say_workload(document, run->setup);
	say_method(document, comparison);
	if (names_variants)
		say_names(document, comparison);
	say_troubles(document, run);
	document_make_list(document, first);
}
