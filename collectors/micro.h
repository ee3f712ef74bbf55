/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "collectors/collector.h"

#define MICRO_COLLECTOR "micro"

/* A microbenchmark opens and closes its own window, and counts its operations. */
void micro_take_window(struct derivation *from);
