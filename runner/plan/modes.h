/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The machine of a plan, and the sections of SECTION.KEY lines that go by it and by --full. */
#pragma once

#include "runner/plan/plan.h"

/* The one that the flags or the experiment name, or else the guest that suits this host. */
bool choose_machine(struct plan *plan, GError **error);

/* If the guest was our choice and has one CPU, takes one with two. False if it stays as it is. */
bool choose_larger_machine(struct plan *plan);

/* Lays [counted] and [full] over the experiment's own lines, where they are in force. */
bool apply_modes(struct plan *plan, GError **error);

/* The experiment as it is measured, but with [counted] not laid over it. */
Ini *experiment_for_any_machine(const struct plan *plan);
