/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/progress.h"
#include "runner/plan/plan.h"

/* How long each kind of boot and each cell took last, and how many of each are still to come. */
typedef GHashTable Pace;

Pace *pace_new(void);
/* Forgets what was to come, but not how long each takes. */
void pace_begin_step(Pace *pace);
void pace_expect_boot(Pace *pace, const Cells *cells);
/* @work is a cell, or the machine that was booted for it. */
void pace_note(Pace *pace, const void *work, gint64 start);
/* It gives no time while that of a cell is anyone's guess. */
struct forecast pace_forecast(Pace *pace, int guests);
