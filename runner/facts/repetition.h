/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/machine/machine.h"

/* What a mail has to say of @machine's plan. A list takes no attachment, and no private name. */
struct repetition *repetition_of(const struct machine *machine);
