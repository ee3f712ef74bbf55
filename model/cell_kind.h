/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <stdbool.h>

/* What a cell gives, and so which rows of the vote table hold for it. */
enum cell_kind {
	CELL_TIMED, /* rates and latencies */
	CELL_RATES, /* its workload was told to take no latencies */
	CELL_WAITING, /* counted, on a device whose pace would hide the cost of the path */
	CELL_WAITING_RATES, /* the same, with no latencies */
	CELL_INSTRUCTIONS, /* only in stored runs: its drive took the host's time */
	CELL_SEVERAL_CPUS, /* they take turns on the counted clock, so there are only counts */
	CELL_SEVERAL_CPUS_POLLED, /* and polls that find nothing count as work */
	CELL_COMMAND,
	CELL_OPERATIONS, /* a microbenchmark on a real clock */
	CELL_COUNTED_OPERATIONS, /* and on one counted CPU */
	CELL_KINDS,
};

/* As it is stored. */
const char *cell_kind_name(enum cell_kind kind);
/* CELL_KINDS for any other text. */
enum cell_kind cell_kind_named(const char *name);

/* Whether a cell of that kind has no such figure, by design. */
bool cell_kind_lacks(enum cell_kind kind, const char *metric);
