/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/machine/agent_link.h"

/* A block device or file of the user's, which nothing else is using. */
struct drive {
	char *path; /* with every link resolved */
	bool is_block;
	char *dir; /* in sysfs: its own, or for a file that of the device under it; may be NULL */
	char *disk_dir; /* the same, but the whole disk's for a partition */
	char *model;
	char *identity; /* stays the same over a reboot, which the name need not */
};

/*
 * Refuses what is mounted, has a mounted partition, or is swap or a member of LVM, md or the like,
 * whether active or not. With @for_writing, also what cannot be shown to be none of those.
 */
struct drive *drive_open(struct agent *agent, const char *path, bool for_writing, GError **error);
void drive_free(struct drive *drive);
typedef struct drive Drive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Drive, drive_free)
