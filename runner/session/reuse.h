/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * On the counted clock, a measurement with the same identity gives the same figures whenever it is
 * taken. So the baseline's are copied from earlier runs in the database, cell by cell.
 */
#include "runner/session/session.h"

/* Copies of those in the rounds @first to @last that the run still needs, with their evidence. */
Measurements *reuse_baseline(struct session *session, int first, int last, GError **error);
