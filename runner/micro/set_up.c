// SPDX-License-Identifier: GPL-2.0-or-later
/* Disks are made, changed and taken down. */
#include <glob.h>
#include <linux/blkpg.h>
#include <linux/dm-ioctl.h>
#include <linux/fs.h>
#include <linux/loop.h>

#include "runner/micro/micro.h"

#define NULL_DISK "/sys/kernel/config/nullb/patchbench-micro"
#define SECTOR_BYTES 512

static void make_null_disk(struct worker *worker, int number)
{
	must(mkdir(NULL_DISK, 0755));
	write_text(NULL_DISK "/size", "64");
	write_text(NULL_DISK "/power", "1");
	write_text(NULL_DISK "/power", "0");
	must(rmdir(NULL_DISK));
}

static void open_loop_control(struct worker *worker)
{
	worker->other_fd = (int)must(open("/dev/loop-control", O_RDWR));
	worker->fd = (int)must(open(worker->path, O_RDWR));
}

static void attach_loop(struct worker *worker, int number)
{
	long free_number = must(ioctl(worker->other_fd, LOOP_CTL_GET_FREE));
	int loop = (int)must(open(text_of("/dev/loop%ld", free_number), O_RDWR));
	struct loop_config config = { .fd = worker->fd };

	must(ioctl(loop, LOOP_CONFIGURE, &config));
	must(ioctl(loop, LOOP_SET_CAPACITY));
	must(ioctl(loop, LOOP_CLR_FD));
	close(loop);
}

static void open_mapper(struct worker *worker)
{
	worker->other_fd = (int)must(open("/dev/mapper/control", O_RDWR));
}

static void ask_mapper(const struct worker *worker, unsigned long request)
{
	struct {
		struct dm_ioctl head;
		struct dm_target_spec target;
		char parameters[256];
	} message = { { { DM_VERSION_MAJOR },
			sizeof(message),
			sizeof(message.head),
			request == DM_TABLE_LOAD,
			.name = "patchbench-micro" },
		      { .length = MIB / SECTOR_BYTES, .target_type = "linear" } };

	snprintf(message.parameters, sizeof(message.parameters), "%s 0", worker->path);
	must(ioctl(worker->other_fd, request, &message));
}

/* Without a flag, DM_DEV_SUSPEND resumes. */
static void make_mapped_disk(struct worker *worker, int number)
{
	ask_mapper(worker, DM_DEV_CREATE);
	ask_mapper(worker, DM_TABLE_LOAD);
	ask_mapper(worker, DM_DEV_SUSPEND);
	ask_mapper(worker, DM_DEV_REMOVE);
}

static void open_disk(struct worker *worker)
{
	worker->fd = (int)must(open(worker->path, O_RDWR));
}

static void add_and_delete_partition(struct worker *worker, int number)
{
	struct blkpg_partition partition = { .start = MIB, .length = MIB, .pno = 1 };

	must(ioctl(worker->fd, BLKPG,
		   &(struct blkpg_ioctl_arg){ BLKPG_ADD_PARTITION, 0, sizeof(partition),
					      &partition }));
	must(ioctl(worker->fd, BLKPG,
		   &(struct blkpg_ioctl_arg){ BLKPG_DEL_PARTITION, 0, sizeof(partition),
					      &partition }));
}

static void rescan(struct worker *worker, int number)
{
	must(ioctl(worker->fd, BLKRRPART));
}

/* A file that offers choices has the present one in brackets. */
static void set_and_restore(const struct worker *worker, const char *name, const char *value)
{
	const char *present = read_text(disk_attribute(worker, name));
	const char *chosen = strchr(present, '[') ? strchr(present, '[') + 1 : present;
	char before[64];

	snprintf(before, sizeof(before), "%.*s", (int)strcspn(chosen, "]\n"), chosen);
	write_text(disk_attribute(worker, name), value);
	write_text(disk_attribute(worker, name), before);
}

static void switch_scheduler(struct worker *worker, int number)
{
	set_and_restore(worker, "queue/scheduler", number % 2 ? "none" : "mq-deadline");
}

static void tune_queue(struct worker *worker, int number)
{
	set_and_restore(worker, "queue/nr_requests", "8");
	set_and_restore(worker, "queue/max_sectors_kb", "64");
	set_and_restore(worker, "queue/read_ahead_kb", "64");
	set_and_restore(worker, "queue/nomerges", "2");
	set_and_restore(worker, "queue/rq_affinity", "2");
	set_and_restore(worker, "queue/iostats", "0");
}

static void reset_nvme(struct worker *worker, int number)
{
	glob_t found;

	errno = ENODEV;
	if (glob("/sys/class/nvme/nvme*/reset_controller", 0, NULL, &found))
		give_up("an NVMe controller");
	write_text(found.gl_pathv[0], "1");
	globfree(&found);
}

static void rescan_scsi(struct worker *worker, int number)
{
	write_text(disk_attribute(worker, "device/rescan"), "1");
}

#define CHANGING (ON_DISKS | IN_GUEST | SETS_UP)

const struct benchmark set_up_benchmarks[] = {
	{ "null-blk-up-down", CHANGING, 2, NULL, make_null_disk },
	{ "loop-up-down", CHANGING, 4, open_loop_control, attach_loop },
	{ "dm-up-down", CHANGING, 2, open_mapper, make_mapped_disk },
	{ "partition-add-delete", CHANGING, 8, open_disk, add_and_delete_partition },
	{ "partition-rescan", CHANGING, 8, open_disk, rescan },
	{ "scheduler-switch", CHANGING, 2, NULL, switch_scheduler },
	{ "queue-tune", CHANGING, 1, NULL, tune_queue },
	{ "nvme-reset", CHANGING, 1, NULL, reset_nvme },
	{ "scsi-rescan", CHANGING, 4, NULL, rescan_scsi },
	{ 0 },
};
