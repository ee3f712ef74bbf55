// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/box/keys.h"

#define GOVERNOR_FILES "/sys/devices/system/cpu/cpufreq/policy*/scaling_governor"
#define RELOAD_SECONDS 5
#define KEXEC_SECONDS 45
#define FIRMWARE_SECONDS 180

static double seconds_to_boot(const char *method)
{
	if (streq(method, "modules"))
		return RELOAD_SECONDS;
	return streq(method, "kexec") ? KEXEC_SECONDS : FIRMWARE_SECONDS;
}

bool box_read_keys(struct machine_spec *machine, const struct setting *table, GError **error)
{
	struct box_keys *keys = g_new0(struct box_keys, 1);

	machine->keys = keys;
	keys->boot = "modules";
	keys->boot_timeout = G_TIME_SPAN_MINUTE;
	if (!machine_read_keys(machine, table, keys, error))
		return false;
	machine->keeps_kernel = streq(keys->boot, "modules");
	machine->boot_method = keys->boot;
	machine->boot_seconds = seconds_to_boot(keys->boot);
	if (keys->governor)
		ini_set(machine->tuning, "sysfs", GOVERNOR_FILES, keys->governor,
			setting_origin(machine->ini, machine->section, "governor"));
	return machine_check_key(machine, "nic", false, "[\\w][\\w.@-]*",
				 "the name of a network interface", error);
}
