/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/measurement.h"
#include "runner/device/device.h"

/* A running variant, set up for a cell: its device, parameters, sysctls and steering. */
struct rig {
	struct boot *boot;
	const struct plan *plan;
	const struct variant *variant;

	struct device *device;
	char *signature; /* of that set-up; cells that agree in it share it */
	GPtrArray *tuning;
};

/* Sets the machine up for @cell, unless it already is. */
bool rig_prepare(struct rig *rig, const struct cell *cell, GError **error);
void rig_clear(struct rig *rig);
typedef struct rig Rig;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_clear)

/* The file that holds a [module] or [sysctl] key. */
char *tuning_path(const struct ini_entry *entry);
