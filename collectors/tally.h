/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "model/measurement.h"
#include "model/tally.h"
#include "lib/json.h"

#define TALLY_COLLECTOR "tally"

/* What the plugin wrote, by address: see runner/tally/protocol.h. */
struct counted_code {
	guint64 address, last_address;
	double runs;
	struct tally_counts counts;
};

struct counted_moves {
	guint64 address, caller, outer_caller, data;
	double moves, false_moves;
};

struct tally_output {
	GArray *code; /* struct counted_code */
	GArray *moves; /* struct counted_moves */
	double insns_at_lap; /* 0 without that mark */
	json_t *sums; /* by name */
};

/* False unless @text is whole. */
bool tally_output_parse(struct tally_output *output, const char *text);
void tally_output_clear(struct tally_output *output);
typedef struct tally_output TallyOutput;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TallyOutput, tally_output_clear)

/* Addresses mean nothing without their kernel, so the evidence has names. */
void tally_keep(struct measurement *measurement, const struct tally *tally,
		const struct tally_output *output);
/* From the evidence and the samples. NULL if the measurement has no tally. */
struct tally *tally_of(const struct measurement *measurement);
