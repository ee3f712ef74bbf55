/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/plan.h"

/* Refuses an axis or a flag of a layer that no cell has, and warns of other keys that would do
 * nothing. */
bool plan_check_layer_keys(struct plan *plan, GError **error);
