// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Preloaded into fio, so that fio itself opens and closes its window. A job calls getrusage() at
 * just the three edges between which it counts its I/Os, and nowhere else. The collector checks
 * that the window is as long as fio says that it ran.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runner/preload/edges.h"

#define NS_PER_S 1000000000
/* To time the CPU's cycle counter, fio spins 51 times for 1.28 ms. A counted guest never uses it.
 */
#define CALIBRATION_STEP_NS 1280000
#define SPIN_GAP_NS 2000
#define SPIN_CALLS 16

static int (*true_clock)(clockid_t clock, struct timespec *time);
static bool is_counted, tells_edges, has_begun;
static int64_t skipped_ns;
/* A job is a process or a thread. Its clock stands still while it waits at an edge. */
static __thread int64_t waited_ns;
static __thread int edges_passed;

__attribute__((constructor)) static void start(void)
{
	true_clock = dlsym(RTLD_NEXT, "clock_gettime");
	is_counted = getenv(CLOCK_IS_COUNTED);
	tells_edges = getenv(TELLS_EDGES);
}

static int64_t true_ns(void)
{
	struct timespec time;

	true_clock(CLOCK_MONOTONIC, &time);
	return (int64_t)time.tv_sec * NS_PER_S + time.tv_nsec;
}

static void skip_calibration(int64_t now)
{
	static int64_t last;
	static int calls;

	calls = now - last < SPIN_GAP_NS ? calls + 1 : 0;
	last = now;
	if (calls && calls % SPIN_CALLS == 0)
		skipped_ns += CALIBRATION_STEP_NS;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *time)
{
	int64_t now;

	if (!true_clock)
		start();
	if (!is_counted || clock != CLOCK_MONOTONIC)
		return true_clock(clock, time);
	now = true_ns();
	if (!has_begun)
		skip_calibration(now);
	now += skipped_ns - waited_ns;
	*time = (struct timespec){ now / NS_PER_S, now % NS_PER_S };
	return 0;
}

static void pass_edge(int edge)
{
	int64_t arrived = true_ns();
	char byte = 0;

	if (write(ARRIVAL_FD, &byte, 1) == 1 && !read(RELEASE_FD(edge), &byte, 1))
		waited_ns += true_ns() - arrived;
}

/* The wait is a context switch, which must not count as the job's. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int getrusage(__rusage_who_t who, struct rusage *usage)
{
	int edge = tells_edges ? edges_passed++ : EDGES;
	int status;

	has_begun = true;
	if (edge < EDGE_CLOSE)
		pass_edge(edge);
	status = (int)syscall(SYS_getrusage, who, usage);
	if (edge == EDGE_CLOSE)
		pass_edge(edge);
	return status;
}
