// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/modes.h"

#include "lib/units.h"
#include "runner/plan/config_file.h"

#define COUNTED "counted"
#define FULL "full"
#define REAL_MACHINE "qemu"
#define COUNTED_MACHINE "counted"
#define LARGER_COUNTED_MACHINE "counted-smp"

static bool varies(const Ini *file, const char *key)
{
	FOR_EACH(struct ini_entry, entry, file)
		if (g_str_has_prefix(entry->section, "matrix") && entry->key &&
		    strstr(entry->key, key))
			return true;
	return false;
}

static bool take_machine(struct plan *plan, const char *name, GError **error)
{
	struct machine_spec *machine = machine_spec_load(plan->kinds, name, plan->overrides, error);

	if (!machine)
		return false;
	machine_spec_free(plan->machine);
	plan->machine = machine;
	plan->machine_reference = name;
	return true;
}

/* Flags that a counted guest refuses, such as its accelerator, ask for the real clock too. */
bool choose_machine(struct plan *plan, GError **error)
{
	const char *named = plan->request->machine ?:
				    ini_value(plan->settings, "experiment", "machine");
	bool has_polling_thread = ini_find(plan->settings, "fio", "sqthread_poll") ||
				  varies(plan->settings, "sqthread_poll");

	if (!take_machine(plan, named ? g_intern_string(named) : REAL_MACHINE, error))
		return false;
	if (named || !plan->machine->is_emulated || ini_find(plan->overrides, "machine", "clock") ||
	    ini_find(plan->overrides, "machine", "accel") ||
	    !take_machine(plan, has_polling_thread ? LARGER_COUNTED_MACHINE : COUNTED_MACHINE,
			  NULL))
		return true;
	plan->is_counted_by_default = true;
	strings_add(plan->notes, "there is no KVM, so the guest is counted; --machine " REAL_MACHINE
				 " emulates the real clock");
	return true;
}

bool choose_larger_machine(struct plan *plan)
{
	if (!plan->is_counted_by_default || plan->machine->cpus > 1 ||
	    !take_machine(plan, LARGER_COUNTED_MACHINE, NULL))
		return false;
	text_set(&plan->machine_label, plan->machine->name);
	return true;
}

static bool check_lines(const Ini *file, GError **error)
{
	FOR_EACH(struct ini_entry, entry, file)
		if ((ini_in(entry, COUNTED) || ini_in(entry, FULL)) && !strchr(entry->key, '.'))
			return fail_input(error, "%s: expected SECTION.KEY, such as fio.runtime",
					  entry->origin);
	return true;
}

static void set_line(Ini *ini, const char *name, const struct ini_entry *line)
{
	g_auto(GStrv) parts = config_split_key(name);

	if (parts[1])
		config_set(ini, parts[0], parts[1], line->raw, line->origin);
}

/* The keys that [counted] sets. The guest's own flags beat an axis of its CPUs. */
static Ini *counted_keys(const struct plan *plan, bool wants_full)
{
	Ini *keys = ini_new();

	INI_FOR_EACH(line, plan->file, COUNTED) {
		g_autofree char *of_machine = first_match("\\Amatrix\\.machine\\.(.*)", line->key);

		if (!g_str_has_prefix(line->key, FULL ".") &&
		    !(of_machine && ini_find(plan->overrides, "machine", of_machine)))
			set_line(keys, line->key, line);
	}
	INI_FOR_EACH(line, plan->file, COUNTED)
		if (wants_full && g_str_has_prefix(line->key, FULL "."))
			set_line(keys, line->key + strlen(FULL "."), line);
	return keys;
}

/* A counted second takes this host many, and shows no more than a tenth of it does. */
static void shorten(struct plan *plan, const char *key, const char *most, bool is_long_unless_set)
{
	const struct ini_entry *own = ini_find(plan->file, "fio", key);
	g_autofree char *name = g_strconcat("fio.", key, NULL);
	gint64 length, limit;

	parse_duration(most, &limit);
	if (ini_find(plan->file, COUNTED, name) || ini_find(plan->overrides, "fio", key) ||
	    varies(plan->file, key) ||
	    (own ? !parse_duration(own->value, &length) || length <= limit : !is_long_unless_set))
		return;
	strings_add(plan->notes, "%s is %s, since the clock is counted; --set %s sets it", key,
		    most, name);
	strings_add(plan->implied_flags, "%s=%s", name, most);
	ini_set(plan->overrides, "fio", key, most, "the counted clock");
}

static bool wants_full_length(const struct plan *plan)
{
	const char *choice = ini_value(plan->overrides, "experiment", FULL) ?:
				     ini_value(plan->file, "experiment", FULL);
	bool wanted = false;

	return choice && parse_boolean(choice, &wanted) && wanted;
}

bool apply_modes(struct plan *plan, GError **error)
{
	g_autoptr(Ini) longer = ini_new();
	bool wants_full = wants_full_length(plan);

	if (!check_lines(plan->file, error))
		return false;
	INI_FOR_EACH(line, plan->file, FULL)
		set_line(longer, line->key, line);
	if (wants_full && !longer->len)
		return fail_input(
			error,
			"the experiment has no [full] section; give --set fio.runtime=60s instead");
	if (wants_full)
		ini_overlay(plan->file, longer, NULL);
	if (plan->is_counted_by_default && plan->workload->count_workers && !wants_full) {
		shorten(plan, "runtime", "100ms", true);
		shorten(plan, "ramp_time", "10ms",
			plan->pasted->len || ini_find(plan->settings, "fio", JOB_FILE_KEY));
	}
	if (plan->machine->counts_instructions) {
		plan->counted_keys = counted_keys(plan, wants_full);
		plan->uncounted_file = ini_new();
		ini_overlay(plan->uncounted_file, plan->file, NULL);
		ini_overlay(plan->file, plan->counted_keys, NULL);
	}
	return true;
}

Ini *experiment_for_any_machine(const struct plan *plan)
{
	Ini *file = ini_new();

	FOR_EACH(struct ini_entry, entry, plan->file) {
		const struct ini_entry *kept = entry;

		if (plan->counted_keys && ini_find(plan->counted_keys, entry->section, entry->key))
			kept = ini_find(plan->uncounted_file, entry->section, entry->key);
		if (kept)
			ini_set(file, kept->section, kept->key, kept->raw, kept->origin);
	}
	return file;
}
