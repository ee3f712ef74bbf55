// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/matrices.h"

#include "lib/process.h"

/* Such a matrix is there for the tally, so other machines go without it. */
static bool counts_several_cpus(const Ini *experiment, const char *section)
{
	return g_str_has_prefix(section, FURTHER_MATRIX_PREFIX) &&
	       ini_find(experiment, section, "machine.cpus");
}

/*
 * An axis of [matrix] goes to each matrix that has it, or else to all. Those for the tally have
 * cases in place of axes, and stay as they are.
 */
static void set_axis(Ini *experiment, const Strings *matrices, const struct ini_entry *flag)
{
	g_autoptr(Strings) plain = strings_new();
	g_autoptr(Strings) having = strings_new();
	const Strings *chosen;

	FOR_EACH(char, section, matrices) {
		if (counts_several_cpus(experiment, section))
			continue;
		strings_add(plain, "%s", section);
		if (ini_find(experiment, section, flag->key))
			strings_add(having, "%s", section);
	}
	chosen = having->len ? having : plain;
	FOR_EACH(char, section, chosen)
		ini_set(experiment, section, flag->key, flag->raw, flag->origin);
}

Strings *matrices_in_force(Ini *experiment, const Ini *overrides,
			   const struct machine_spec *machine)
{
	Strings *matrices = strings_of(ARGV("matrix"));

	FOR_EACH(struct ini_entry, flag, overrides)
		if (!streq(flag->section, "matrix"))
			ini_set(experiment, flag->section, flag->key, flag->raw, flag->origin);
	FOR_EACH(struct ini_entry, entry, experiment)
		if (entry->key && g_str_has_prefix(entry->section, FURTHER_MATRIX_PREFIX) &&
		    (machine->counts_instructions ||
		     !counts_several_cpus(experiment, entry->section)))
			strings_add_once(matrices, entry->section);
	INI_FOR_EACH(flag, overrides, "matrix")
		set_axis(experiment, matrices, flag);
	return matrices;
}
