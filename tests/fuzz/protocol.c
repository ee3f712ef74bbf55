// SPDX-License-Identifier: GPL-2.0-or-later
/* The controller's end of the agent's protocol: the text is what a broken agent answers. */
#include "tests/fuzz/fuzz.h"

#include "lib/process.h"
#include "runner/machine/drive.h"

#include <sys/socket.h>
#include <unistd.h>

static void fuzz(const char *text)
{
	g_autoptr(Drive) drive = NULL;
	struct agent *agent;
	int ends[2];

	g_assert_true(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	g_assert_true(write(ends[1], text, strlen(text)) >= 0 && !shutdown(ends[1], SHUT_WR));
	agent = agent_new(ends[0]);
	agent_greet(agent, "token", "who", G_TIME_SPAN_SECOND, NULL);
	json_decref(agent_read_files(agent, "/sys/*", NULL));
	g_free(agent_run(agent, ARGV("true"), 1, NULL));
	drive = drive_open(agent, "/dev/x", true, NULL);
	agent_free(agent);
	close(ends[1]);
}
