/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/machine/machine.h"

/* The words of a command that measures what @machine's plan does, whatever HEAD is by then. */
Strings *command_to_reproduce(const struct machine *machine);
