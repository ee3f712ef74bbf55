// SPDX-License-Identifier: GPL-2.0-or-later
/* What is done to a filesystem as a whole. */
#include <linux/btrfs.h>
#include <linux/btrfs_tree.h>
#include <linux/fs.h>
#include <linux/fsmap.h>
#include <mntent.h>
#include <sys/syscall.h>
#include <sys/mman.h>

#include "runner/micro/micro.h"

/* ext4, XFS, f2fs and btrfs share this one. */
#define SHUT_DOWN _IOR('X', 125, uint32_t)
#define AFTER_FLUSHING_LOG 1
#define MAPPINGS_ASKED 128
#define SOME_FILES 16

static struct mntent mounted;

static void open_top(struct worker *worker)
{
	worker->other_fd = (int)must(open(worker->mount_point, O_RDONLY | O_DIRECTORY));
}

static void write_some_files(struct worker *worker)
{
	worker->buffer = new_buffer(4 * PAGE);
	for (int number = 0; number < SOME_FILES; number++) {
		int fd = (int)must(open(name_of(worker, "file", number), O_RDWR | O_CREAT, 0644));

		must_move(pwrite(fd, worker->buffer, 4 * PAGE, 0), 4 * PAGE);
		close(fd);
	}
}

static void open_used_top(struct worker *worker)
{
	write_some_files(worker);
	open_top(worker);
}

/* The filesystem would refuse the words of the mount itself. */
static char *own_options(char *options)
{
	char *own = calloc(1, strlen(options) + 2), *end = own;

	for (char *word; (word = strsep(&options, ","));)
		if (strcmp(word, "rw") != 0 && strcmp(word, "relatime") != 0)
			end = stpcpy(stpcpy(end, word), ",");
	return own;
}

static void find_mount(struct worker *worker)
{
	FILE *table = setmntent("/proc/self/mounts", "r");

	for (struct mntent *row; table && (row = getmntent(table));)
		if (!strcmp(row->mnt_dir, worker->mount_point) && *row->mnt_fsname == '/')
			mounted = (struct mntent){ strdup(row->mnt_fsname), strdup(row->mnt_dir),
						   strdup(row->mnt_type),
						   own_options(row->mnt_opts) };
	errno = ENOTBLK;
	if (!mounted.mnt_dir)
		give_up(worker->mount_point);
	endmntent(table);
}

static void mount_with(unsigned long flags)
{
	must(syscall(SYS_mount, mounted.mnt_fsname, mounted.mnt_dir, mounted.mnt_type, flags,
		     flags ? NULL : mounted.mnt_opts));
}

static void leave_mount(struct worker *worker)
{
	write_some_files(worker);
	find_mount(worker);
	must(chdir("/"));
}

static void unmount_and_mount(struct worker *worker, int number)
{
	must(syscall(SYS_umount2, mounted.mnt_dir, 0));
	mount_with(0);
}

static void remount(struct worker *worker, int number)
{
	mount_with(MS_REMOUNT | MS_RDONLY);
	mount_with(MS_REMOUNT);
}

static void log_changes(struct worker *worker, int number)
{
	int fd = (int)must(open(name_of(worker, "logged", number), O_RDWR | O_CREAT, 0644));

	must_move(pwrite(fd, worker->buffer, PAGE, PAGE), PAGE);
	must(link(name_of(worker, "logged", number), name_of(worker, "link", number)));
	must(unlink(name_of(worker, "file", number)));
	must(fsync(fd));
	close(fd);
}

/* The next mount has to replay the log. */
static void crash_and_mount(struct worker *worker, int number)
{
	uint32_t how = AFTER_FLUSHING_LOG;

	for (int file = 0; file < SOME_FILES; file++)
		log_changes(worker, file);
	must(chdir("/"));
	open_top(worker);
	must(ioctl(worker->other_fd, SHUT_DOWN, &how));
	close(worker->other_fd);
	unmount_and_mount(worker, number);
}

static void prepare_crash(struct worker *worker)
{
	write_some_files(worker);
	find_mount(worker);
}

static void create_and_sync(struct worker *worker, int number)
{
	create_file(name_of(worker, "file", number));
	must(syncfs(worker->other_fd));
}

static void create_and_freeze(struct worker *worker, int number)
{
	create_file(name_of(worker, "file", number));
	must(ioctl(worker->other_fd, FIFREEZE, 0));
	must(ioctl(worker->other_fd, FITHAW, 0));
}

static void trim(struct worker *worker, int number)
{
	must(ioctl(worker->other_fd, FITRIM, &(struct fstrim_range){ 0, 64 * MIB }));
}

static void map_space(struct worker *worker, int number)
{
	struct fsmap_head *head = (struct fsmap_head *)worker->buffer;

	*head = (struct fsmap_head){ .fmh_count = MAPPINGS_ASKED };
	head->fmh_keys[1] = (struct fsmap){ UINT32_MAX, UINT32_MAX, UINT64_MAX, UINT64_MAX,
					    UINT64_MAX };
	must(ioctl(worker->other_fd, FS_IOC_GETFSMAP, head));
}

static void name_volume(struct btrfs_ioctl_vol_args *volume, const char *name)
{
	snprintf(volume->name, sizeof(volume->name), "%s", name);
}

static void open_subvolume(struct worker *worker)
{
	struct btrfs_ioctl_vol_args volume = { 0 };

	worker->fd = (int)must(open(".", O_RDONLY | O_DIRECTORY));
	name_volume(&volume, "volume");
	must(ioctl(worker->fd, BTRFS_IOC_SUBVOL_CREATE, &volume));
	must(chdir("volume"));
	write_some_files(worker);
	worker->other_fd = (int)must(open(".", O_RDONLY | O_DIRECTORY));
}

/* The write has to copy what the snapshot shares. */
static void snapshot_and_delete(struct worker *worker, int number)
{
	struct btrfs_ioctl_vol_args snapshot = { worker->other_fd };

	name_volume(&snapshot, "snapshot");
	must(ioctl(worker->fd, BTRFS_IOC_SNAP_CREATE, &snapshot));
	write_text(name_of(worker, "file", number), "changed");
	must(ioctl(worker->fd, BTRFS_IOC_SNAP_DESTROY, &snapshot));
}

static void open_snapshot(struct worker *worker)
{
	struct btrfs_ioctl_vol_args_v2 snapshot = { .flags = BTRFS_SUBVOL_RDONLY,
						    .name = "snapshot" };

	open_subvolume(worker);
	snapshot.fd = worker->other_fd;
	must(ioctl(worker->fd, BTRFS_IOC_SNAP_CREATE_V2, &snapshot));
	worker->other_fd = (int)must(open("../snapshot", O_RDONLY | O_DIRECTORY));
}

static void send_snapshot(struct worker *worker, int number)
{
	struct btrfs_ioctl_send_args send = { .send_fd = must(memfd_create("stream", 0)) };

	must(ioctl(worker->other_fd, BTRFS_IOC_SEND, &send));
	close((int)send.send_fd);
}

static void delete_snapshot(struct worker *worker)
{
	struct btrfs_ioctl_vol_args snapshot = { .name = "snapshot" };

	must(ioctl(worker->fd, BTRFS_IOC_SNAP_DESTROY, &snapshot));
}

static void scrub(struct worker *worker, int number)
{
	struct btrfs_ioctl_scrub_args scrub = { .devid = 1, .end = UINT64_MAX };

	must(ioctl(worker->other_fd, BTRFS_IOC_SCRUB, &scrub));
}

static void balance(struct worker *worker, int number)
{
	struct btrfs_ioctl_balance_args balance = { .flags = BTRFS_BALANCE_DATA |
							     BTRFS_BALANCE_METADATA };

	must(ioctl(worker->other_fd, BTRFS_IOC_BALANCE_V2, &balance));
}

static void open_scattered(struct worker *worker)
{
	open_data(worker);
	for (int number = 0; number < worker->span / PAGE; number += 2)
		must_move(pwrite(worker->fd, worker->buffer, PAGE, number * PAGE), PAGE);
}

static void defragment(struct worker *worker, int number)
{
	must(ioctl(worker->fd, BTRFS_IOC_DEFRAG, NULL));
}

#define WHOLE (ON_FILES | IN_GUEST | SETS_UP)

const struct benchmark volumes_benchmarks[] = {
	{ "syncfs", FILES, 16, open_top, create_and_sync },
	{ "freeze", ON_FILES | IN_GUEST, 4, open_top, create_and_freeze },
	{ "fstrim", ON_FILES, 1, open_used_top, trim },
	{ "fsmap", ON_FILES, 8, open_used_top, map_space },
	{ "snapshot", ON_FILES, 4, open_subvolume, snapshot_and_delete },
	{ "send", ON_FILES, 2, open_snapshot, send_snapshot, .finish = delete_snapshot },
	{ "scrub", ON_FILES, 1, open_used_top, scrub },
	{ "balance", ON_FILES, 1, open_used_top, balance },
	{ "defragment", ON_FILES, 1, open_scattered, defragment, PAGE, .span = 256 * KIB },
	{ "remount", WHOLE, 2, leave_mount, remount },
	{ "mount", WHOLE, 2, leave_mount, unmount_and_mount },
	{ "mount-after-crash", WHOLE, 1, prepare_crash, crash_and_mount },
	{ 0 },
};
