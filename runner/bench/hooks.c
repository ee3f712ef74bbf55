// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/hooks.h"

#include "runner/device/layer/stack.h"

static bool precondition(struct rig *rig, const struct cell *cell, struct measurement *measurement,
			 GError **error)
{
	const struct hooks *hooks = &rig->plan->hooks;
	const struct job *job = hooks->precondition;
	g_autoptr(Strings) paths = NULL;
	g_autoptr(Strings) argv = NULL;
	g_autofree char *output = NULL;

	if (!hooks_precondition_cell(hooks, cell) ||
	    (rig->is_preconditioned && !streq(hooks->precondition_each, "cell")))
		return true;
	paths = device_paths_to_open(rig->device, error);
	if (!paths)
		return false;
	argv = job->kind->command(job, &(struct placement){ 0 }, strings_vector(paths),
				  measurement->round);
	output = agent_run(rig->host.boot->agent, strings_vector(argv),
			   (int)(hooks->precondition_timeout / G_TIME_SPAN_SECOND), error);
	if (!output)
		return fail_within(error, "preconditioning: ");
	json_set_text(measurement->evidence, "precondition.json", output);
	rig->is_preconditioned = true;
	return true;
}

static bool run_hook(const struct rig *rig, const struct ini_entry *hook,
		     struct measurement *measurement, GError **error)
{
	g_autofree char *round = g_strdup_printf("%d", measurement->round);

	g_autoptr(Strings) argv = NULL;
	g_autoptr(json_t) reply = NULL;
	g_autoptr(GError) failure = NULL;

	if (!hook)
		return true;
	argv = stack_expand_command(rig->device, ini_words(hook),
				    ARGV("variant", measurement->variant, "cell", measurement->cell,
					 "round", round),
				    error);
	if (!argv)
		return fail_within(error, "%s: ", hook->origin);
	reply = agent_try(rig->host.boot->agent, strings_vector(argv),
			  (int)(rig->plan->hooks.timeout / G_TIME_SPAN_SECOND), error);
	if (!reply)
		return false;
	measurement_keep(measurement, hook->key, "output", json_get_text(reply, "output"));
	if (agent_check_status(reply, strings_vector(argv), &failure))
		return true;
	measurement_keep(measurement, hook->key, "failure", failure->message);
	if (!g_str_has_prefix(hook->key, USER_METRIC_PREFIX))
		measurement_invalidate(measurement, "the %s hook failed: %s", hook->key,
				       failure->message);
	return true;
}

bool hooks_before(struct rig *rig, const struct cell *cell, struct measurement *measurement,
		  GError **error)
{
	return precondition(rig, cell, measurement, error) &&
	       run_hook(rig, rig->plan->hooks.before, measurement, error);
}

bool hooks_read_metrics(struct rig *rig, struct measurement *measurement, GError **error)
{
	FOR_EACH(struct ini_entry, hook, rig->plan->hooks.metrics)
		if (!run_hook(rig, hook, measurement, error))
			return false;
	return true;
}

bool hooks_after(struct rig *rig, struct measurement *measurement, GError **error)
{
	return run_hook(rig, rig->plan->hooks.after, measurement, error);
}
