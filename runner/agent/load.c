// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The background load: spins, and counts its loops between the first and the second line on
 * standard input. It answers each line there, and prints loops per second at the end.
 */
#include "runner/agent/agent.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define STEPS_PER_LOOP 20000

/* False if the agent has gone. */
static bool spin_until_told(uint64_t *loops)
{
	char line[64];
	ssize_t length;

	while ((length = recv(STDIN_FILENO, line, sizeof(line), MSG_DONTWAIT)) < 0 &&
	       errno == EAGAIN) {
		for (volatile int step = 0; step < STEPS_PER_LOOP; step++)
			;
		++*loops;
	}
	return length > 0 && write(STDIN_FILENO, "ack\n", 4) == 4;
}

int run_load(void)
{
	uint64_t before = 0, loops = 0;
	int64_t start;

	if (!spin_until_told(&before))
		return 1;
	start = now_ns();
	if (!spin_until_told(&loops))
		return 1;
	printf("%.1f\n", (double)loops * 1e9 / (double)(now_ns() - start));
	return 0;
}
