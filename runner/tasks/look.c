// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/tasks/look.h"

#include "lib/file.h"
#include "model/paths.h"
#include "runner/machine/machine.h"
#include "runner/plan/needs.h"
#include "runner/session/kinds.h"

#define USUAL_MACHINE_FILE "configs/machines/qemu.ini"

static void examine_kind(struct machine *machine, const char *name, const struct needs *needs,
			 Findings *findings)
{
	g_autoptr(NeedsList) one = g_ptr_array_new();
	g_autofree char *lacking = NULL;

	g_ptr_array_add(one, (void *)needs);
	lacking = needs_lacking(one, machine->ops->has_program, machine);
	if (lacking)
		findings_add(findings, FINDING_NOTE, "experiments with %s take %s", name, lacking);
}

/* The default workload's programs are among the machine's own findings. */
static void examine_kinds(struct machine *machine, Findings *findings)
{
	FOR_EACH_KIND(device_kind, kind, all_kinds.devices)
		examine_kind(machine, kind->name, &kind->needs, findings);
	FOR_EACH_KIND(layer_kind, kind, all_kinds.layers)
		examine_kind(machine, kind->name, &kind->needs, findings);
	FOR_EACH_KIND(workload_kind, kind, all_kinds.workloads + 1)
		examine_kind(machine, kind->name, &kind->needs, findings);
}

/* @findings may be NULL. */
static struct machine_spec *survey(const char *name, Findings *findings, struct progress *progress,
				   GError **error)
{
	g_autoptr(MachineSpec) spec = machine_spec_load(&all_kinds, name, NULL, error);
	g_autoptr(Machine) machine = NULL;

	if (!spec)
		return NULL;
	machine = machine_open(spec, true, progress, error);
	if (!machine)
		return NULL;
	machine_spec_take_survey(spec, &machine->survey);
	if (!findings)
		return g_steal_pointer(&spec);
	FOR_EACH_SIDE(side, machine)
		side->ops->examine(side, findings);
	examine_kinds(machine, findings);
	return g_steal_pointer(&spec);
}

struct machine_spec *look_at_machine(const char *name, struct progress *progress, GError **error)
{
	return survey(name, NULL, progress, error);
}

Findings *examine_machine(const char *name, struct progress *progress, GError **error)
{
	g_autofree char *usual = path_join(shipped_dir(), USUAL_MACHINE_FILE);
	g_autoptr(Findings) findings = findings_new();
	g_autoptr(MachineSpec) spec = survey(name ?: usual, findings, progress, error);

	return spec ? g_steal_pointer(&findings) : NULL;
}
