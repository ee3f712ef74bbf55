/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The cpu collector on the counted clock, where each nanosecond that is not idle is an instruction.
 */
#include "collectors/collector.h"

void instructions_capture(json_t *probes);
void instructions_derive(const struct derivation *from);
