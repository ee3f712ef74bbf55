/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * How a workload tells the agent where its window lies. Each of its workers passes three edges: it
 * begins, its ramp ends, and it ends. At each it writes a byte to ARRIVAL_FD, and then reads that
 * edge's RELEASE_FD, which the agent closes to let them all go on.
 */
enum edge_of_work { EDGE_BEGIN, EDGE_OPEN, EDGE_CLOSE, EDGES };

#define ARRIVAL_FD 101
#define RELEASE_FD(edge) (ARRIVAL_FD + 1 + (edge))

/* These are set in its environment: if it has the descriptors, and if the clock is counted. */
#define TELLS_EDGES "PATCHBENCH_EDGES"
#define CLOCK_IS_COUNTED "PATCHBENCH_COUNTED"
