// SPDX-License-Identifier: GPL-2.0-or-later
/* What a file has beside its data: modes, times, extended attributes and locks. */
#include <linux/fs.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/file.h>
#include <sys/quota.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include "runner/micro/micro.h"

/* These have to fit into the one block that ext4 has for them. */
#define MANY_ATTRIBUTES 64
#define SOME_USER 1000

static char value[8 * KIB];

static void open_file(struct worker *worker)
{
	worker->fd = (int)must(open("data", O_RDWR | O_CREAT, 0644));
}

static void change_mode(struct worker *worker, int number)
{
	must(fchmod(worker->fd, number % 2 ? 0644 : 0600));
}

static void change_owner(struct worker *worker, int number)
{
	must(fchown(worker->fd, SOME_USER + number % 8, SOME_USER + number % 8));
}

static void change_times(struct worker *worker, int number)
{
	must(futimens(worker->fd, NULL));
}

static void change_flags(struct worker *worker, int number)
{
	int flags;

	must(ioctl(worker->fd, FS_IOC_GETFLAGS, &flags));
	flags ^= FS_NODUMP_FL;
	must(ioctl(worker->fd, FS_IOC_SETFLAGS, &flags));
}

static void set_one(struct worker *worker, int number)
{
	value[0] = (char)number;
	must(fsetxattr(worker->fd, name_of(worker, "user.a", number), value,
		       worker->benchmark->bytes, 0));
}

static void get_one(struct worker *worker, int number)
{
	must_move(fgetxattr(worker->fd, name_of(worker, "user.a", number % MANY_ATTRIBUTES), value,
			    sizeof(value)),
		  worker->benchmark->bytes);
}

static void remove_one(struct worker *worker, int number)
{
	must(fremovexattr(worker->fd, name_of(worker, "user.a", number)));
}

/* Sets one, replaces it, reads it and removes it. */
static void use_one(struct worker *worker, int number)
{
	set_one(worker, 0);
	value[1]++;
	set_one(worker, 0);
	get_one(worker, 0);
	remove_one(worker, 0);
}

static void open_own_file(struct worker *worker)
{
	worker->fd = (int)must(open(name_of(worker, "file", 0), O_RDWR | O_CREAT, 0644));
}

static void set_many(struct worker *worker)
{
	open_own_file(worker);
	for (int number = 0; number < worker->benchmark->mode; number++)
		set_one(worker, number);
}

static void list_all(struct worker *worker, int number)
{
	must(flistxattr(worker->fd, value, sizeof(value)));
}

static void set_and_fsync(struct worker *worker, int number)
{
	set_one(worker, number);
	must(fsync(worker->fd));
}

static void unlink_with_attributes(struct worker *worker, int number)
{
	set_many(worker);
	close(worker->fd);
	must(unlink(name_of(worker, "file", 0)));
}

static void set_default_acl(struct worker *worker)
{
	const struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry entries[5];
	} acl = { { POSIX_ACL_XATTR_VERSION },
		  { { ACL_USER_OBJ, 7 },
		    { ACL_USER, 5, SOME_USER },
		    { ACL_GROUP_OBJ, 5 },
		    { ACL_MASK, 7 },
		    { ACL_OTHER, 5 } } };

	must(setxattr(".", "system.posix_acl_default", &acl, sizeof(acl), 0));
}

static void inherit_acl(struct worker *worker, int number)
{
	create_file(name_of(worker, "file", number));
	must(chmod(name_of(worker, "file", number), 0640));
}

static void ask_for_room(struct worker *worker, int number)
{
	struct statfs room;

	must(fstatfs(worker->fd, &room));
}

static void set_and_get_quota(struct worker *worker, int number)
{
	struct dqblk limits = { .dqb_bhardlimit = MIB, .dqb_valid = QIF_BLIMITS };
	int user = SOME_USER + number;

	must(syscall(SYS_quotactl_fd, worker->fd, QCMD((unsigned int)Q_SETQUOTA, USRQUOTA), user,
		     &limits));
	must(syscall(SYS_quotactl_fd, worker->fd, QCMD((unsigned int)Q_GETQUOTA, USRQUOTA), user,
		     &limits));
}

static void lock_file(struct worker *worker, int number)
{
	must(flock(worker->fd, LOCK_SH));
	must(flock(worker->fd, LOCK_UN));
}

static void lock_range(struct worker *worker, int number)
{
	struct flock range = { F_WRLCK, SEEK_SET, worker->index * PAGE, PAGE };

	must(fcntl(worker->fd, F_SETLK, &range));
	range.l_type = F_UNLCK;
	must(fcntl(worker->fd, F_SETLK, &range));
}

const struct benchmark attributes_benchmarks[] = {
	{ "chmod", FILES, 256, open_file, change_mode },
	{ "chown", FILES, 128, open_file, change_owner },
	{ "utimes", FILES, 256, open_file, change_times },
	{ "chattr", FILES, 128, open_file, change_flags },
	{ "xattr-small", FILES, 64, open_file, use_one, 16 },
	{ "xattr-large", FILES, 32, open_own_file, use_one, 3 * KIB },
	{ "xattr-huge", FILES, 16, open_own_file, use_one, 8 * KIB },
	{ "xattr-set", FILES, MANY_ATTRIBUTES, open_own_file, set_one, 8 },
	{ "xattr-set-large", FILES, MANY_ATTRIBUTES, open_own_file, set_one, 200 },
	{ "xattr-get", FILES, 256, set_many, get_one, 8, .mode = MANY_ATTRIBUTES },
	{ "xattr-list", FILES, 32, set_many, list_all, 8, .mode = MANY_ATTRIBUTES },
	{ "xattr-remove", FILES, MANY_ATTRIBUTES, set_many, remove_one, 8,
	  .mode = MANY_ATTRIBUTES },
	{ "xattr-remove-large", FILES, MANY_ATTRIBUTES, set_many, remove_one, 200,
	  .mode = MANY_ATTRIBUTES },
	{ "xattr-fsync", FILES, 24, open_own_file, set_and_fsync, 8 },
	{ "xattr-unlink", FILES, 16, NULL, unlink_with_attributes, 200, .mode = 8 },
	{ "acl-inherit", FILES, 64, set_default_acl, inherit_acl },
	{ "statfs", FILES, 256, open_file, ask_for_room },
	{ "quota", ON_FILES, 32, open_file, set_and_get_quota },
	{ "flock", FILES, 128, open_file, lock_file },
	{ "lock-range", FILES, 128, open_file, lock_range },
	{ 0 },
};
