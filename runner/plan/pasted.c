// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/pasted.h"

#include "lib/cpuset.h"
#include "lib/units.h"
#include "runner/intake/series.h"
#include "runner/posted/modprobe.h"
#include "runner/posted/words.h"
#include "lib/process.h"

#include <string.h>

#define MOST_NAME_LENGTH 24

static void offer_workload_of_mail(struct plan *plan)
{
	const struct variant *last = plan->variants->pdata[plan->variants->len - 1];
	g_autofree char *command = posted_workload_in(last->cover ?: "");
	g_autofree char *quoted = NULL;

	FOR_EACH(struct patch, patch, last->patches) {
		g_autofree char *message = g_strndup(patch->text, patch_diff(patch) - patch->text);

		if (!command && !variant_has_patch(plan->variants->pdata[0], patch))
			command = posted_workload_in(message);
	}
	if (!command)
		return;
	quoted = g_shell_quote(command);
	strings_add(plan->notes,
		    "the patch's mail has a workload; to measure that, add " PASTED_FLAG " %s",
		    quoted);
}

bool pasted_read(struct plan *plan, GError **error)
{
	plan->pasted = posted_lines_read(plan->request->fio, plan->notes, error);
	if (!plan->pasted)
		return false;
	plan->of_modprobe = modprobe_read(plan->request->modprobe, plan->notes, error);
	if (!plan->of_modprobe)
		return false;
	for (guint i = plan->of_modprobe->len; i--;) {
		const struct ini_entry *key = plan->of_modprobe->pdata[i];

		if (ini_find(plan->overrides, key->section, key->key))
			g_ptr_array_remove_index(plan->of_modprobe, i);
	}
	ini_overlay(plan->overrides, plan->of_modprobe, NULL);
	if (!plan->pasted->len && !plan->request->experiment)
		offer_workload_of_mail(plan);
	return true;
}

static gint64 number_in(const Ini *ini, const char *section, const char *key)
{
	gint64 number;

	return parse_size(ini_value(ini, section, key) ?: "", &number) ? number : 0;
}

void pasted_choose_kinds(struct plan *plan)
{
	bool takes_two_cpus = number_in(plan->overrides, "device", "io_queues") > 1;

	if (!plan->pasted->len)
		return;
	if (((struct posted_line *)plan->pasted->pdata[0])->is_of_t_io_uring)
		ini_set(plan->file, "workload", "type", "t-io_uring", PASTED_FLAG);
	if (!streq(plan->experiment_reference, AUTO_EXPERIMENT))
		return;
	FOR_EACH(struct posted_line, line, plan->pasted)
		takes_two_cpus |= posted_line_has(line, "sqthread_poll", "[^0].*");
	if (takes_two_cpus && !plan->request->machine) {
		ini_set(plan->file, "experiment", "machine", "counted-smp", PASTED_FLAG);
		ini_set(plan->file, "experiment", "metrics",
			"kernel_insns_per_io locked_ops_per_io line_moves_per_io", PASTED_FLAG);
	}
	ini_set(plan->file, "experiment", "title", "The pasted workload", PASTED_FLAG);
	ini_set(plan->file, "fio", "runtime", "100ms", PASTED_FLAG);
}

/* False if it is within @most already. */
static bool lower(struct plan *plan, Ini *ini, const char *section, const char *key, gint64 most)
{
	const struct ini_entry *entry = ini_find(ini, section, key);
	g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, most);
	g_autofree char *note = NULL;

	if (number_in(ini, section, key) <= most)
		return false;
	note = g_strdup_printf("%s: %s=%s is lowered to %s, to fit the guest", entry->origin, key,
			       entry->value, text);
	strings_add_once(plan->notes, note);
	ini_set(ini, section, key, text, entry->origin);
	return true;
}

static void fit_device(struct plan *plan)
{
	Ini *keys = plan->of_modprobe;
	const struct ini_entry *size = ini_find(keys, "device", "size");

	for (const char *const *key = ARGV("io_queues", "write_queues", "poll_queues"); *key; key++)
		lower(plan, keys, "device", *key, plan->machine->cpus);
	if (size && number_in(keys, "device", "size") > plan->machine->memory / 2) {
		strings_add(plan->notes,
			    MODPROBE_FLAG ": the size of %s is left out, to fit the guest",
			    size->value);
		ini_remove(plan->overrides, "device", "size");
		ini_remove(keys, "device", "size");
	}
	ini_overlay(plan->overrides, keys, NULL);
}

/* -1 for what is no list or mask. */
static int highest_in(const struct ini_entry *option)
{
	g_autoptr(Cpuset) set =
		cpuset_parse(option->value + strspn(option->value, "abcdefghijklmnopqrstuvwxyz:"));

	if (streq(option->key, "cpumask"))
		return g_bit_nth_msf(g_ascii_strtoull(option->value, NULL, 0), -1);
	return set ? hwloc_bitmap_last(set) : -1;
}

static void fit_placement(struct plan *plan, Ini *options)
{
	for (guint i = options->len; i--;) {
		const struct ini_entry *option = options->pdata[i];
		bool is_of_nodes = matches("numa_(cpu_nodes|mem_policy)", option->key);
		g_autofree char *note = NULL;

		if ((!is_of_nodes &&
		     !matches("cpus_allowed|cpumask|sqthread_poll_cpu", option->key)) ||
		    highest_in(option) < (is_of_nodes ? plan->machine->nodes : plan->machine->cpus))
			continue;
		note = g_strdup_printf(PASTED_FLAG
				       ": %s=%s is left out, since the guest has fewer %s",
				       option->key, option->value, is_of_nodes ? "nodes" : "CPUs");
		strings_add_once(plan->notes, note);
		g_ptr_array_remove_index(options, i);
	}
	if (!ini_find(options, "fio", "cpus_allowed"))
		ini_remove(options, "fio", "cpus_allowed_policy");
}

/* Where the scheduler puts jobs differs from boot to boot, and the counts with it. */
static void spread_over_cpus(struct plan *plan, Ini *options)
{
	g_autofree char *all = g_strdup_printf("0-%d", plan->machine->cpus - 1);

	INI_FOR_EACH(option, options, "fio")
		if (matches("cpus_allowed|cpumask|numa_cpu_nodes", option->key))
			return;
	ini_set(options, "fio", "cpus_allowed", all, PASTED_FLAG);
	ini_set(options, "fio", "cpus_allowed_policy", "split", PASTED_FLAG);
	strings_add_once(plan->notes,
			 PASTED_FLAG ": each job is pinned to a CPU, so that the counts repeat");
}

static void fit_job(struct plan *plan, struct posted_job *job, guint together)
{
	Ini *options = job->options;
	gint64 block = MAX(number_in(options, "fio", "bs"), number_in(options, "fio", "blocksize"));
	gint64 clones, depth;

	lower(plan, options, "fio", "numjobs",
	      MAX(MOST_JOBS_FOR_CPU * plan->machine->cpus / (int)together, 1));
	clones = number_in(options, "fio", "numjobs") ?: 1;
	/* Each I/O in flight has a buffer. */
	depth = MAX(plan->machine->memory / 8 / together / clones / MAX(block, 1), 1);
	if (lower(plan, options, "fio", "iodepth", depth))
		FOR_EACH(struct ini_entry, option, options)
			if (g_str_has_prefix(option->key, "iodepth_"))
				lower(plan, options, "fio", option->key, depth);
	fit_placement(plan, options);
	if (plan->machine->shares_clock && clones > 1 && together == 1 &&
	    !posted_option(job, "sqthread_poll"))
		spread_over_cpus(plan, options);
}

/* It becomes a part of a cell's name. */
static void give_plain_name(struct posted_job *job, Strings *taken)
{
	g_autofree char *slug = slug_of(job->name, MOST_NAME_LENGTH);
	const char *stem = *slug && !streq(slug, "global") ? slug : "job";

	/* fio opens a job's name where it has no file. */
	if (g_str_has_prefix(job->name, "/dev/") && !posted_option(job, "filename"))
		ini_set(job->options, "fio", "filename", g_strdelimit(job->name, "\n\r;#", '_'),
			PASTED_FLAG);
	text_set(&job->name, stem);
	for (guint number = 2; strings_have(taken, job->name); number++) {
		g_free(job->name);
		job->name = g_strdup_printf("%s-%u", stem, number);
	}
	strings_add(taken, "%s", job->name);
}

/* The names of the user's files are left out, since a pack has this text. */
static void append_job(GString *text, const struct posted_job *job, bool is_first, bool makes_files)
{
	g_autofree char *file = hash_of_text(posted_option(job, "filename") ?: "");

	g_string_append_printf(text, "[%s]\n%s", job->name, is_first ? "stonewall\n" : "");
	INI_FOR_EACH(option, job->options, "fio")
		if (!matches("filename|directory", option->key))
			g_string_append_printf(text, "%s=%s\n", option->key, option->value);
	if (posted_option(job, "filename"))
		g_string_append_printf(text, "filename=%.8s\n", file);
	if (makes_files && pasted_may_want_files(job))
		g_string_append(text, "directory=.\n");
}

void pasted_fit(struct plan *plan)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(Strings) names = strings_new();
	bool is_guest = plan->machine->is_guest;

	if (is_guest)
		fit_device(plan);
	FOR_EACH(struct posted_line, line, plan->pasted) {
		FOR_EACH(struct posted_job, job, line->jobs) {
			if (is_guest)
				fit_job(plan, job,
					posted_line_has(line, "stonewall", "1") ? 1 :
										  line->jobs->len);
			give_plain_name(job, names);
			append_job(text, job, job == line->jobs->pdata[0], !line->is_of_t_io_uring);
		}
	}
	if (text->len)
		plan->job_text = g_strdup(text->str);
}
