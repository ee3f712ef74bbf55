/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/job.h"

/* One point of the matrix. */
struct cell {
	char *name; /* "qd=1;batch=1" */
	GPtrArray *settings; /* the experiment, with this point's values in it */
	GPtrArray *point; /* those values alone */
	struct device_spec device;
	struct job job;
	struct placement placement;
};

/* The serial number of the emulated drive for an nvme-pci cell. Cells with equal drives share one.
 */
char *cell_drive_serial(const struct cell *cell);

/* Whether the cell has a NIC. A guest gets an idle one: to be near to, or to move the interrupts
 * of. */
bool cell_has_nic(const struct cell *cell, const struct machine_spec *machine);

/* The product of the lines of [matrix], the last varying fastest. @overrides beat the experiment.
 */
GPtrArray *matrix_expand(const GPtrArray *experiment, const GPtrArray *overrides,
			 const struct machine_spec *machine, GError **error);
