/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/session/session.h"

/*
 * Finds the plan's cells that run the variants' changed lines. Adds to @choice the lines that
 * narrow the experiment to those. A fault that it sees on the way goes to the run's lacks.
 */
bool search_cells(struct session *session, Ini *choice, GError **error);
