/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/machine/machine.h"

/* CPU seconds so far, on the CPUs of this host that we may use. */
struct host_load {
	double time, busy, ours;
};

struct host_load host_load_now(const struct boot *boot);
/* Whether other programs have since taken cores that the guest needed. */
bool host_load_disturbs(const struct boot *boot, struct host_load start);
