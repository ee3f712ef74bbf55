/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"
#include "lib/list.h"

/*
 * Where a patch's Makefiles, Kconfig and host programs run. They see the system's programs and the
 * folders that they are given, and have no network, no home and none of the user's environment.
 */

#define SANDBOX_SEARCH_PATH "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"

/* NULL if this host can make one. */
const char *sandbox_obstacle(void);

/* The start of a command line, to which folders are added and then the command. */
Strings *sandbox_new(void);
/* Under its own path. One that is only read may be absent. */
void sandbox_add_path(Strings *sandbox, const char *path, bool is_written);
/* Each is NAME=VALUE. */
void sandbox_add_variables(Strings *sandbox, const char *const *variables);
void sandbox_add_command(Strings *sandbox, const char *dir, const char *const *argv);

/* Leaves only plain files and folders, so that whoever reads them is not led elsewhere. */
void sandbox_sweep(const char *dir);
/* Whether a path that a build wrote down stays below the folder that it starts from. */
bool path_stays_inside(const char *path);
