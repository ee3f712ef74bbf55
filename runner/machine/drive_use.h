/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Whether anything else uses a block device or a file. */
#include "runner/machine/link/agent_link.h"

#define MOST_STACKED_LOOPS 8

/*
 * Refuses what is mounted, has a mounted partition, or is swap or a member of LVM, md or the like,
 * whether active or not. With @for_writing, also what is open elsewhere, and what cannot be shown
 * to be none of those. @facts are agent_inspect()'s for @path.
 */
bool drive_check_unused(struct agent *agent, const char *path, const json_t *facts,
			bool for_writing, GError **error);

/* The folder in sysfs of the whole disk that @dir is, or is a partition of. NULL for NULL. */
char *disk_dir_of(struct agent *agent, const char *dir);
/* The one of agent_list_loops() that has this folder in sysfs, or NULL. */
const json_t *find_loop(const json_t *loops, const char *disk_dir);

/* For a node that is no disk: refuses it if a program has it open. */
bool drive_check_closed(struct agent *agent, const char *path, const char *inode, GError **error);
