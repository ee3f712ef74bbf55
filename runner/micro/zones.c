// SPDX-License-Identifier: GPL-2.0-or-later
/* Zones are written in order, managed and reported. Each worker has one of its own. */
#include <linux/blkzoned.h>

#include "runner/micro/micro.h"

#define SECTOR_BYTES 512
#define ZONES_ASKED 32

static long zone_start(const struct worker *worker)
{
	return worker->index * worker->span;
}

static void manage(const struct worker *worker, unsigned long request)
{
	struct blk_zone_range zone = { zone_start(worker) / SECTOR_BYTES,
				       worker->span / SECTOR_BYTES };

	must(ioctl(worker->fd, request, &zone));
}

static void open_zone(struct worker *worker)
{
	uint32_t sectors;

	worker->buffer = new_buffer(128 * KIB);
	worker->fd = (int)must(open(worker->path, O_RDWR | worker->benchmark->open_flags));
	must(ioctl(worker->fd, BLKGETZONESZ, &sectors));
	worker->span = (long)sectors * SECTOR_BYTES;
	manage(worker, BLKRESETZONE);
}

static void write_on(struct worker *worker, int number)
{
	long bytes = worker->benchmark->bytes;

	must_move(pwrite(worker->fd, worker->buffer, bytes, zone_start(worker) + number * bytes),
		  bytes);
}

static void read_written(struct worker *worker, int number)
{
	must_move(pread(worker->fd, worker->buffer, PAGE, zone_start(worker) + number * PAGE),
		  PAGE);
}

static void go_through_states(struct worker *worker, int number)
{
	manage(worker, BLKOPENZONE);
	write_on(worker, 0);
	manage(worker, BLKCLOSEZONE);
	manage(worker, BLKFINISHZONE);
	manage(worker, BLKRESETZONE);
}

static void report(struct worker *worker, int number)
{
	struct blk_zone_report *zones = (struct blk_zone_report *)worker->buffer;

	*zones = (struct blk_zone_report){ .nr_zones = ZONES_ASKED };
	must(ioctl(worker->fd, BLKREPORTZONE, zones));
}

#define ZONES (ON_ZONES | PARALLEL)

const struct benchmark zones_benchmarks[] = {
	{ "zone-write-4k", ZONES, 128, open_zone, write_on, PAGE, O_DIRECT },
	{ "zone-write-128k", ZONES, 16, open_zone, write_on, 128 * KIB, O_DIRECT },
	{ "zone-write-dsync", ZONES, 64, open_zone, write_on, PAGE, O_DIRECT | O_DSYNC },
	{ "zone-read", ZONES, 128, open_zone, read_written, PAGE, O_DIRECT },
	{ "zone-manage", ZONES, 16, open_zone, go_through_states, PAGE, O_DIRECT },
	{ "zone-report", ZONES, 32, open_zone, report, PAGE, O_DIRECT },
	{ 0 },
};
