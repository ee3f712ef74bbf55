/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * What the kernel's log means for a run. A stall voids its measurement at once. A warning is only
 * noted, since whose it is shows when the baseline has had its turns too.
 */
#include "model/run.h"
#include "runner/bench/rig.h"

/* Goes through all that the host and the target have logged since the last measurement. */
bool kernel_warnings_note(struct measurement *measurement, const struct rig *rig, GError **error);
/* The same for what they logged while the last cell was taken down, which goes with that cell. */
bool kernel_warnings_after_clean_up(struct measurement *measurement, const struct rig *rig,
				    GError **error);
/* Invalidates the measurements with a warning that the baseline never printed, and lists them. */
Measurements *kernel_warnings_blame(const struct run *run);
/* A sentence for each different warning that has not voided its measurement. */
Strings *kernel_warnings_describe(const struct run *run);
/* One that [kernel log] does not allow. */
bool has_kernel_warning(const struct measurement *measurement);
