/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The plugin leans on QEMU's internals, so programs whose counts are known prove it before each
 * run. */
#pragma once

#include "runner/plan/machine_spec.h"

/* Says in @survey what this QEMU cannot do, and why. False if it could not be tried. */
bool try_known_programs(struct survey *survey, GError **error);
