// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/sections.h"
#include "report/layout/setup_text.h"

#define MOST_HEADING_LENGTH 14
#define MOST_WARNINGS 12

/* The length of the words, each with its hyphen, that all the variants' names start with. */
static size_t shared_prefix(const Strings *variants)
{
	const char *first = variants->pdata[0];
	size_t length = strlen(first);

	FOR_EACH(char, name, variants)
		while (length && (first[length - 1] != '-' || strncmp(name, first, length) != 0 ||
				  !name[length]))
			length--;
	return length;
}

char *variant_heading(const struct comparison *comparison, const char *variant)
{
	const char *rest;
	guint index = 0;

	if (streq(variant, comparison->run->baseline))
		return g_strdup("baseline");
	if (comparison->variants->len == 1)
		return g_strdup(comparison->run->setup->measures_noise ? "again" : "patched");
	rest = variant + shared_prefix(comparison->variants);
	if (strlen(rest) <= MOST_HEADING_LENGTH && g_str_is_ascii(rest) &&
	    !matches("baseline|variant \\d+", rest))
		return g_strdup(rest);
	g_ptr_array_find_with_equal_func(comparison->variants, variant, g_str_equal, &index);
	return g_strdup_printf("variant %u", index + 1);
}

/* Of "Debian clang version 19.1.7 (3)", or of "gcc (GCC) 14.2.1 20240912 (Red Hat 14.2.1-3)". */
char *short_compiler(const char *version_line)
{
	g_autofree char *clang = first_match("clang version (\\S+)", version_line);
	g_autofree char *gcc = first_match("\\) (\\d+\\.\\S+)", version_line);

	if (clang)
		return g_strconcat("clang ", clang, NULL);
	return gcc ? g_strconcat("gcc ", gcc, NULL) : g_strdup(version_line);
}

static void add_distinct(Strings *texts, const char *text)
{
	if (text)
		strings_add_once(texts, text);
}

static void say_software(Document *document, const struct setup *setup)
{
	const struct variant_facts *first = setup->variants->len ? setup->variants->pdata[0] : NULL;
	const char *qemu = setup->environment ? setup->environment->qemu : NULL;
	g_autoptr(Strings) releases = strings_new();
	g_autoptr(Strings) commits = strings_new();
	g_autofree char *release = NULL;
	g_autofree char *commit = NULL;
	g_autofree char *compiler = NULL;

	if (!first || !first->kernel)
		return;
	FOR_EACH(struct variant_facts, variant, setup->variants) {
		if (!variant->kernel)
			continue;
		add_distinct(releases, variant->kernel->release);
		add_distinct(commits, kernel_facts_commit(variant->kernel));
	}
	release = strings_join(releases, " and ");
	/* checkpatch would take "commit" and a hash for a citation. */
	commit = strings_join(commits, " and git:");
	compiler = short_compiler(first->kernel->compiler);
	if (!compiler)
		document_say(document, "Linux %s, as the machine ran it", release);
	else
		document_say(document, "Linux %s%s%s, %s, %s%s%s", release,
			     *commit ? " at git:" : "", commit, first->kernel->config ?: "",
			     compiler, qemu ? ", QEMU " : "", qemu ?: "");
}

static bool all_cells_have(const CellFactsList *cells, const char *option)
{
	FOR_EACH(struct cell_facts, cell, cells)
		if (!strings_have(cell->options, option))
			return false;
	return true;
}

char *describe_job(const struct setup *setup, const CellFactsList *cells)
{
	const char *version = setup->environment ? setup->environment->workload_version : NULL;
	GString *text = g_string_new(version ?: "fio");
	const struct cell_facts *first = cells->pdata[0];

	FOR_EACH(char, option, first->options) {
		g_autofree char *brief = first_match("^(?|(?:ioengine|rw)=(.*)|(hipri|direct)=1)$",
						     option);

		if (all_cells_have(cells, option) && !g_str_has_prefix(option, "time_based="))
			list_append(text, " ", brief ?: option);
	}
	return g_string_free(text, FALSE);
}

static void say_job(Document *document, const struct setup *setup)
{
	g_autofree char *job = setup->cells->len ? describe_job(setup, setup->cells) : NULL;

	if (job)
		document_say(document, "%s", job);
}

static void say_list(Document *document, const char *lead, const Strings *texts)
{
	g_autofree char *list = strings_join(texts, " ");

	if (*list)
		document_say(document, "%s %s", lead, list);
}

static void say_variants(Document *document, const struct setup *setup)
{
	FOR_EACH(struct variant_facts, variant, setup->variants) {
		g_autofree char *lead = g_strdup_printf("%s has", variant->name);

		say_list(document, lead, variant->settings);
		if (matches("host|target", variant->applies_to) &&
		    variant != setup->variants->pdata[0])
			document_say(document, "%s changes only the %s", variant->name,
				     variant->applies_to);
		if (variant->same_code)
			document_say(document,
				     "Warning: with this config, %s builds to the same code as %s",
				     variant->name,
				     ((struct variant_facts *)setup->variants->pdata[0])->name);
	}
}

static void append_fact(GString *text, const char *lead, const char *fact)
{
	if (fact)
		g_string_append_printf(text, ", %s%s", lead, fact);
}

static const char *describe_booting(const char *boot)
{
	if (streq(boot, "none"))
		return "not rebooted";
	if (streq(boot, "modules"))
		return "modules reloaded";
	if (streq(boot, "kexec"))
		return "booted by kexec";
	return "one-shot boots";
}

void say_box(Document *document, const struct environment *box, bool is_target)
{
	g_autoptr(GString) text = g_string_new(is_target ? "The target is a second box. " : "");

	g_string_append_printf(text, "%s machine with %d CPU%s",
			       box->is_virtual ? "Virtual" : "Physical", box->cpus,
			       plural(box->cpus));
	append_fact(text, "", box->arch);
	append_fact(text, "drive ", box->drive);
	append_fact(text, "NIC ", box->nic);
	if (!is_target)
		append_fact(text, "perf ", box->perf);
	document_say(document, "%s; %s", text->str, describe_booting(box->boot));
}

static bool varies_cpus(const struct setup *setup)
{
	FOR_EACH(struct cell_facts, cell, setup->cells)
		if (cell->cpus)
			return true;
	return false;
}

void say_guest(Document *document, const struct environment *guest, const struct run *run)
{
	g_autoptr(GString) text = g_string_new(guest->emulated ? "QEMU" : "QEMU/KVM");

	g_string_append_printf(text, " guest with %d %sCPU%s", guest->cpus,
			       guest->emulated ? "emulated " : "", plural(guest->cpus));
	if (guest->drive)
		g_string_append_printf(text, ", and the drive %s by VFIO", guest->drive);
	if (varies_cpus(run->setup))
		g_string_append(text, ", or as machine.cpus says");
	if (guest->emulated && !run_is_counted(run))
		g_string_append(text, ": it shows mechanism, not speed");
	document_say(document, "%s", text->str);
}

static void say_machine(Document *document, const struct run *run,
			const struct environment *machine, bool is_brief)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (!machine)
		return;
	if (machine->boot)
		say_box(document, machine, false);
	else
		say_guest(document, machine, run);
	if (is_brief) {
		if (machine->mitigations)
			document_say(document, "Mitigations %s", machine->mitigations);
		return;
	}
	g_string_printf(text, "%s%s, %d node%s", machine->emulated ? "Emulated CPU model " : "",
			machine->cpu ?: "unknown CPU", machine->nodes, plural(machine->nodes));
	if (machine->memoryless)
		g_string_append_printf(text, " (no memory on %s)", machine->memoryless);
	if (machine->governor && machine->mitigations)
		g_string_append_printf(text, ", governor %s, mitigations %s", machine->governor,
				       machine->mitigations);
	document_say(document, "%s", text->str);
	if (machine->target)
		say_box(document, machine->target, true);
}

static void say_machines(Document *document, const struct run *run, bool is_brief)
{
	const struct setup *setup = run->setup;

	if (setup->shards && !setup->merged && setup->parts->len) {
		const struct run_part *own = setup->parts->pdata[0];

		document_say(document, "This is shard %d of %d", own->shard, setup->shards);
	}
	if (setup->parts->len < 2 || run_is_counted(run)) {
		say_machine(document, run, setup->environment, is_brief);
		return;
	}
	FOR_EACH(struct run_part, part, setup->parts) {
		document_say(document, "Machine %s:", part->machine ?: "");
		say_machine(document, run, part->environment, is_brief);
	}
}

static void say_warnings(Document *document, const Strings *warnings)
{
	for (guint i = 0; i < MIN(warnings->len, MOST_WARNINGS); i++)
		document_say(document, "Warning: %s", strings_vector(warnings)[i]);
	if (warnings->len > MOST_WARNINGS)
		document_say(document, "%u more warnings are in --format json",
			     warnings->len - MOST_WARNINGS);
}

static void say_device(Document *document, const struct setup *setup)
{
	g_autoptr(Strings) parts = strings_new();
	g_autoptr(Strings) placements = strings_new();
	g_autofree char *text = NULL;

	FOR_EACH(struct cell_facts, cell, setup->cells) {
		add_distinct(parts, cell->device);
		add_distinct(placements, cell->placement);
	}
	if (!parts->len)
		return;
	if (placements->len == 1 && setup->environment && setup->environment->cpus > 1)
		strings_add_all(parts, strings_vector(placements));
	text = strings_join(parts, "; ");
	document_say(document, "%s", text);
}

/* @machine is NULL for samples that were measured elsewhere. */
static const char *name_of_sample(const struct environment *machine)
{
	if (!machine)
		return "sample";
	return matches("none|modules", machine->boot) ? "round" : "boot";
}

static const char *describe_pairing(bool paired, bool unpaired, bool measured_in_turn)
{
	if (paired && unpaired)
		return "partly paired";
	if (!measured_in_turn)
		return paired ? "paired" : "unpaired";
	return paired ? "interleaved" : "not interleaved, so drift can pass for a change";
}

static bool has_reused(const struct setup *setup)
{
	FOR_EACH(struct variant_facts, variant, setup->variants)
		if (variant->reused_rounds)
			return true;
	return false;
}

static void say_reuse(Document *document, const struct setup *setup)
{
	FOR_EACH(struct variant_facts, variant, setup->variants) {
		g_autofree char *runs = strings_join(variant->reused_from, " and ");
		guint cells = variant->reused_cells->len;
		g_autofree char *share = cells && cells < setup->cells->len ?
						 g_strdup_printf(" in %u of %u cells", cells,
								 setup->cells->len) :
						 NULL;

		if (variant->reused_rounds)
			document_say(document,
				     "%d round%s of %s reused%s from run %s, which had the same "
				     "kernel, cells and tools",
				     variant->reused_rounds, plural(variant->reused_rounds),
				     variant->name, share ?: "", runs);
	}
}

void say_method(Document *document, const struct comparison *comparison)
{
	const struct environment *machine = comparison->run->setup->environment;
	const char *unit = name_of_sample(machine);
	bool paired = false, unpaired = false;
	int least = G_MAXINT, most = 0;
	g_autofree char *count = NULL;

	FOR_EACH(struct row, row, comparison->rows) {
		if (row->estimate.method == METHOD_NONE)
			continue;
		least = MIN(least, MIN(row->estimate.n, row->estimate.baseline_n));
		most = MAX(most, MAX(row->estimate.n, row->estimate.baseline_n));
		paired |= row->estimate.method == METHOD_PAIRED;
		unpaired |= row->estimate.method == METHOD_WELCH;
	}
	if (!most)
		return;
	count = least == most ? g_strdup_printf("%d", most) :
				g_strdup_printf("%d to %d", least, most);
	if (!paired && !unpaired)
		document_say(document, "%s %s%s a side: too few for an interval or a verdict",
			     count, unit, plural(most));
	else
		document_say(document, "%s %ss a side, %s; +- is the 95%% interval", count, unit,
			     describe_pairing(paired, unpaired,
					      machine && !has_reused(comparison->run->setup)));
}

void say_names(Document *document, const struct comparison *comparison)
{
	g_autoptr(GString) text = g_string_new(NULL);

	FOR_EACH(char, variant, comparison->run->variants) {
		g_autofree char *heading = variant_heading(comparison, variant);
		g_autofree char *part = g_strdup_printf("%s is %s", heading, variant);

		if (!streq(heading, variant) && !streq(heading, "again"))
			list_append(text, ", ", part);
	}
	if (text->len)
		document_say(document, "%s", text->str);
}

static bool has_times_on_several_cpus(const struct comparison *comparison)
{
	FOR_EACH(struct row, row, comparison->rows)
		if (streq(row->metric, "iops") && cell_kind_lacks(row->kind, row->metric) &&
		    row->values->len)
			return true;
	return false;
}

static void say_clock(Document *document, const struct comparison *comparison)
{
	const struct setup *setup = comparison->run->setup;
	int usual_cpus = setup->environment ? setup->environment->cpus : 1;
	bool has_one = !setup->cells->len, has_several = false;

	FOR_EACH(struct cell_facts, cell, setup->cells) {
		has_one |= (cell->cpus ?: usual_cpus) <= 1;
		has_several |= (cell->cpus ?: usual_cpus) > 1;
	}
	if (has_one)
		document_say(document, "Times are counted, 1 ns for each instruction: they cover "
				       "the single-CPU path, and are no hardware figures");
	if (has_several)
		document_say(document, "Several CPUs take turns on the counted clock: %s",
			     has_times_on_several_cpus(comparison) ?
				     "their work adds up in the times" :
				     "they give counts, and no times");
}

void say_state(Document *document, const struct run *run)
{
	const char *stopped = run->setup->stopped;

	if (!streq(run->state, RUN_FINISHED))
		document_say(document, "This run is %s%s%s", run->state, stopped ? ": " : "",
			     stopped ?: "");
}

void section_setup(Document *document, const struct comparison *comparison, bool is_whole)
{
	const struct run *run = comparison->run;
	g_autofree char *settings = strings_join(run->setup->device_settings, ", ");

	document_say(document, "%s", run->setup->title ?: "Untitled run");
	say_list(document, "Changed for this run:", run->setup->overrides);
	if (is_whole)
		say_software(document, run->setup);
	say_machines(document, run, !is_whole);
	if (is_whole) {
		say_device(document, run->setup);
		if (*settings)
			document_say(document, "Settings: %s", settings);
		say_job(document, run->setup);
	}
	if (run->setup->profiled)
		document_say(document, "perf record ran, and slowed both sides");
	if (run_is_counted(run))
		say_clock(document, comparison);
	say_method(document, comparison);
	say_reuse(document, run->setup);
	if (is_whole)
		say_names(document, comparison);
	say_variants(document, run->setup);
	say_warnings(document, run->setup->warnings);
	say_state(document, run);
}
