// SPDX-License-Identifier: GPL-2.0-or-later
/* What a path really names, whatever links lead there. It is only ever opened for reading. */
#include "runner/agent/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

void format_inode(char text[INODE_TEXT_SIZE], dev_t device, uint64_t inode)
{
	snprintf(text, INODE_TEXT_SIZE, "%u:%u %ju", major(device), minor(device),
		 (uintmax_t)inode);
}

/* It does not ask a file server, which may never answer. */
bool inode_at(int dir_fd, const char *path, char text[INODE_TEXT_SIZE])
{
	struct statx status;

	if (statx(dir_fd, path, AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO,
		  &status))
		return false;
	if (S_ISBLK(status.stx_mode))
		format_inode(text, makedev(status.stx_rdev_major, status.stx_rdev_minor), 0);
	else if (S_ISREG(status.stx_mode) || S_ISCHR(status.stx_mode))
		format_inode(text, makedev(status.stx_dev_major, status.stx_dev_minor),
			     status.stx_ino);
	else
		return false;
	return true;
}

static json_t *real_path(const char *path)
{
	autofree char *real = realpath(path, NULL);

	return real ? json_string(real) : NULL;
}

/*
 * An inode's number is soon given to another file; its time of birth is not. Without that, at least
 * another file system is told apart.
 */
static json_t *birth_of(const char *path)
{
	struct statx status;
	struct statvfs system;

	if (!statx(AT_FDCWD, path, 0, STATX_BTIME, &status) && (status.stx_mask & STATX_BTIME))
		return json_sprintf("made at %jd.%09u", (intmax_t)status.stx_btime.tv_sec,
				    status.stx_btime.tv_nsec);
	if (statvfs(path, &system))
		return NULL;
	return json_sprintf("in file system %lx", system.f_fsid);
}

/* @path leads to a descriptor of ours, so all the facts are of one thing. */
static json_t *describe(const char *path)
{
	char sysfs[INODE_TEXT_SIZE + 32], inode[INODE_TEXT_SIZE];
	struct stat status;
	json_int_t size = 0;
	bool is_block, busy;
	int fd;

	if (stat(path, &status) || S_ISCHR(status.st_mode) || !inode_at(AT_FDCWD, path, inode))
		return json_pack("{ss}", "problem", "it is neither a block device nor a file");
	is_block = S_ISBLK(status.st_mode);
	/* The kernel refuses O_EXCL while anything has a claim on the device or on a part of it. */
	fd = open(path, O_RDONLY | O_CLOEXEC | (is_block ? O_EXCL : 0));
	busy = fd < 0 && errno == EBUSY;
	if (fd < 0 && !busy)
		return json_pack("{ss}", "problem", strerror(errno));
	if (fd >= 0) {
		size = lseek(fd, 0, SEEK_END);
		close(fd);
	}
	snprintf(sysfs, sizeof(sysfs), "/sys/dev/block/%.*s", (int)strcspn(inode, " "), inode);
	return json_pack("{sb sb so? so? ss so? sI}", "block", is_block, "busy", busy, "path",
			 real_path(path), "sysfs", real_path(sysfs), "inode", inode, "birth",
			 birth_of(path), "size", size);
}

json_t *verb_inspect(const json_t *request)
{
	int fd = open(text_of(request, "path") ?: "", O_PATH | O_CLOEXEC);
	char path[32];
	json_t *reply;

	if (fd < 0)
		return json_pack("{ss}", "problem", strerror(errno));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	reply = describe(path);
	close(fd);
	return reply;
}

/* O_PATH does not open a device, so its driver can still be unbound or unloaded. */
json_t *verb_hold(const json_t *request)
{
	const char *path = text_of(request, "path") ?: "";
	char inode[INODE_TEXT_SIZE];
	bool is_held;
	int fd;

	close(HELD_FD);
	fd = open(path, O_PATH | O_CLOEXEC);
	if (fd < 0)
		return refuse("cannot open %s: %s", path, strerror(errno));
	is_held = inode_at(fd, "", inode) && !strcmp(inode, text_of(request, "inode") ?: "") &&
		  dup3(fd, HELD_FD, O_CLOEXEC) == HELD_FD;
	close(fd);
	if (!is_held)
		return refuse("%s was replaced while it was being checked; stop what changes it, "
			      "and try again",
			      path);
	return json_object();
}
