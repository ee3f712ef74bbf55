// SPDX-License-Identifier: GPL-2.0-or-later
/* The agent's end of runner/preload/edges.h, and the library that gives fio the other. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "runner/agent/agent.h"

#define LIBRARY_FD RELEASE_FD(EDGES)
/* Workers reach an edge together. If one does not, it has failed, and the others must not hang. */
#define STRAGGLER_NS (10000 * NS_PER_MS)

/* It is a part of the agent, so that it is on every machine that the agent is on. */
asm(".pushsection .rodata\nlibrary_start: .incbin \"preload.so\"\nlibrary_end:\n.popsection");
extern const char library_start[], library_end[];

void edges_preload(const json_t *spec)
{
	char path[32];
	int file;

	if (!json_is_true(json_object_get(spec, "preload")))
		return;
	file = memfd_create("preload", MFD_CLOEXEC);
	if (write(file, library_start, library_end - library_start) < 0 ||
	    dup2(file, LIBRARY_FD) < 0)
		return;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", LIBRARY_FD);
	setenv("LD_PRELOAD", path, 1);
	if (json_is_true(json_object_get(spec, "counted")))
		setenv(CLOCK_IS_COUNTED, "1", 1);
	if (integer_of(spec, "workers"))
		setenv(TELLS_EDGES, "1", 1);
}

/* Gives the end @theirs of a new pipe the number @fd, for the next child. Returns the other. */
static int share_pipe(int fd, int theirs)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	dup2(ends[theirs], fd);
	close(ends[theirs]);
	return ends[!theirs];
}

void edges_start_child(struct edges *edges, struct child *child, const json_t *spec)
{
	edges->workers = integer_of(spec, "workers");
	edges->arrivals = share_pipe(ARRIVAL_FD, 1);
	for (int edge = 0; edge < EDGES; edge++)
		edges->releases[edge] = share_pipe(RELEASE_FD(edge), 0);
	child_start(child, spec);
	for (int fd = ARRIVAL_FD; fd < RELEASE_FD(EDGES); fd++)
		close(fd);
}

bool edges_await(const struct edges *edges, int64_t deadline)
{
	int64_t workers = edges->workers;

	while (workers && now_ns() < deadline && !controller_has_gone()) {
		struct pollfd line = { .fd = edges->arrivals, .events = POLLIN };
		struct timespec wait = next_wait(deadline);
		char byte;

		if (ppoll(&line, 1, &wait, NULL) <= 0)
			continue;
		if (read(edges->arrivals, &byte, 1) != 1)
			return false;
		if (--workers)
			deadline = MIN(deadline, now_ns() + STRAGGLER_NS);
	}
	return !workers;
}

bool edges_notice(const struct edges *edges, int64_t deadline)
{
	struct pollfd line = { .fd = edges->arrivals, .events = POLLIN };

	while (poll(&line, 1, 0) <= 0 && now_ns() < deadline && !controller_has_gone())
		sleep_until(now_ns() + 2 * NS_PER_MS);
	return line.revents & POLLIN;
}

void edges_release(struct edges *edges, int last)
{
	for (int edge = 0; edge <= last; edge++) {
		if (edges->releases[edge] >= 0)
			close(edges->releases[edge]);
		edges->releases[edge] = -1;
	}
}
