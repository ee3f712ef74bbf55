/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/machine/machine.h"

/* Prints what a run of the machine's plan would do, and about how long it would take. */
void print_plan(const struct machine *machine);
