/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/coverage/watch.h"
#include "runner/machine/machine.h"

/* The changed lines of the plan's variant at @index, on the first side of the machine that it
 * changes. */
struct watch *watch_of_variant(const struct machine *machine, guint index, GError **error);
/* Whether nothing could tell it from the baseline. */
bool has_same_effect(const struct plan *plan, guint index, const struct watch *watch);
/* Fills in its lines, and where each changed file ended up in its kernel. */
void describe_changes(struct variant_facts *facts, const struct machine *machine, guint index,
		      const struct watch *watch);
/* Notes which changed lines ran in it. */
void observe_lines(struct measurement *measurement, const struct plan *plan,
		   const Watches *watches);
