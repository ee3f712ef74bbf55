// SPDX-License-Identifier: GPL-2.0-or-later
/* What a path really names, whatever links lead there. It is only ever opened for reading. */
#include "runner/agent/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static json_t *real_path(const char *path)
{
	autofree char *real = realpath(path, NULL);

	return real ? json_string(real) : NULL;
}

json_t *verb_inspect(const json_t *request)
{
	const char *path = text_of(request, "path") ?: "";
	char number[32], sysfs[64], inode[64];
	struct stat status;
	bool is_block, busy;
	json_t *reply;
	dev_t device;
	int fd;

	if (stat(path, &status))
		return json_pack("{ss}", "problem", strerror(errno));
	is_block = S_ISBLK(status.st_mode);
	if (!is_block && !S_ISREG(status.st_mode))
		return json_pack("{ss}", "problem", "it is neither a block device nor a file");
	/* The kernel refuses O_EXCL while anything has a claim on the device or on a part of it. */
	fd = open(path, O_RDONLY | O_CLOEXEC | (is_block ? O_EXCL : 0));
	busy = fd < 0 && errno == EBUSY;
	if (fd < 0 && !busy)
		return json_pack("{ss}", "problem", strerror(errno));
	device = is_block ? status.st_rdev : status.st_dev;
	snprintf(number, sizeof(number), "%u:%u", major(device), minor(device));
	snprintf(sysfs, sizeof(sysfs), "/sys/dev/block/%s", number);
	snprintf(inode, sizeof(inode), "%s %ju", number, is_block ? 0 : (uintmax_t)status.st_ino);
	reply = json_pack("{sb sb so? so? ss sI}", "block", is_block, "busy", busy, "path",
			  real_path(path), "sysfs", real_path(sysfs), "inode", inode, "size",
			  (json_int_t)(busy ? 0 : lseek(fd, 0, SEEK_END)));
	if (fd >= 0)
		close(fd);
	return reply;
}
