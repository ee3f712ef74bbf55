/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/run.h"
#include "runner/machine/machine.h"

/* Measures a plan's rounds, and hands over each measurement as it finishes. */
struct bench {
	const struct plan *plan;
	const GPtrArray *kernels; /* one for each variant */
	struct machine *machine;
	struct progress *progress;
	/* Called for one measurement at a time, invalid ones too. It takes the measurement over. */
	bool (*store)(struct measurement *measurement, void *data, GError **error);
	void *data;

	json_t *environments; /* an object, which gets each variant's at its first measurement */
	int invalid_count;
};

/* The programs that the machine needs for this plan, and that this host has. */
GPtrArray *bench_programs(const struct plan *plan);
/* Rounds count from 1. It stops at a boot that breaks, or that gives nothing valid. */
bool bench_rounds(struct bench *bench, int first, int last, GError **error);
