/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The exact counts that the QEMU plugin takes in a counted guest, by function. */
#include "lib/text.h"
#include "model/measurement.h"

/* In the order of the plugin's output and of stored evidence. */
enum tally_count {
	COUNT_INSNS, /* but those in a loop that waits */
	COUNT_WAITING,
	COUNT_LOCKED,
	COUNT_MOVES,
	COUNT_FAR_MOVES,
	COUNT_IPIS,
	COUNT_MMIO,
	TALLY_COUNTS
};

/* The metric that gives a count for each I/O. */
extern const char *const tally_metrics[TALLY_COUNTS];

/* The line moves in the functions that a variant changes, and on the lines that it adds. */
#define CHANGED_MOVES_METRIC "changed_line_moves_per_io"
#define ADDED_MOVES_METRIC "added_line_moves_per_io"

/* With a function's name, the sample of its line moves for each I/O. No table shows these. */
#define MOVES_IN_PREFIX "line_moves_in."

static inline bool is_part_of_moves(const char *metric)
{
	return g_str_has_prefix(metric, MOVES_IN_PREFIX);
}

#define DOORBELLS_METRIC "doorbells_per_io"

/* For a command, whose operations nobody counts. */
#define WHOLE_INSNS_METRIC "kernel_insns"

/* These stand in for a function's name, and the last for a variable's. */
#define USER_CODE "(user)"
#define UNKNOWN_CODE "(unknown)"
#define UNNAMED_MEMORY "(allocated)"

struct tally_counts {
	double of[TALLY_COUNTS];
};

void tally_counts_add(struct tally_counts *sum, const struct tally_counts *more, double factor);

struct tally_function {
	char *name, *binary;
	struct tally_counts counts;
};
DEFINE_LIST(TallyFunctions, struct tally_function)

/* The line moves that one function causes on one variable, or that one line of a patch does. */
struct tally_line {
	char *function; /* for a lock's or an atomic's helper, the one that called it */
	char *variable;
	char *source_line; /* as "FILE:NUMBER: TEXT"; or NULL */
	double moves, false_moves;
};
DEFINE_LIST(TallyLines, struct tally_line)

/* That of one measurement. */
struct tally {
	const char *variant, *cell; /* borrowed */
	double ios;
	TallyFunctions *functions;
	TallyLines *lines;
};
DEFINE_LIST(Tallies, struct tally)

struct tally *tally_new(void);
void tally_free(void *tally);
typedef struct tally Tally;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

struct tally_function *tally_add_function(struct tally *tally, const char *name,
					  const char *binary);
struct tally_line *tally_add_line(struct tally *tally, const char *function, const char *variable);
/* Of all functions. The instructions and locked operations of user code are left out. */
struct tally_counts tally_total(const struct tally *tally);

/* Its kernel instructions for each operation, or in all for a command. NULL if it has no tally. */
const struct sample *tally_insns_of(const struct measurement *measurement);
