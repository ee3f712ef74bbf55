/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "model/measurement.h"
#include "runner/bench/rig.h"

/*
 * An experiment's own steps around fio. A command that fails makes the measurement invalid, or its
 * metric missing; false means that the machine is of no more use.
 */
bool hooks_before(struct rig *rig, const struct cell *cell, struct measurement *measurement,
		  GError **error);
bool hooks_read_metrics(struct rig *rig, struct measurement *measurement, GError **error);
bool hooks_after(struct rig *rig, struct measurement *measurement, GError **error);
