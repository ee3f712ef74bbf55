// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/facts/repetition.h"

#include "lib/file.h"
#include "lib/process.h"
#include "model/setup_json.h"
#include "runner/facts/public_text.h"
#include "runner/plan/config_file.h"
#include "runner/plan/modes.h"
#include "runner/plan/robot_job.h"

#define MOST_IDS 4
/* About eight lines of a mail. */
#define MOST_FILE_BYTES 450

static void add_file(struct repetition *repetition, const char *name, const char *text,
		     char *(*make_public)(const char *line))
{
	g_autoptr(Strings) file = strings_of(ARGV(name));
	g_auto(GStrv) lines = split_lines(text);
	size_t bytes = 0;

	for (char **line = lines; *line; line++) {
		g_autofree char *key = first_match("\\A([^=\\s]+) += ", g_strstrip(*line));
		g_autofree char *tight = key ? g_strconcat(key, "=", strstr(*line, "= ") + 2,
							   NULL) :
					       g_strdup(*line);
		char *public = matches("([;#].*)?", tight) ? NULL : make_public(tight);

		if (public)
			strings_take(file, public);
		bytes += public ? strlen(public) + 1 : 0;
	}
	if (bytes > MOST_FILE_BYTES)
		strings_add(repetition->terms, "Ask the author for %s.", name);
	else
		g_ptr_array_add(repetition->files, g_steal_pointer(&file));
}

static void add_ini(struct repetition *repetition, const char *name, const Ini *ini)
{
	g_autofree char *text = ini_to_text(ini);

	add_file(repetition, name, text, public_text);
}

/* How a reader names it if patchbench has it; else NULL. */
static char *name_if_shipped(const struct variant *variant)
{
	if (streq(variant->reference, BASELINE_VARIANT) || variant->is_running)
		return g_strdup(variant->reference);
	return shipped_name("patches", variant->reference, "");
}

static bool is_shipped(const struct variant *variant)
{
	g_autofree char *name = name_if_shipped(variant);

	return name;
}

static char *list_ids(const Patches *patches)
{
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < MIN(patches->len, MOST_IDS); i++) {
		g_autofree char *id = patch_id(patches->pdata[i]);

		g_string_append_printf(text, " patch-id:%.12s", id ?: "none");
	}
	if (patches->len > MOST_IDS)
		g_string_append_printf(text, " and the %u that follow", patches->len - MOST_IDS);
	return g_string_free(text, FALSE);
}

/* Gives the word that stands for it in the command. */
static char *name_variant(struct repetition *repetition, const struct variant *variant,
			  const char *word)
{
	g_autoptr(Patches) patches = variant_changes(variant);
	g_autofree char *ids = list_ids(patches);
	g_autofree char *path = g_strconcat(word, "/variant.ini", NULL);
	g_autoptr(Ini) file = ini_new();

	if (is_shipped(variant))
		return name_if_shipped(variant);
	strings_add(repetition->terms, "%s is a folder with%s.", word, *ids ? ids : " no patch");
	if (variant->base && !variant->commits && !streq(variant->base, repetition->base))
		ini_set(file, "variant", "base", variant->base, word);
	if (variant->applies_to)
		ini_set(file, "variant", "applies_to", variant->applies_to, word);
	ini_overlay(file, variant->settings, NULL);
	if (file->len)
		add_ini(repetition, path, file);
	return g_strdup(word);
}

static void name_variants(struct repetition *repetition, struct request *request,
			  const struct plan *plan)
{
	const Variants *variants = plan->variants;
	const struct variant *baseline = variants->pdata[0];
	guint first = plan->has_steps || variants->len == 1 ? variants->len - 1 : 1;

	strings_clear(request->variants);
	g_clear_pointer(&request->baseline, g_free);
	for (guint i = first; i < variants->len; i++) {
		g_autofree char *word = variants->len > first + 1 ?
						g_strdup_printf("PATCHES%u", i) :
						g_strdup("PATCHES");

		strings_take(request->variants, name_variant(repetition, variants->pdata[i], word));
	}
	if (variants->len > 1 && (baseline->patches->len || baseline->settings->len) &&
	    !streq(baseline->reference, BASELINE_VARIANT))
		request->baseline = name_variant(repetition, baseline, "BASELINE");
	else if (plan->request->baseline)
		request->baseline = g_strdup(BASELINE_VARIANT);
}

static void name_kernel(struct repetition *repetition, struct request *request,
			const struct builder *builder)
{
	g_autofree char *cc = request->cc ? g_path_get_basename(request->cc) : NULL;

	text_set(&request->cc, cc);
	g_clear_pointer(&request->kernel, g_free);
	if (!builder)
		return;
	repetition->base =
		g_strdup(builder_source(builder, builder->plan->variants->pdata[0])->commit);
	request->kernel = repetition->base ? g_strdup_printf("TREE@%.12s", repetition->base) :
					     g_strdup("SOURCE");
	if (repetition->base)
		strings_add(repetition->terms, "TREE is a git tree.");
	else
		strings_add(repetition->terms, "SOURCE is the tarball sha256:%.12s.",
			    builder->source->identity);
	if (!request->config)
		return;
	text_set(&request->config, "CONFIG");
	strings_add(repetition->terms, "Ask the author for CONFIG.");
}

static void name_machine(struct repetition *repetition, struct request *request,
			 const struct plan *plan)
{
	const struct machine_spec *machine = plan->machine;
	g_autofree char *named = shipped_name("configs/machines", plan->machine_reference, ".ini");

	if (named && machine->is_guest && !machine->pci) {
		text_set(&request->machine,
			 request->machine || !streq(named, plan->default_machine) ? named : NULL);
		return;
	}
	text_set(&request->machine, "./machine.ini");
	if (machine->is_guest && !machine->pci)
		add_ini(repetition, "machine.ini", machine->ini);
	else
		strings_add(repetition->terms, "machine.ini describes a machine of yours.");
}

static void write_experiment(struct repetition *repetition, const struct plan *plan)
{
	g_autoptr(Ini) file = experiment_for_any_machine(plan);
	const char *section = plan->workload->section;
	g_autofree char *machine = shipped_name("configs/machines", plan->default_machine, ".ini");

	ini_remove(file, "experiment", "title");
	ini_remove(file, "experiment", "layout");
	if (!machine)
		ini_remove(file, "experiment", "machine");
	if (ini_find(file, section, JOB_FILE_KEY))
		ini_set(file, section, JOB_FILE_KEY, "job.fio", "the mail");
	add_ini(repetition, "test.ini", file);
}

static bool has_only_shipped_variants(const struct plan *plan)
{
	for (guint i = 1; i < plan->variants->len; i++)
		if (!is_shipped(plan->variants->pdata[i]))
			return false;
	return true;
}

static void name_experiment(struct repetition *repetition, struct request *request,
			    const struct plan *plan)
{
	const char *named = plan->experiment_reference;
	g_autofree char *shipped = shipped_name("configs/experiments", named, ".ini");
	g_autofree char *outside = first_match("(^\\s*include\\s|\\$\\{)", plan->job_text);

	if (outside && !plan->pasted->len)
		strings_add(repetition->terms, "Ask the author for job.fio.");
	else if (plan->job_text && !plan->pasted->len)
		add_file(repetition, "job.fio", plan->job_text, public_job_option);
	if (!request->experiment &&
	    (streq(named, AUTO_EXPERIMENT) || has_only_shipped_variants(plan)))
		return;
	if (streq(named, AUTO_EXPERIMENT) || shipped) {
		text_set(&request->experiment, shipped ?: named);
	} else if (is_robot_job(named)) {
		text_set(&request->experiment, "./job.yaml");
		strings_add(repetition->terms, "job.yaml is that of the robot's report.");
	} else {
		text_set(&request->experiment, "./test.ini");
		write_experiment(repetition, plan);
	}
}

static char *public_override(const char *override)
{
	g_autofree char *job = first_match("\\A(\\w+\\." JOB_FILE_KEY "=)", override);

	return job ? g_strconcat(job, "job.fio", NULL) : public_text(override);
}

static void make_all_public(Strings *texts, char *(*make_public)(const char *text))
{
	g_autoptr(Strings) public = strings_new();

	FOR_EACH(char, text, texts)
		strings_take(public, make_public(text));
	strings_set(texts, strings_vector(public));
}

static bool has_private_path(const Strings *words)
{
	FOR_EACH(char, word, words)
		if (matches("(.*\\W)?" PRIVATE_PATH "(\\W.*)?", word))
			return true;
	return false;
}

struct repetition *repetition_of(const struct machine *machine)
{
	struct repetition *repetition = record_new(&repetition_type);
	g_autoptr(Request) request = record_copy(machine->plan->request);
	g_autoptr(Strings) command = NULL;
	bool needs_files;

	name_kernel(repetition, request, machine->builder);
	name_variants(repetition, request, machine->plan);
	name_machine(repetition, request, machine->plan);
	name_experiment(repetition, request, machine->plan);
	make_all_public(request->overrides, public_override);
	make_all_public(request->fio, public_pasted_line);
	make_all_public(request->modprobe, public_pasted_line);
	command = request_as_command(request);
	strings_set(repetition->command, strings_vector(command));
	needs_files = has_private_path(command);
	FOR_EACH(Strings, file, repetition->files)
		needs_files |= has_private_path(file);
	if (needs_files)
		strings_add(repetition->terms, "Ask the author for each " PRIVATE_PATH ".");
	return repetition;
}
