/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "model/measurement.h"
#include "runner/coverage/addresses.h"
#include "runner/coverage/watch.h"
#include "runner/device/device.h"

struct found_worker {
	bool is_known;
	int cpu;
};

/* A running variant, set up for a cell: its device, settings and steering. */
struct rig {
	const struct plan *plan;
	const struct variant *variant;
	struct device_end host;
	struct device_end target; /* no boot unless it is a second box */
	struct device *device;
	char *signature; /* of that set-up; cells that agree in it share it */
	bool is_preconditioned, has_aged;
	const struct variant_facts *facts; /* of the variant, while it is measured */
	const struct watch *watch; /* the same */
	/* By hipri, then by writing: each may have a queue, and so a worker, of its own. */
	struct found_worker workers[2][2];
	Addresses *addresses; /* which hold for as long as these modules lie where they do: */
	char *module_addresses;
};

/* Sets the machines up for @cell, unless they already are. */
bool rig_prepare(struct rig *rig, const struct cell *cell, GError **error);
/* Where that has aged a stack in memory, the next cell gets a new one, as it would if it ran alone.
 */
void rig_note_writes(struct rig *rig, const struct cell *cell);
/*
 * Whether every wake-up is to preempt the job. On one counted CPU, the scheduler would otherwise
 * let a polling job keep it from what that waits for, or decide by chance when a worker runs.
 */
bool rig_job_gives_way(const struct rig *rig, const struct job *job);
/* Moves a loopback target, for a placement that is known only once the device is there. */
bool rig_steer_target(const struct rig *rig, const struct placement *placement, GError **error);
/* Undoes the set-up. The host goes first, or it would see its target vanish. */
bool rig_take_down(struct rig *rig, GError **error);
void rig_clear(struct rig *rig);
typedef struct rig Rig;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rig, rig_clear)
