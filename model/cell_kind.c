// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/cell_kind.h"

#include "lib/text.h"

static const char *const names[CELL_KINDS] = {
	"timed",
	"rates",
	"waiting",
	"waiting, rates",
	"instructions",
	"several CPUs",
	"several CPUs, polled",
	"command",
	"microbenchmark",
	"microbenchmark, counted",
};

const char *cell_kind_name(enum cell_kind kind)
{
	return names[kind];
}

enum cell_kind cell_kind_named(const char *name)
{
	int kind = 0;

	while (kind < CELL_KINDS && !streq(names[kind], name))
		kind++;
	return kind;
}

#define LATENCIES ".*lat_\\w+_us"
#define RATES_AND_LATENCIES LATENCIES "|.*(iops|_per_s|_pct)"

bool cell_kind_lacks(enum cell_kind kind, const char *metric)
{
	static const char *const lacking[CELL_KINDS] = {
		[CELL_RATES] = LATENCIES,
		[CELL_WAITING_RATES] = LATENCIES,
		[CELL_INSTRUCTIONS] = RATES_AND_LATENCIES,
		[CELL_OPERATIONS] = LATENCIES "|.*iops",
		[CELL_COUNTED_OPERATIONS] = LATENCIES "|.*iops",
		[CELL_SEVERAL_CPUS] = RATES_AND_LATENCIES "|.*_us_per_io",
		[CELL_SEVERAL_CPUS_POLLED] = RATES_AND_LATENCIES "|.*_us_per_io",
	};

	return lacking[kind] && matches(lacking[kind], metric);
}
