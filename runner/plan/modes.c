// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/modes.h"

#include "lib/units.h"
#include "runner/plan/config_file.h"

#define COUNTED "counted"
#define FULL "full"
#define REAL_MACHINE "qemu"
#define COUNTED_MACHINE "counted"
#define LARGER_COUNTED_MACHINE "counted-smp"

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

	if (!take_machine(plan, named ? g_intern_string(named) : REAL_MACHINE, error))
		return false;
	if (named || !plan->machine->is_emulated || ini_find(plan->overrides, "machine", "clock") ||
	    ini_find(plan->overrides, "machine", "accel") ||
	    !take_machine(plan, COUNTED_MACHINE, NULL))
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

static void lay_over(Ini *file, const char *section)
{
	g_autoptr(Ini) lines = ini_new();

	INI_FOR_EACH(entry, file, section) {
		g_auto(GStrv) parts = config_split_key(entry->key);

		config_set(lines, parts[0], parts[1], entry->raw, entry->origin);
	}
	ini_overlay(file, lines, NULL);
}

/* A counted second takes this host many, and shows no more than a tenth of it does. */
static void shorten(struct plan *plan, const char *key, const char *most)
{
	const struct ini_entry *own = ini_find(plan->file, "fio", key);
	g_autofree char *name = g_strconcat("fio.", key, NULL);
	gint64 length = G_MAXINT64, limit;

	parse_duration(most, &limit);
	if (ini_find(plan->file, COUNTED, name) || ini_find(plan->overrides, "fio", key) ||
	    (own ? !parse_duration(own->value, &length) || length <= limit :
		   !streq(key, "runtime")))
		return;
	if (own)
		strings_add(plan->notes,
			    "%s: %s = %s is shortened to %s, since the clock is counted; --set %s "
			    "sets it",
			    own->origin, key, own->value, most, name);
	else
		strings_add(plan->notes,
			    "the runtime is %s, since the clock is counted; --set %s sets it", most,
			    name);
	ini_set(plan->file, COUNTED, name, most, own ? own->origin : COUNTED_MACHINE);
}

/* What it sets is not made longer again by [full], unless it says so with a full.SECTION.KEY. */
static void apply_counted(struct plan *plan)
{
	g_autoptr(Ini) lines = ini_new();

	if (plan->is_counted_by_default && plan->workload->count_workers) {
		shorten(plan, "runtime", "100ms");
		shorten(plan, "ramp_time", "10ms");
	}
	ini_overlay(lines, plan->file, COUNTED);
	FOR_EACH(struct ini_entry, line, lines)
		ini_remove(plan->file, FULL, line->key);
	lay_over(plan->file, COUNTED);
}

bool apply_modes(struct plan *plan, GError **error)
{
	const char *choice = ini_value(plan->overrides, "experiment", FULL) ?:
				     ini_value(plan->file, "experiment", FULL);
	bool has_full = ini_first(plan->file, FULL), wants_full = false;

	if (!check_lines(plan->file, error))
		return false;
	if (plan->machine->counts_instructions)
		apply_counted(plan);
	if (choice)
		parse_boolean(choice, &wants_full);
	if (wants_full && !has_full)
		return fail_input(
			error,
			"the experiment has no [full] section; give --set fio.runtime=60s instead");
	if (wants_full)
		lay_over(plan->file, FULL);
	return true;
}
