/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "model/cell_keys.h"
#include "runner/plan/job.h"

/* Each value of this axis names a section, whose SECTION.KEY lines hold for those cells. */
#define CASE_AXIS "case"
#define CASE_SECTION_PREFIX "case "
#define FURTHER_MATRIX_PREFIX "matrix "
/* This key of a case leaves some of its cells out. */
#define EXCEPT_KEY "except"
/* This key of a matrix names a case that holds for all its cells, and is in none of their names. */
#define COMMON_KEY "common"
/* In a workload's section, it names a file with more of its keys. */
#define JOB_FILE_KEY "job"

/* One point of the matrix. */
struct cell {
	CellKeys *keys;
	char *name; /* "qd=1;batch=1" */
	const struct job_group *group; /* while the matrix is expanded */
	Ini *settings; /* the experiment, with this point's values in it */
	Ini *point; /* those values alone */
	const struct machine_spec *machine; /* the plan's, or a variation of it */

	struct device_spec device;
	struct job job;
	struct placement placement;
};
DEFINE_LIST(Cells, struct cell)

/* The serial number of one of an nvme-pci cell's emulated drives. Equal drives have the same. */
char *cell_drive_serial(const struct cell *cell, int index, bool keeps_data);

/* Whether the cell has a NIC. A guest gets an idle one: to be near to, or to move the interrupts
 * of. */
bool cell_has_nic(const struct cell *cell, const struct machine_spec *machine);

/* What a matrix is expanded from. */
struct matrix_source {
	const struct kinds *kinds;
	const struct workload_kind *workload;
	struct machine_spec *machine;
	const Ini *experiment;
	const Ini *overrides; /* which beat the experiment */
	const char *no_turns; /* as in a survey */
	Strings *lacks; /* gets what was left out, and why */
	const JobGroups *groups; /* of the job file; NULL without one */
	const char *wanted; /* --cell; the other cells are not even checked */
	const char *const *names; /* nor are those that are not among these; NULL for all */
	const char *matrix; /* the one section to expand; NULL for all */
};

/* The product of the lines of [matrix], the last varying fastest; then that of each [matrix NAME].
 */
Cells *matrix_expand(const struct matrix_source *source, GError **error);
