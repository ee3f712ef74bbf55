/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Commands as people post them. No shell ever reads one. */
#include "lib/text.h"

/*
 * The words of the first command in @text, without a mail's quoting marks, backslashes at the ends
 * of lines, and what follows a pipe or a redirection. Each $NAME becomes ${NAME}.
 */
Strings *posted_words(const char *text, const char *flag, GError **error);
/* The index of the first word that is this program, in whatever folder; or -1. */
int posted_find_program(const Strings *words, const char *pattern);

/* The first line of fio or t/io_uring, or job file, in a message: as a command on one line. */
char *posted_workload_in(const char *message);
