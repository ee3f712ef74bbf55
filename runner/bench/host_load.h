/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* CPU seconds on this host so far. */
struct host_load {
	double time, busy, ours;
};

/* Ours counts the children that have ended. */
struct host_load host_load_now(void);
/* How many CPUs other programs kept busy in between; NaN if that was too short to tell. */
double host_load_of_others(struct host_load start, struct host_load end);
