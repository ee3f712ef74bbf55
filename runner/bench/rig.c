// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/rig.h"

#include "lib/file.h"

#define LOOPBACK_QUEUE "/sys/class/net/lo/queues/rx-0"
#define RFS_FLOWS "32768"

char *tuning_path(const struct ini_entry *entry)
{
	g_auto(GStrv) parts = g_strsplit(entry->key, ".", -1);
	g_autofree char *name = g_strjoinv("/", parts);

	if (streq(entry->section, "module"))
		return path_join("/sys/module", parts[0], "parameters", parts[1]);
	return path_join("/proc/sys", name);
}

static char *signature_of(const struct cell *cell, const GPtrArray *tuning)
{
	const struct placement *placement = &cell->placement;
	g_autoptr(GPtrArray) parts = ini_assignments(cell->settings, "device");
	g_autofree char *target = placement->target ? cpuset_to_list(placement->target) : NULL;
	g_autofree char *irq = placement->irq ? cpuset_to_list(placement->irq) : NULL;

	FOR_EACH(struct ini_entry, entry, tuning)
		strings_add(parts, "%s=%s", entry->key, entry->value);
	strings_add(parts, "%s %s %d", target ?: "", irq ?: "", placement->rfs);
	return strings_join(parts, "\n");
}

/* Sets what is not there yet. With @last_chance, a sysctl that is still absent is an error. */
static bool set_sysctls(struct rig *rig, bool last_chance, GError **error)
{
	INI_FOR_EACH(entry, rig->tuning, "sysctl") {
		g_autofree char *path = tuning_path(entry);
		g_autofree char *present = NULL;

		if (!agent_read(rig->boot->agent, path, &present, error))
			return false;
		if ((!present && !last_chance) ||
		    (present && streq(g_strstrip(present), entry->value)))
			continue;
		if (!agent_change(rig->boot->agent, "set", path, entry->value, error))
			return fail_within(error, "%s: ", entry->origin);
	}
	return true;
}

/* Loads the modules that have parameters and that the device did not need. */
static bool load_tuned_modules(struct rig *rig, GError **error)
{
	INI_FOR_EACH(entry, rig->tuning, "module") {
		g_autofree char *module = module_name_of(entry->key);

		if (!boot_load_module(rig->boot, module, rig->tuning, error))
			return fail_within(error, "%s: ", entry->origin);
	}
	return true;
}

/* A built-in module had the first cell's values on the command line; a matrix has to write others.
 */
static bool set_built_in_parameters(struct rig *rig, const struct cell *cell, GError **error)
{
	INI_FOR_EACH(entry, rig->tuning, "module") {
		g_autofree char *module = module_name_of(entry->key);
		g_autofree char *path = tuning_path(entry);

		if (ini_find(cell->point, "module", entry->key) &&
		    !kernel_has_module(rig->boot->kernel, module) &&
		    !agent_change(rig->boot->agent, "set", path, entry->value, error))
			return fail_within(error, "%s: ", entry->origin);
	}
	return true;
}

/* The target works on the CPU that takes its packets, which on loopback is the sender's unless
 * steered. */
static bool steer_loopback(struct agent *agent, const struct placement *placement, GError **error)
{
	g_autofree char *mask = placement->target ? cpuset_to_mask(placement->target) : NULL;

	if (mask && !agent_change(agent, "set", LOOPBACK_QUEUE "/rps_cpus", mask, error))
		return false;
	return !placement->rfs ||
	       (agent_change(agent, "set", "/proc/sys/net/core/rps_sock_flow_entries", RFS_FLOWS,
			     error) &&
		agent_change(agent, "set", LOOPBACK_QUEUE "/rps_flow_cnt", RFS_FLOWS, error));
}

static bool steer_interrupts(const struct device *device, const Cpuset *cpus, GError **error)
{
	g_autofree char *table = agent_read_value(device->boot->agent, "/proc", "interrupts",
						  error);
	g_autofree char *pattern = g_strdup_printf("^ *(\\d+):.*%s", device->interrupts);
	g_autofree char *list = cpuset_to_list(cpus);
	g_auto(GStrv) rows = split_lines(table);
	int moved = 0;

	for (char **row = rows; *row; row++) {
		g_autofree char *number = first_match(pattern, *row);
		g_autofree char *path = path_join("/proc/irq", number, "smp_affinity_list");

		if (number && !agent_change(device->boot->agent, "set", path, list, error))
			return false;
		moved += number != NULL;
	}
	return table && (moved || fail_broken(error, "the device has no interrupts to move"));
}

static bool set_up(struct rig *rig, const struct cell *cell, GError **error)
{
	/* Sysctls before the connection, which reads many of them; again after it for those of
	 * modules. */
	if (!set_sysctls(rig, false, error) || !set_built_in_parameters(rig, cell, error) ||
	    !steer_loopback(rig->boot->agent, &cell->placement, error))
		return false;
	rig->device = device_set_up(rig->boot, cell, rig->plan->machine, rig->tuning, error);
	return rig->device && load_tuned_modules(rig, error) && set_sysctls(rig, true, error) &&
	       (!cell->placement.irq || steer_interrupts(rig->device, cell->placement.irq, error));
}

bool rig_prepare(struct rig *rig, const struct cell *cell, GError **error)
{
	g_autoptr(GPtrArray) tuning = plan_tuning(rig->plan, rig->variant, cell, error);
	g_autofree char *signature = tuning ? signature_of(cell, tuning) : NULL;
	g_autofree char *earlier_log = NULL;

	if (!tuning || streq(signature, rig->signature))
		return tuning;
	if (rig->signature && !boot_reset(rig->boot, error))
		return false;
	rig_clear(rig);
	rig->tuning = g_steal_pointer(&tuning);
	rig->signature = g_steal_pointer(&signature);
	add_command_line_parameters(rig->tuning, rig->boot->kernel, rig->variant);
	/* Controllers' numbers come round again, so older lines must not be read as the new
	 * device's. */
	earlier_log = agent_log(rig->boot->agent, error);
	return earlier_log && set_up(rig, cell, error);
}

void rig_clear(struct rig *rig)
{
	g_clear_pointer(&rig->device, device_free);
	g_clear_pointer(&rig->signature, g_free);
	g_clear_pointer(&rig->tuning, g_ptr_array_unref);
}
