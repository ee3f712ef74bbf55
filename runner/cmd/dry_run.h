/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/kernel/builder.h"
#include "runner/plan/plan.h"

/* Prints what a run of @plan would do, and about how long it would take. */
void print_plan(const struct plan *plan, const struct builder *builder);
