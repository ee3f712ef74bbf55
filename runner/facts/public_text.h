/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The author's settings and command lines, without the names of their host, disks and files. */
#include "lib/list.h"

/* It stands for a file of the author's. */
#define PRIVATE_PATH "PATH"

/* A word of a command, or a line of an INI file. */
char *public_text(const char *text);
/* A line of fio, t/io_uring or modprobe as it was pasted. */
char *public_pasted_line(const char *line);
/* NULL for one that only labels or logs. */
char *public_job_option(const char *option);

/* Whether @reference, a name or a path, leads to what patchbench ships as FOLDER/NAME+SUFFIX. Gives
 * that name. */
char *shipped_name(const char *folder, const char *reference, const char *suffix);
