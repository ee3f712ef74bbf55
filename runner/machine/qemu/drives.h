/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The emulated NVMe drives of a guest. Cells that ask for equal drives share them. */
#pragma once

#include "runner/plan/plan.h"

struct guest_drive {
	const struct cell *cell; /* the first that asks for it */
	char *id, *serial;
	bool keeps_data;
};
DEFINE_LIST(GuestDrives, struct guest_drive)

/* Those that the plan's cells on @machine have. */
GuestDrives *guest_drives(const struct plan *plan, const struct machine_spec *machine);

/* QEMU's options for it, on the PCIe port @port. */
void drive_add_options(Strings *argv, const struct guest_drive *drive, const char *port);

/* As the plugin takes it: see runner/tally/protocol.h. */
char *drive_timing(const struct guest_drive *drive);

bool check_drives_fit(const struct plan *plan, GError **error);

/* Whether one of those cells is on this host's drive. */
bool guest_has_passed_drive(const struct plan *plan, const struct machine_spec *machine);
