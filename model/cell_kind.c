// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/cell_kind.h"

#include "lib/text.h"

static const char *const names[CELL_KINDS] = {
	"timed", "rates", "instructions", "several CPUs", "several CPUs, polled", "command",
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
