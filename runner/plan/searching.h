/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a plan needs so that the changed lines can choose among its cells. */
#pragma once

#include "runner/plan/plan.h"

/* To the experiment that the patch chose, unless the flags have left nothing to search for. */
bool searching_add_microbenchmarks(struct plan *plan, GError **error);

/* That of an earlier search, for a run that is resumed or repeated. */
bool searching_add_stored_choice(struct plan *plan, GError **error);

/* A search takes a tally that says which lines ran. */
bool searching_check(struct plan *plan, GError **error);
