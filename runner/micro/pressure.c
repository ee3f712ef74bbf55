// SPDX-License-Identifier: GPL-2.0-or-later
/* I/O that has to wait for memory: throttled writers, reclaim and swap. */
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/swap.h>

#include "runner/micro/micro.h"

#define HIERARCHY "/run/patchbench-micro-cgroup"
#define GROUP HIERARCHY "/patchbench-micro"
#define LITTLE_MEMORY "2M"
#define DIRTY_BYTES "/proc/sys/vm/dirty_bytes"
#define DIRTY_RATIO "/proc/sys/vm/dirty_ratio"
#define SWAP_VERSION_AT 1024
#define SWAP_SIGNATURE "SWAPSPACE2"

static char dirty_ratio[32];

static void allow_little_dirt(struct worker *worker)
{
	open_data(worker);
	snprintf(dirty_ratio, sizeof(dirty_ratio), "%s", read_text(DIRTY_RATIO));
	write_text(DIRTY_BYTES, "1048576");
}

static void allow_usual_dirt(struct worker *worker)
{
	write_text(DIRTY_RATIO, dirty_ratio);
}

static void enter_small_group(struct worker *worker)
{
	open_data(worker);
	mkdir(HIERARCHY, 0755);
	if (access(HIERARCHY "/cgroup.procs", F_OK))
		must(mount("cgroup2", HIERARCHY, "cgroup2", 0, NULL));
	write_text(HIERARCHY "/cgroup.subtree_control", "+memory +io");
	mkdir(GROUP, 0755);
	write_text(GROUP "/memory.high", LITTLE_MEMORY);
	write_text(GROUP "/cgroup.procs", "0");
}

/* The controllers would make all later I/O of this boot dearer. */
static void leave_small_group(struct worker *worker)
{
	write_text(HIERARCHY "/cgroup.procs", "0");
	must(rmdir(GROUP));
	write_text(HIERARCHY "/cgroup.subtree_control", "-memory -io");
	must(umount(HIERARCHY));
}

static const char *swap_area(const struct worker *worker)
{
	return worker->mount_point ? "data" : worker->path;
}

static void start_swapping(struct worker *worker)
{
	uint32_t version_and_last_page[2] = { 1 };

	open_data(worker);
	version_and_last_page[1] = worker->span / PAGE - 1;
	memset(worker->buffer, 0, PAGE);
	memcpy(worker->buffer + SWAP_VERSION_AT, version_and_last_page,
	       sizeof(version_and_last_page));
	memcpy(worker->buffer + PAGE - (sizeof(SWAP_SIGNATURE) - 1), SWAP_SIGNATURE,
	       sizeof(SWAP_SIGNATURE) - 1);
	must_move(pwrite(worker->fd, worker->buffer, PAGE, 0), PAGE);
	forget_pages(worker->fd);
	close(worker->fd);
	worker->fd = -1;
	must(swapon(swap_area(worker), 0));
	worker->map = aligned_alloc(PAGE, worker->benchmark->bytes);
	memcpy(worker->map, worker->buffer + PAGE, worker->benchmark->bytes);
}

static void swap_out_and_in(struct worker *worker, int number)
{
	must(madvise(worker->map, worker->benchmark->bytes, MADV_PAGEOUT));
	for (long at = 0; at < worker->benchmark->bytes; at += PAGE)
		worker->map[at]++;
}

static void stop_swapping(struct worker *worker)
{
	must(swapoff(swap_area(worker)));
}

#define ALONE (ON_FILES | ON_DISKS | IN_GUEST)

const struct benchmark pressure_benchmarks[] = {
	{ "writeback", ALONE, 64, allow_little_dirt, write_one, 64 * KIB, 0, EMPTY, .span = 4 * MIB,
	  .finish = allow_usual_dirt },
	{ "reclaim-read", ALONE, 64, enter_small_group, read_one, 64 * KIB, .span = 4 * MIB,
	  .finish = leave_small_group },
	{ "reclaim-write", ALONE, 64, enter_small_group, write_one, 64 * KIB, 0, EMPTY,
	  .span = 4 * MIB, .finish = leave_small_group },
	{ "swap", ALONE, 8, start_swapping, swap_out_and_in, 64 * KIB, .span = 2 * MIB,
	  .finish = stop_swapping },
	{ 0 },
};
