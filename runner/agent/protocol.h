/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What the agent and its controller have to agree on. */

#define PROTOCOL 5

/* What "hold" has checked stays open under this number, until a child that names it takes it over.
 */
#define HELD_FD 100
#define HELD_PATH "/proc/self/fd/100"

/* Ubuntu's perf is a script that runs one of these, and only that of the running kernel. */
#define PERF_BEHIND_WRAPPER "/usr/lib/linux-tools/*/perf"
