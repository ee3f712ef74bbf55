/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "model/run.h"
#include "runner/machine/machine.h"
#include "runner/coverage/watch.h"
#include "runner/bench/pace.h"

/* Measures a plan's rounds, and passes on each measurement as it finishes. */
struct bench {
	const struct plan *plan;
	struct machine *machine;
	struct progress *progress;
	/* Called for one measurement at a time, invalid ones too. It takes the measurement over. */
	bool (*store)(struct measurement *measurement, void *data, GError **error);
	void *data;
	const struct setup *setup; /* the run's */
	const Watches *watches; /* one for each of the plan's variants */
	int first_round; /* of its variants in the run; what is checked once is checked there */
	const Measurements *measurements; /* those that the run has are not taken again */
	GHashTable *decided; /* nor are those that bench_decide() was told of */
	bool leaves_out_several_cpus;

	/* What it learns. */
	GHashTable *environments; /* a variant's name to the struct environment of its first boot */
	Strings *crashed; /* the names of the variants that are not booted again */
	int disturbed; /* measurements that have no figures, since others kept taking the guest's
			  cores */
	int disturbed_in_a_row;
	Pace *pace;
	bool has_begun;
	int was_cut; /* it stopped because a box was lost, with no kernel to blame */
	bool drive_is_preconditioned;
};

/* Makes, and frees, the places for what it learns. */
void bench_init(struct bench *bench);
void bench_clear(struct bench *bench);

/* Learns what the machine was like from a measurement, if it has that among its evidence. */
void bench_recall_environment(struct bench *bench, const struct variant *variant,
			      const struct measurement *measurement);
/* The cell gets no more rounds on that variant. */
void bench_decide(struct bench *bench, const char *variant, const char *cell);
bool bench_is_decided(const struct bench *bench, const char *variant, const char *cell);

/* The programs that this plan runs on the machine. */
Strings *bench_programs(const struct plan *plan);
/*
 * Rounds count from 1. It stops at a boot that breaks, or that gives nothing valid; but a box that
 * comes back from a crash goes on with the other variants.
 */
bool bench_rounds(struct bench *bench, int first, int last, GError **error);
