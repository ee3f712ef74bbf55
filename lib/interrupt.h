/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"

/* Makes SIGINT, SIGTERM and SIGHUP end every wait with PB_ERROR_INTERRUPTED. */
void interrupt_catch(void);
/* The signal that was caught, or 0. */
int interrupt_signal(void);
/* Lets waits work again until the next signal, so that a machine can be put back. */
void interrupt_set_aside(void);

/* Waits for @events on @fd until @deadline (g_get_monotonic_time); else PB_ERROR_TIMEOUT. */
bool wait_for_fd(int fd, short events, gint64 deadline, GError **error);
/* Sleeps, unless interrupted. */
bool pause_for(gint64 duration_us, GError **error);
