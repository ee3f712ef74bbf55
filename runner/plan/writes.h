/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/plan.h"

/* Refuses a plan that could write to a drive or a folder which nobody gave it. */
bool plan_check_writes(const struct plan *plan, GError **error);
