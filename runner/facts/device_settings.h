/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/plan.h"

/* Sets @lines to "key=value" for the disks and layers of all cells. Values that vary are a|b. */
void list_device_settings(Strings *lines, const struct plan *plan);
