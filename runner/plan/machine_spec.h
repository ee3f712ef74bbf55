/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/topology.h"

/* A machine file. */
struct machine_spec {
	char *name;
	GPtrArray *ini;

	const char *type, *clock, *accel;
	int cpus, threads_per_core, nodes, device_node;
	const char *memoryless, *distances;
	gint64 memory, boot_timeout;
	int parallel; /* guests at a time */

	bool counted;
	struct topology *topology;
};

/* @overrides holds what --set said; its [machine] keys beat the file's. */
struct machine_spec *machine_spec_load(const char *name_or_path, const GPtrArray *overrides,
				       GError **error);
void machine_spec_free(struct machine_spec *machine);
typedef struct machine_spec MachineSpec;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MachineSpec, machine_spec_free)
