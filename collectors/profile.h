/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/json.h"

#define PROFILE_METRIC "profile_us_per_io"
/* In the agent's current folder. */
#define PROFILE_RECORDING "patchbench-perf.data"

/* What turns the probe's recording into text, once the measurement is over. */
const char *const *profile_script(void);
/* Its output as folded stacks: "outer;inner;leaf COUNT" on each line. Idle CPUs are left out. */
char *profile_fold(const char *script_output);
/* From folded stacks: each leaf function's count. */
json_t *profile_leaves(const char *folded);
