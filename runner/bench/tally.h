/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/bench/rig.h"

/* Gives names to what the plugin counted in the latest window, and keeps that as evidence. */
bool keep_tally(struct rig *rig, struct measurement *measurement, GError **error);
