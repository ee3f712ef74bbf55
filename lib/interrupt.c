// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/interrupt.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>

/* A signal wakes only one thread, so the others look at the flag this often. */
#define LOOK_EVERY_MS 100

static atomic_int caught;
static atomic_bool pending; /* caught, and not set aside since */

static void note_signal(int number)
{
	caught = number;
	pending = true;
}

void interrupt_catch(void)
{
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	/* Under nohup the user has asked to outlive the terminal. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
}

int interrupt_signal(void)
{
	return caught;
}

void interrupt_set_aside(void)
{
	pending = false;
}

bool wait_for_fd(int fd, short events, gint64 deadline, GError **error)
{
	while (!pending) {
		struct pollfd watch = { .fd = fd, .events = events };
		gint64 left_ms = (deadline - g_get_monotonic_time() + 999) / 1000;

		if (left_ms <= 0)
			return fail_with(error, PB_ERROR_TIMEOUT, "no answer in time");
		if (poll(&watch, 1, (int)MIN(left_ms, LOOK_EVERY_MS)) > 0)
			return true;
	}
	return fail_with(error, PB_ERROR_INTERRUPTED, "interrupted");
}

bool pause_for(gint64 duration_us, GError **error)
{
	wait_for_fd(-1, 0, g_get_monotonic_time() + duration_us, NULL);
	return !pending || fail_with(error, PB_ERROR_INTERRUPTED, "interrupted");
}
