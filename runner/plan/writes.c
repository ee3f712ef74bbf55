// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/writes.h"

#include "runner/plan/stack_spec.h"

/* NULL if nothing would write to the cell's device. */
static const char *why_it_writes(const struct plan *plan, const struct cell *cell)
{
	if (cell->job.writes)
		return "the job writes";
	if (hooks_precondition_cell(&plan->hooks, cell))
		return "[precondition] writes";
	if (hooks_find_use(&plan->hooks, "device"))
		return "a hook that is given ${device} may write";
	if (plan->request->gives_shell)
		return "a shell may write";
	if (stack_first_keeping_data(&cell->device))
		return "its stack writes";
	return cell->device.exports_path ? "nvmet opens what it exports for writing" : NULL;
}

static bool check_writing(const struct plan *plan, GError **error)
{
	FOR_EACH(struct cell, cell, plan->cells) {
		const char *why = why_it_writes(plan, cell);

		if (why && cell->device.is_given && !plan->machine->disposable)
			return fail_input(error,
					  "cell %s: %s, and machine '%s' does not say \"disposable "
					  "= yes\" in [device]; add that only if all on the device "
					  "may be lost",
					  cell->name, why, plan->machine->name);
	}
	return true;
}

static bool check_mounts(const struct plan *plan, GError **error)
{
	const struct ini_entry *hook = hooks_find_use(&plan->hooks, "mount");

	FOR_EACH(struct cell, cell, plan->cells) {
		bool has_filesystem = false;

		FOR_EACH(struct layer_spec, layer, cell->device.layers)
			has_filesystem |= layer->kind->gives == OFFER_FILE;
		if (hook && !has_filesystem)
			return fail_input(error,
					  "%s: the hook has ${mount}, and the cell %s has no "
					  "filesystem; put one in stack in [device]",
					  hook->origin, cell->name);
	}
	return true;
}

bool plan_check_writes(const struct plan *plan, GError **error)
{
	return check_writing(plan, error) && check_mounts(plan, error);
}
