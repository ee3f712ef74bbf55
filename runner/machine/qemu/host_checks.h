/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/machine/machine.h"

/* Whether this host has what it takes to build kernels and to run guests. */
void examine_host(struct machine *machine, Findings *findings);

/* Refuses a host of another architecture, and says what works there. */
bool check_host_runs_guests(GError **error);
