/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "collectors/collector.h"

#define PROFILE_METRIC "profile_us_per_io"
/* In the agent's current folder. */
#define PROFILE_RECORDING "patchbench-perf.data"

/* What turns the probe's recording into text, once the measurement is over. */
const char *const *profile_script(void);
/* Keeps its output as evidence, without idle CPUs. "folded" has "outer;inner;leaf COUNT" on each
 * line. */
void profile_keep(struct measurement *measurement, const char *script_output);
/* Each function's count of samples. */
json_t *profile_functions(const struct measurement *measurement);
