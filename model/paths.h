/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"

/* Where the shipped configs/ and patches/ are: the checkout, or share/patchbench. */
const char *shipped_dir(void);
char *agent_path(void);
/* Those beside the agent, such as the ublk server. Call it before any thread starts. */
void add_own_programs_to_path(void);
/*
 * Finds FOLDER/NAME+SUFFIX under the current folder, then among the shipped files.
 * @kind ("variant") is for the error, which suggests a name.
 */
char *find_named(const char *kind, const char *folder, const char *name, const char *suffix,
		 GError **error);
