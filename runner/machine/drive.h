/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/machine/link/agent_link.h"

/* A block device or file of the user's, which nothing else is using. */
struct drive {
	char *path; /* with every link resolved; for people, and for their hooks */
	char *inode; /* what it is in this boot, under any name */
	bool is_block;
	char *dir; /* in sysfs: its own, or for a file that of the device under it; may be NULL */
	char *disk_dir; /* the same, but the whole disk's for a partition */
	char *model;
	char *identity; /* stays the same over a reboot, which the name and the inode need not */
};

/* Refuses what drive_check_unused() does. */
struct drive *drive_open(struct agent *agent, const char *path, bool for_writing, GError **error);
void drive_free(struct drive *drive);
typedef struct drive Drive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Drive, drive_free)

/*
 * Makes HELD_PATH lead to the very inode that was checked, for the agent and the next fio. fio and
 * nvmet get that path, since each would parse the user's name again in its own way.
 */
bool drive_hold(struct agent *agent, const struct drive *drive, GError **error);

DEFINE_LIST(Drives, struct drive)
/* Those of an NVMe controller, which has this folder in sysfs, if it can be taken from its driver.
 */
Drives *controller_open_namespaces(struct agent *agent, const char *controller_dir, GError **error);
