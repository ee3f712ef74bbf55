/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/session/session.h"

/* The user's end of a shell. */
struct terminal {
	int input; /* a descriptor */
	int rows, columns;
	void (*begin)(const char *remark);
	void (*show)(int stream, const char *bytes, size_t length);
	void (*end)(void);
};

/*
 * Boots the plan's one variant, sets its first cell up, and runs @program there, or with NULL a
 * shell on @terminal. Gives its exit status. Afterwards the machine is put back.
 */
bool session_shell(struct session *session, const char *const *program,
		   const struct terminal *terminal, int *status, GError **error);
