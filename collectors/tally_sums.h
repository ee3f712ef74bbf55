/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "collectors/collector.h"

/* What the tally counts for each CPU and for the drive, from the evidence "tally.sums". */
void tally_derive_sums(const struct derivation *from);
