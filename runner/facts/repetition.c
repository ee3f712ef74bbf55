// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/facts/repetition.h"

#include "lib/file.h"
#include "lib/process.h"
#include "model/paths.h"
#include "model/setup_json.h"
#include "runner/plan/config_file.h"
#include "runner/plan/modes.h"
#include "runner/plan/robot_job.h"

#define MOST_IDS 4
/* About eight lines of a mail. */
#define MOST_FILE_BYTES 450
/* The folders of a path that does not mean the same on any Linux. */
#define PRIVATE_FOLDERS \
	"(?<![\\w}./-])(?:~|\\.\\.?)?/(?!(?:dev|sys|proc|tmp|run|etc|usr|s?bin)/)(?:[^\\s/\"']+/" \
	")+"

static char *without_private_folders(const char *text)
{
	g_autoptr(GRegex) folders = g_regex_new(PRIVATE_FOLDERS, G_REGEX_RAW, 0, NULL);

	return g_regex_replace_literal(folders, text, -1, 0, "", 0, NULL);
}

static void add_file(struct repetition *repetition, const char *name, const char *text)
{
	g_autoptr(Strings) file = strings_of(ARGV(name));
	g_auto(GStrv) lines = split_lines(text);
	size_t bytes = 0;

	for (char **line = lines; *line; line++) {
		g_autofree char *key = first_match("\\A\\s*([^=\\s]+) += ", *line);
		g_autofree char *tight = key ? g_strconcat(key, "=", strstr(*line, "= ") + 2,
							   NULL) :
					       g_strdup(g_strstrip(*line));

		if (matches("([;#].*)?", tight))
			continue;
		strings_take(file, without_private_folders(tight));
		bytes += strlen(tight) + 1;
	}
	if (bytes > MOST_FILE_BYTES)
		strings_add(repetition->terms,
			    "%s is too long for a mail; ask for this run's pack.", name);
	else
		g_ptr_array_add(repetition->files, g_steal_pointer(&file));
}

static void add_ini(struct repetition *repetition, const char *name, const Ini *ini)
{
	g_autofree char *text = ini_to_text(ini);

	add_file(repetition, name, text);
}

static bool is_shipped(const char *folder, const char *name, const char *suffix)
{
	g_autofree char *path = g_strconcat(shipped_dir(), "/", folder, "/", name, suffix, NULL);

	return name && !strchr(name, '/') && file_exists(path);
}

/* How a reader names it if patchbench has it; else NULL. */
static const char *shipped_name(const struct variant *variant)
{
	g_autofree char *folder = g_strconcat(shipped_dir(), "/patches/", NULL);
	const char *name = variant->reference;

	if (name && g_str_has_prefix(name, folder))
		name += strlen(folder);
	return streq(name, BASELINE_VARIANT) || variant->is_running ||
			       is_shipped("patches", name, "") ?
		       name :
		       NULL;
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
	g_autofree char *settings = g_strconcat(word, "/variant.ini", NULL);

	if (shipped_name(variant))
		return g_strdup(shipped_name(variant));
	if (variant->base && !variant->commits && !streq(variant->base, repetition->base) &&
	    !patches->len)
		return g_strdup_printf("git:%.12s", variant->base);
	strings_add(repetition->terms, "%s is a folder with%s.", word, *ids ? ids : " no patch");
	if (variant->settings->len)
		add_ini(repetition, settings, variant->settings);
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
		strings_add(repetition->terms, "SOURCE is this Linux, a tarball with sha256:%.12s.",
			    builder->source->identity);
	if (!request->config)
		return;
	text_set(&request->config, "CONFIG");
	strings_add(repetition->terms, "CONFIG is the author's; ask for it.");
}

static void name_machine(struct repetition *repetition, struct request *request,
			 const struct plan *plan)
{
	const struct machine_spec *machine = plan->machine;
	const char *named = plan->machine_reference;

	if (is_shipped("configs/machines", named, ".ini") && machine->is_guest && !machine->pci) {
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

	ini_remove(file, "experiment", "title");
	ini_remove(file, "experiment", "layout");
	if (!is_shipped("configs/machines", plan->default_machine, ".ini"))
		ini_remove(file, "experiment", "machine");
	if (ini_find(file, section, JOB_FILE_KEY))
		ini_set(file, section, JOB_FILE_KEY, "job.fio", "the mail");
	add_ini(repetition, "test.ini", file);
}

static void name_experiment(struct repetition *repetition, struct request *request,
			    const struct plan *plan)
{
	const char *named = plan->experiment_reference;
	const struct variant *last = plan->variants->pdata[plan->variants->len - 1];

	if (plan->job_text && !plan->pasted->len)
		add_file(repetition, "job.fio", plan->job_text);
	if (!request->experiment && (streq(named, AUTO_EXPERIMENT) || shipped_name(last)))
		return;
	if (streq(named, AUTO_EXPERIMENT) || is_shipped("configs/experiments", named, ".ini")) {
		text_set(&request->experiment, named);
	} else if (is_robot_job(named)) {
		text_set(&request->experiment, "./job.yaml");
		strings_add(repetition->terms, "job.yaml is that of the robot's report.");
	} else {
		text_set(&request->experiment, "./test.ini");
		write_experiment(repetition, plan);
	}
}

struct repetition *repetition_of(const struct machine *machine)
{
	struct repetition *repetition = record_new(&repetition_type);
	g_autoptr(Request) request = record_copy(machine->plan->request);
	g_autoptr(Strings) command = NULL;

	name_kernel(repetition, request, machine->builder);
	name_variants(repetition, request, machine->plan);
	name_machine(repetition, request, machine->plan);
	name_experiment(repetition, request, machine->plan);
	command = request_as_command(request);
	FOR_EACH(char, word, command) {
		g_autofree char *job = first_match("\\A(\\w+\\." JOB_FILE_KEY "=)", word);

		strings_take(repetition->command, job ? g_strconcat(job, "job.fio", NULL) :
							without_private_folders(word));
	}
	return repetition;
}
