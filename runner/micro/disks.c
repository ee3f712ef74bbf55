// SPDX-License-Identifier: GPL-2.0-or-later
/* What a disk is asked beside reads and writes, and the files that tell of it. */
#include <glob.h>
#include <linux/fs.h>
#include <linux/hdreg.h>
#include <linux/nvme_ioctl.h>
#include <scsi/sg.h>

#include "runner/micro/micro.h"

#define SCSI_READ_10 0x28
#define NVME_READ 2
#define SECTOR_BYTES 512

static void open_disk(struct worker *worker)
{
	worker->span = 8 * MIB;
	worker->buffer = new_buffer(PAGE);
	worker->fd = (int)must(open(worker->path, O_RDWR | worker->benchmark->open_flags));
}

static void ask_for_range(struct worker *worker, int number)
{
	uint64_t range[2] = { offset_of(worker, number), worker->benchmark->bytes };

	must(ioctl(worker->fd, worker->benchmark->mode, range));
}

static void allocate(struct worker *worker, int number)
{
	must(fallocate(worker->fd, worker->benchmark->mode, offset_of(worker, number),
		       worker->benchmark->bytes));
}

static void flush(struct worker *worker, int number)
{
	must(fsync(worker->fd));
}

static void open_and_ask_sizes(struct worker *worker, int number)
{
	static const unsigned long questions[] = { BLKGETSIZE64, BLKSSZGET, BLKPBSZGET, BLKIOMIN,
						   BLKIOOPT,	 BLKRAGET,  BLKROGET,	BLKBSZGET };
	int fd = (int)must(open(worker->path, O_RDONLY));
	uint64_t answer;

	for (size_t i = 0; i < sizeof(questions) / sizeof(*questions); i++)
		must(ioctl(fd, questions[i], &answer));
	close(fd);
}

static void read_by_scsi_command(struct worker *worker, int number)
{
	unsigned char command[10] = { SCSI_READ_10, [4] = number, [8] = PAGE / SECTOR_BYTES };
	struct sg_io_hdr request = { .interface_id = 'S',
				     .dxfer_direction = SG_DXFER_FROM_DEV,
				     .cmd_len = sizeof(command),
				     .dxfer_len = PAGE,
				     .dxferp = worker->buffer,
				     .cmdp = command };

	must(ioctl(worker->fd, SG_IO, &request));
	errno = EIO;
	if (request.info & SG_INFO_CHECK)
		give_up("the SCSI command");
}

static void read_by_nvme_command(struct worker *worker, int number)
{
	struct nvme_passthru_cmd command = { .opcode = NVME_READ,
					     .nsid = must(ioctl(worker->fd, NVME_IOCTL_ID)),
					     .addr = (uintptr_t)worker->buffer,
					     .data_len = SECTOR_BYTES,
					     .cdw10 = number };

	errno = EIO;
	if (must(ioctl(worker->fd, NVME_IOCTL_IO_CMD, &command)))
		give_up("the NVMe command");
}

static void read_diskstats(struct worker *worker, int number)
{
	read_text("/proc/diskstats");
}

static void read_partitions(struct worker *worker, int number)
{
	read_text("/proc/partitions");
}

static void read_statistics(struct worker *worker, int number)
{
	read_text(disk_attribute(worker, "stat"));
	read_text(disk_attribute(worker, "inflight"));
}

/* Some are folders, and some can only be written. */
static void read_matching(const struct worker *worker, const char *pattern)
{
	glob_t found;

	errno = ENOENT;
	if (glob(pattern, GLOB_BRACE, NULL, &found))
		give_up(pattern);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		int fd = open(found.gl_pathv[i], O_RDONLY);

		while (read(fd, worker->buffer, PAGE) > 0)
			;
		close(fd);
	}
	globfree(&found);
}

static void read_attributes(struct worker *worker, int number)
{
	read_matching(worker,
		      disk_attribute(worker,
				     "{.,queue,queue/iosched,mq/*,integrity,md,dm,loop,device}/*"));
}

static void read_debugfs(struct worker *worker, int number)
{
	read_matching(worker, text_of("/sys/kernel/debug/block%s/{*,*/*,*/*/*}",
				      strrchr(worker->path, '/')));
}

static void read_cgroup_statistics(struct worker *worker, int number)
{
	read_matching(worker, "/run/patchbench-cgroup2-*/{.,*}/io.*");
}

const struct benchmark disks_benchmarks[] = {
	{ "discard-4k", DISKS, 128, open_disk, ask_for_range, PAGE, O_DIRECT, .is_random = true,
	  .mode = BLKDISCARD },
	{ "discard-4m", DISKS, 4, open_disk, ask_for_range, 4 * MIB, O_DIRECT, .mode = BLKDISCARD },
	{ "write-zeroes-4k", DISKS, 128, open_disk, ask_for_range, PAGE, O_DIRECT,
	  .is_random = true, .mode = BLKZEROOUT },
	{ "write-zeroes-4m", DISKS, 2, open_disk, ask_for_range, 4 * MIB, O_DIRECT,
	  .mode = BLKZEROOUT },
	{ "disk-zero-range", DISKS, 16, open_disk, allocate, 64 * KIB, O_DIRECT,
	  .mode = FALLOC_FL_ZERO_RANGE },
	{ "flush", DISKS, 128, open_disk, flush, .open_flags = O_DIRECT },
	{ "disk-open-close", DISKS, 64, NULL, open_and_ask_sizes },
	{ "scsi-command", DISKS, 128, open_disk, read_by_scsi_command },
	{ "nvme-command", DISKS | PASSES_THROUGH, 128, open_disk, read_by_nvme_command },
	{ "proc-diskstats", DISKS, 32, NULL, read_diskstats },
	{ "proc-partitions", DISKS, 32, NULL, read_partitions },
	{ "sysfs-stat", DISKS, 64, NULL, read_statistics },
	{ "sysfs-attributes", ON_DISKS | ON_ZONES, 2, open_disk, read_attributes },
	{ "debugfs-attributes", ON_DISKS | ON_ZONES | IN_GUEST, 2, open_disk, read_debugfs },
	{ "cgroup-stat", ON_DISKS | IN_GUEST, 8, open_disk, read_cgroup_statistics },
	{ 0 },
};
