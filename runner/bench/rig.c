// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/rig.h"

#include "lib/file.h"
#include "runner/bench/settings.h"
#include "runner/machine/modules.h"
#include "runner/plan/tuning.h"
#include "runner/plan/stack_spec.h"
#include "collectors/proc_text.h"

#define RFS_FLOWS "32768"

static char *signature_of(const struct cell *cell, const Ini *tuning, const Ini *target_tuning)
{
	const struct placement *placement = &cell->placement;
	g_autoptr(Strings) parts = ini_assignments(cell->settings, "device");
	g_autofree char *target = placement->target ? cpuset_to_list(placement->target) : NULL;
	g_autofree char *irq = placement->irq ? cpuset_to_list(placement->irq) : NULL;

	FOR_EACH(struct ini_entry, entry, cell->settings)
		if (g_str_has_prefix(entry->section, LAYER_SECTION_PREFIX))
			strings_add(parts, "%s %s=%s", entry->section, entry->key, entry->value);
	FOR_EACH(struct ini_entry, entry, tuning)
		strings_add(parts, "%s=%s", entry->key, entry->value);
	FOR_EACH(struct ini_entry, entry, target_tuning)
		strings_add(parts, "target %s=%s", entry->key, entry->value);
	strings_add(parts, "%s %s %s %d %d %d", cell->job.kind->name, target ?: "", irq ?: "",
		    placement->rfs, placement->follows_worker, cell->device.discards_data);
	return strings_join(parts, "\n");
}

/* The target works on the CPU that takes its packets, which on loopback is the sender's unless
 * steered. */
bool rig_steer_target(const struct rig *rig, const struct placement *placement, GError **error)
{
	g_autofree char *mask = placement->target ? cpuset_to_mask(placement->target) : NULL;

	return !mask || agent_set(rig->host.boot->agent, "/sys",
				  "/sys/class/net/lo/queues/rx-0/rps_cpus", mask, error);
}

static bool steer_flows(const struct boot *boot, const struct placement *placement, GError **error)
{
	g_autofree char *flows = path_join("/sys/class/net",
					   boot->machine->spec->target ? boot->machine->nic : "lo",
					   "queues/rx-*/rps_flow_cnt");

	return !placement->rfs ||
	       (agent_set(boot->agent, "/proc/sys", "/proc/sys/net/core/rps_sock_flow_entries",
			  RFS_FLOWS, error) &&
		set_files(boot->agent, "/sys", flows, RFS_FLOWS, true, error));
}

static bool steer_interrupts(const struct device *device, const Cpuset *cpus, GError **error)
{
	struct agent *agent = device->host.boot->agent;
	g_autofree char *table = agent_read_value(agent, "/proc", "interrupts", error);
	g_autofree char *list = cpuset_to_list(cpus);
	g_auto(GStrv) rows = split_lines(table);
	int moved = 0;

	for (char **row = rows; device->interrupts && *row; row++) {
		g_autofree char *number = first_match("^ *(\\d+):", *row);
		g_autofree char *path = path_join("/proc/irq", number, "smp_affinity_list");

		if (!number || !g_regex_match_simple(device->interrupts, *row, 0, 0))
			continue;
		if (!agent_set(agent, "/proc/irq", path, list, error))
			return false;
		moved++;
	}
	return table &&
	       (moved ||
		fail_broken(error,
			    "the device has no interrupts to move; remove irq from [placement]"));
}

static bool before_device(const struct device_end *end, const struct cell *cell, GError **error)
{
	g_autofree char *earlier_log = NULL;

	if (!end->boot)
		return true;
	add_command_line_parameters(end->tuning, end->boot);
	/* Controllers' numbers come round again, so older lines must not be read as the new
	 * device's. */
	earlier_log = agent_log(end->boot->agent, error);
	return earlier_log && boot_renew_modules(end->boot, end->tuning, error) &&
	       settings_apply_early(end, cell, error);
}

/* A setting, a parameter or the patch itself may have turned them off. */
static bool look_at_statistics(struct device *device, GError **error)
{
	g_autofree char *disks = strings_join(device->counters, ",");
	g_autofree char *pattern = g_strdup_printf("{%s}/queue/iostats", disks);
	g_autoptr(json_t) files = NULL;

	device->is_uncounted = device->spec->kind->keeps_no_statistics;
	/* Some drivers of real drives count their I/O whatever this file says. */
	if (device->spec->is_given)
		return true;
	files = agent_read_files(device->host.boot->agent, pattern, error);
	JSON_FOR_EACH_KEY(path, files)
		device->is_uncounted |= kernel_value_is(json_get_text(files, path), "0");
	return files;
}

static bool set_up(struct rig *rig, const struct cell *cell, GError **error)
{
	if (!before_device(&rig->target, cell, error) || !before_device(&rig->host, cell, error) ||
	    !rig_steer_target(rig, &cell->placement, error) ||
	    !steer_flows(rig->host.boot, &cell->placement, error))
		return false;
	rig->device = device_set_up(cell, rig->host,
				    rig->plan->machine->target ? rig->target : rig->host, error);
	if (!rig->device || !settings_apply(&rig->host, rig->device, error))
		return false;
	if (rig->target.boot && !settings_apply(&rig->target, rig->device, error))
		return false;
	if (cell->placement.irq && !steer_interrupts(rig->device, cell->placement.irq, error))
		return false;
	return look_at_statistics(rig->device, error);
}

static void forget_set_up(struct rig *rig)
{
	g_clear_pointer(&rig->device, device_free);
	g_clear_pointer(&rig->signature, g_free);
	rig->has_aged = false;
	memset(rig->workers, 0, sizeof(rig->workers));
	g_clear_pointer(&rig->host.tuning, g_ptr_array_unref);
	g_clear_pointer(&rig->target.tuning, g_ptr_array_unref);
}

bool rig_prepare(struct rig *rig, const struct cell *cell, GError **error)
{
	const struct machine_spec *machine = rig->plan->machine;
	/* The plan has tried these. */
	g_autoptr(Ini) tuning = plan_tuning(rig->plan, machine, rig->variant, cell, NULL);
	g_autoptr(Ini) target_tuning = rig->target.boot ? plan_tuning(rig->plan, machine->target,
								      rig->variant, cell, NULL) :
							  ini_new();
	g_autofree char *signature = signature_of(cell, tuning, target_tuning);

	if (streq(signature, rig->signature) && !rig->has_aged)
		return true;
	if (streq(signature, rig->signature) && cell->device.kind->is_remade_without_module) {
		forget_set_up(rig);
		if (!agent_undo_but_modules(rig->host.boot->agent, error))
			return false;
	} else if (!rig_take_down(rig, error)) {
		return false;
	}
	rig->host.tuning = g_steal_pointer(&tuning);
	rig->target.tuning = g_steal_pointer(&target_tuning);
	rig->signature = g_steal_pointer(&signature);
	/* What lives in memory is new each time. */
	rig->is_preconditioned &= cell->device.is_given;
	return set_up(rig, cell, error);
}

bool rig_job_gives_way(const struct rig *rig, const struct job *job)
{
	const struct boot *boot = rig->host.boot;
	bool has_worker = job->writes && !job->direct;

	if (job->hipri)
		return boot->scheduler_feature;
	FOR_EACH(struct layer_spec, layer, rig->device->spec->layers)
		has_worker |= layer->kind->wakes_worker;
	return has_worker && boot->spec->counts_instructions && boot->spec->cpus == 1 &&
	       !job_is_only_timed(job);
}

void rig_note_writes(struct rig *rig, const struct cell *cell)
{
	FOR_EACH(struct layer_spec, layer, cell->device.layers)
		rig->has_aged |= (layer->kind->ages ||
				  (cell->job.kind->counts_operations && layer->kind->keeps_data)) &&
				 !cell->device.is_given;
}

bool rig_take_down(struct rig *rig, GError **error)
{
	bool was_up = rig->signature;

	rig_clear(rig);
	return !was_up || (boot_reset(rig->host.boot, error) &&
			   (!rig->target.boot || boot_reset(rig->target.boot, error)));
}

void rig_clear(struct rig *rig)
{
	forget_set_up(rig);
	g_clear_pointer(&rig->addresses, g_ptr_array_unref);
	g_clear_pointer(&rig->module_addresses, g_free);
}
