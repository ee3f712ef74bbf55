/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A cell's layers, on its disks. */
#include "runner/device/device.h"

Levels *levels_new(void);

/* Bottom first. boot_reset() takes them down, top first, through the agent's journal. */
bool stack_set_up(struct device *device, GError **error);
/* Before and after each measurement. False only if the machine failed. */
bool stack_settle(const struct device *device, GError **error);
bool stack_check(const struct device *device, const struct job *job,
		 struct measurement *measurement, GError **error);
/* Fills in ${device}, ${mount}, ${sysfs} and the NAME, VALUE pairs of @values. */
Strings *stack_expand_command(const struct device *device, const char *const *words,
			      const char *const *values, GError **error);
