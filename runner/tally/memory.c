// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A byte's place is its offset in all of the guest's memory, in which the nodes that have some
 * follow each other with equal shares.
 */
#include <glib.h>
#include <stdlib.h>

#include "runner/tally/tally.h"

#define GIB (1ULL << 30)
#define MOST_NODES 16
/* A q35 machine with so much memory keeps 2 GiB of it below its devices. */
#define SPLITS_FROM 0xb0000000

static uint64_t share, below_devices = 4 * GIB;
static int homes[MOST_NODES];
static unsigned int home_count;

void memory_describe(const char *description)
{
	g_auto(GStrv) parts = g_strsplit(description, ":", MOST_NODES + 1);

	if (!parts[0])
		return;
	share = strtoull(parts[0], NULL, 10);
	for (; parts[home_count + 1]; home_count++)
		homes[home_count] = (int)strtol(parts[home_count + 1], NULL, 10);
	if (share * home_count >= SPLITS_FROM)
		below_devices = 2 * GIB;
}

uint64_t place_of_address(uint64_t physical)
{
	return physical < 4 * GIB ? physical : physical - 4 * GIB + below_devices;
}

/* Before 8.2, QEMU tells a plugin the place, with the start of its node added once more. */
uint64_t place_of_access(uint64_t told)
{
	if (qemu_version >= QEMU_VERSION(8, 2))
		return place_of_address(told);
	return home_count > 1 ? told - told / (2 * share) * share : told;
}

int node_of_place(uint64_t place)
{
	return share && place / share < home_count ? homes[place / share] : 0;
}
