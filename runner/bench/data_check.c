// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/data_check.h"

#include "lib/process.h"
#include "runner/bench/measure.h"
#include "runner/plan/stack_spec.h"

#define TIMEOUT_S 30
#define EVIDENCE "data-check"

/* The settings that choose the code between the workload and the data. */
static char *device_key(const struct cell *cell)
{
	GString *key = g_string_new(NULL);

	g_string_append_printf(key, "%s, %d CPUs\n", cell->job.kind->name, cell->machine->cpus);
	FOR_EACH(struct ini_entry, entry, cell->settings)
		if (matches("device|module|queue|" LAYER_SECTION_PREFIX ".*", entry->section))
			g_string_append_printf(key, "%s %s=%s\n", entry->section, entry->key,
					       entry->value);
	return g_string_free(key, FALSE);
}

/* Those of all cells on that device; NULL if an earlier cell is on it. */
static Jobs *jobs_if_first(const struct plan *plan, const struct cell *first)
{
	g_autofree char *key = device_key(first);
	g_autoptr(Jobs) jobs = g_ptr_array_new();

	FOR_EACH(struct cell, cell, plan->cells) {
		g_autofree char *its_key = device_key(cell);

		if (!streq(key, its_key))
			continue;
		if (!jobs->len && cell != first)
			return NULL;
		g_ptr_array_add(jobs, &cell->job);
		if (cell->job.companions)
			g_ptr_array_extend(jobs, cell->job.companions, NULL, NULL);
	}
	return g_steal_pointer(&jobs);
}

static const char *why_not(const struct plan *plan, const struct cell *cell)
{
	if (plan->request->no_verify)
		return "--no-verify turned that off";
	if (cell->device.is_given && !plan->machine->disposable)
		return "the device is not disposable";
	if (!cell->job.kind->data_check_command)
		return "the workload cannot do that";
	return NULL;
}

static bool write_and_read_back(struct rig *rig, const struct cell *cell, const Jobs *jobs,
				struct measurement *measurement, GError **error)
{
	const struct workload_kind *workload = cell->job.kind;
	g_auto(Placement) followed = { 0 };
	g_autoptr(Strings) paths = NULL;
	g_autoptr(Strings) argv = NULL;
	g_autofree char *command = NULL;
	g_autoptr(json_t) reply = NULL;
	g_autofree char *fault = NULL;

	if (!rig_prepare(rig, cell, error))
		return false;
	if (cell->placement.follows_worker && !place_by_worker(rig, cell, &followed, error))
		return false;
	paths = device_paths_to_open(rig->device, error);
	if (!paths)
		return false;
	argv = workload->data_check_command(
		jobs, cell->placement.follows_worker ? &followed : &cell->placement,
		strings_vector(paths));
	command = argv_to_text(strings_vector(argv));
	measurement_keep(measurement, EVIDENCE, "command", command);
	reply = agent_try_with(
		rig->host.boot->agent, strings_vector(argv), TIMEOUT_S + (int)jobs->len,
		json_pack("{sb sb}", "preload",
			  cell->machine->counts_instructions && !workload->counts_operations,
			  "counted", true),
		error);
	if (!reply)
		return false;
	measurement_keep(measurement, EVIDENCE, "output", json_get_text(reply, "output"));
	measurement_keep(measurement, EVIDENCE, "errors", json_get_text(reply, "errors"));
	if (json_get_bool(reply, "timed_out"))
		return fail_with(error, PB_ERROR_TIMEOUT, "I/O hangs: %s did not end",
				 workload->name);
	fault = workload->data_check_fault(json_get_int(reply, "status"),
					   json_get_text(reply, "output"),
					   json_get_text(reply, "errors"));
	return !fault || fail_broken(error,
				     "%s; \"patchbench show --evidence '" EVIDENCE
				     ".*'\" has the details, and "
				     "--no-verify measures all the same",
				     fault);
}

bool data_check(struct rig *rig, const struct cell *cell, struct measurement *measurement,
		GError **error)
{
	g_autoptr(Jobs) jobs = jobs_if_first(rig->plan, cell);
	const char *reason = why_not(rig->plan, cell);
	struct cell keeping_data = *cell;

	if (!jobs)
		return true;
	if (reason) {
		measurement_observe(measurement, SUBJECT_DATA_CHECK, NULL, reason);
		return true;
	}
	keeping_data.device.discards_data = false;
	if (!write_and_read_back(rig, cell->device.discards_data ? &keeping_data : cell, jobs,
				 measurement, error))
		return fail_within(error, "the data check failed: ");
	measurement_observe(measurement, SUBJECT_DATA_CHECK, NULL, DATA_INTACT);
	rig_note_writes(rig, cell);
	return !cell->device.discards_data || rig_take_down(rig, error);
}
