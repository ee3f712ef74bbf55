/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/machine/modules.h"

/* A cell's device, set up on a running machine. boot_reset() takes it down. */
struct device {
	struct boot *boot;
	const struct cell *cell;
	const struct machine_spec *machine;
	GPtrArray *tuning; /* a type adds the module parameters that it needs */

	GPtrArray *paths; /* what fio opens, one for each subsystem */
	GPtrArray *disks; /* their names in /sys/block that count I/O */
	GPtrArray *granted; /* their queues, as "default/read/poll" */
	char *interrupts; /* a regular expression for its lines in /proc/interrupts, or NULL */
	int node; /* of the drive or the NIC; -1 if it has none */
	GString *log; /* what the kernel said meanwhile */
};

struct device *device_set_up(struct boot *boot, const struct cell *cell,
			     const struct machine_spec *machine, const GPtrArray *tuning,
			     GError **error);
void device_free(struct device *device);
typedef struct device Device;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_free)

/* For a report's set-up paragraph. */
char *device_describe(const struct cell *cell, const struct machine_spec *machine);
