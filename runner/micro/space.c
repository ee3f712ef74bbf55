// SPDX-License-Identifier: GPL-2.0-or-later
/* A file's blocks are allocated, freed, moved, shared and looked for. */
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <sys/statvfs.h>

#include "runner/micro/micro.h"

#define EXTENTS_ASKED 64
/* More than a leaf of any filesystem's tree of extents holds. */
#define MANY_EXTENTS 600
#define LARGEST_TO_FILL (1024 * MIB)

/* Every other place, so that no two extents merge. */
static void allocate(struct worker *worker, int number)
{
	long bytes = worker->benchmark->bytes;

	must(fallocate(worker->fd, worker->benchmark->mode, 2 * bytes * number, bytes));
}

static void shift(struct worker *worker, int number)
{
	must(fallocate(worker->fd, worker->benchmark->mode, PAGE * (number + 1), PAGE));
}

static void punch_within_pages(struct worker *worker, int number)
{
	must(fallocate(worker->fd, worker->benchmark->mode, offset_of(worker, number) + 100, PAGE));
}

static void shrink(struct worker *worker, int number)
{
	must(ftruncate(worker->fd, worker->span - (number + 1) * worker->benchmark->bytes + 100));
}

static void grow(struct worker *worker, int number)
{
	must_move(pwrite(worker->fd, worker->buffer, 10, number * PAGE), 10);
	must(ftruncate(worker->fd, (number + 1) * PAGE));
}

static void write_and_truncate(struct worker *worker, int number)
{
	must_move(pwrite(worker->fd, worker->buffer, worker->benchmark->bytes, 0),
		  worker->benchmark->bytes);
	must(ftruncate(worker->fd, 0));
}

static void write_and_punch(struct worker *worker, int number)
{
	must_move(pwrite(worker->fd, worker->buffer, 3 * PAGE, 4 * PAGE * number), 3 * PAGE);
	must(fallocate(worker->fd, worker->benchmark->mode, 4 * PAGE * number + PAGE, PAGE));
}

static void punch_and_fsync(struct worker *worker, int number)
{
	allocate(worker, number);
	must(fsync(worker->fd));
}

static void map_extents(struct worker *worker, int number)
{
	struct fiemap *map = (struct fiemap *)worker->buffer;

	*map = (struct fiemap){ .fm_length = FIEMAP_MAX_OFFSET, .fm_extent_count = EXTENTS_ASKED };
	must(ioctl(worker->fd, FS_IOC_FIEMAP, map));
}

static void map_block(struct worker *worker, int number)
{
	must(ioctl(worker->fd, FIBMAP, &number));
}

static void seek_data_and_hole(struct worker *worker, int number)
{
	off_t data = must(lseek(worker->fd, number * PAGE % (worker->span / 2), SEEK_DATA));

	must(lseek(worker->fd, data, SEEK_HOLE));
}

static void open_copy(struct worker *worker)
{
	open_data(worker);
	worker->other_fd = (int)must(open(name_of(worker, "copy", 0), O_RDWR | O_CREAT, 0644));
}

static void clone_range(struct worker *worker, int number)
{
	long offset = offset_of(worker, number);
	struct file_clone_range range = { worker->fd, offset, worker->benchmark->bytes, offset };

	must(ioctl(worker->other_fd, FICLONERANGE, &range));
}

static void open_clone(struct worker *worker)
{
	open_copy(worker);
	must(ioctl(worker->other_fd, FICLONE, worker->fd));
}

static void overwrite(struct worker *worker, int number)
{
	must_move(pwrite(worker->fd, worker->buffer, PAGE, offset_of(worker, number)), PAGE);
}

static void clone_and_unlink(struct worker *worker, int number)
{
	int fd = (int)must(open(name_of(worker, "clone", number), O_WRONLY | O_CREAT, 0644));

	must(ioctl(fd, FICLONE, worker->fd));
	must(fsync(fd));
	close(fd);
	must(unlink(name_of(worker, "clone", number)));
}

static void open_twin(struct worker *worker)
{
	open_copy(worker);
	write_out(worker->other_fd, worker->buffer, worker->span);
}

static void deduplicate(struct worker *worker, int number)
{
	struct file_dedupe_range *range = (struct file_dedupe_range *)worker->buffer;
	long offset = offset_of(worker, number);

	*range = (struct file_dedupe_range){ offset, worker->benchmark->bytes, 1 };
	range->info[0] = (struct file_dedupe_range_info){ worker->other_fd, offset };
	must(ioctl(worker->fd, FIDEDUPERANGE, range));
	errno = -range->info[0].status;
	must_move(errno ? -1 : (long)range->info[0].bytes_deduped, worker->benchmark->bytes);
}

static void allocate_many(struct worker *worker)
{
	open_data(worker);
	for (int number = 0; number < MANY_EXTENTS; number++)
		must(fallocate(worker->fd, 0, 2 * PAGE * number, PAGE));
}

static void truncate_in_steps(struct worker *worker, int number)
{
	int count = worker->benchmark->count;

	must(ftruncate(worker->fd, 2 * PAGE * MANY_EXTENTS / count * (count - 1 - number)));
}

/* All that is then free is single blocks, which lie apart. */
static void fragment_free_space(struct worker *worker)
{
	int filler = (int)must(open("filler", O_RDWR | O_CREAT, 0644));
	struct statvfs room;
	long filled = 0;

	open_data(worker);
	must(fstatvfs(filler, &room));
	errno = EFBIG;
	if (room.f_blocks * room.f_frsize > LARGEST_TO_FILL)
		give_up("the filesystem is too large to be filled");
	for (long bytes = 64 * MIB; bytes >= 64 * KIB; bytes /= 4)
		while (!fallocate(filler, 0, filled, bytes))
			filled += bytes;
	for (int number = 0; number < MANY_EXTENTS; number++)
		must(fallocate(filler, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			       filled / MANY_EXTENTS / PAGE * PAGE * number, PAGE));
	close(filler);
}

static void write_on(struct worker *worker, int number)
{
	must_move(write(worker->fd, worker->buffer, worker->benchmark->bytes),
		  worker->benchmark->bytes);
}

#define PUNCH (FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE)

const struct benchmark space_benchmarks[] = {
	{ "fallocate", FILES, 64, open_data, allocate, 64 * KIB, 0, EMPTY },
	{ "fallocate-keep-size", FILES, 64, open_data, allocate, 64 * KIB, 0, EMPTY,
	  .mode = FALLOC_FL_KEEP_SIZE },
	{ "fallocate-many", FILES, MANY_EXTENTS, open_data, allocate, PAGE, 0, EMPTY },
	{ "fallocate-large", ON_FILES, 2, open_data, allocate, 16 * MIB, 0, EMPTY },
	{ "punch-hole", FILES, 64, open_data, allocate, PAGE, .mode = PUNCH, .span = 512 * KIB },
	{ "punch-unaligned", FILES, 32, open_data, punch_within_pages, 4 * PAGE, 0, CACHED,
	  .mode = PUNCH },
	{ "punch-dirty", FILES, 32, open_data, write_and_punch, PAGE, 0, EMPTY, .mode = PUNCH },
	{ "punch-fsync", FILES, 24, open_data, punch_and_fsync, PAGE, .mode = PUNCH,
	  .span = 256 * KIB },
	{ "zero-range", FILES, 32, open_data, punch_within_pages, 4 * PAGE,
	  .mode = FALLOC_FL_ZERO_RANGE },
	{ "zero-blocks", FILES, 64, open_data, allocate, PAGE, .mode = FALLOC_FL_ZERO_RANGE,
	  .span = 512 * KIB },
	{ "collapse-range", ON_FILES, 32, open_data, shift, PAGE, .mode = FALLOC_FL_COLLAPSE_RANGE,
	  .span = 512 * KIB },
	{ "insert-range", FILES, 32, open_data, shift, PAGE, .mode = FALLOC_FL_INSERT_RANGE,
	  .span = 256 * KIB },
	{ "unshare-range", FILES, 32, open_clone, allocate, PAGE, .mode = FALLOC_FL_UNSHARE_RANGE,
	  .span = 256 * KIB },
	{ "truncate-down", ON_FILES, 64, open_data, shrink, 2 * PAGE, 0, CACHED },
	{ "truncate-up", FILES, 64, open_data, grow, PAGE, 0, EMPTY },
	{ "truncate-dirty", FILES, 32, open_data, write_and_truncate, 16 * KIB, 0, EMPTY },
	{ "truncate-fragmented", ON_FILES, 4, allocate_many, truncate_in_steps, PAGE, 0, EMPTY },
	{ "fiemap", FILES, 128, open_data, map_extents, PAGE, .span = 64 * KIB },
	{ "fiemap-fragmented", FILES, 16, open_data, map_extents, PAGE, 0, FRAGMENTED,
	  .span = 512 * KIB },
	{ "fibmap", FILES, 64, open_data, map_block, PAGE },
	{ "seek-hole", FILES, 128, open_data, seek_data_and_hole, PAGE, 0, FRAGMENTED,
	  .span = 256 * KIB },
	{ "reflink", FILES, 64, open_copy, clone_range, PAGE, .is_random = true },
	{ "reflink-unlink", FILES, 8, open_data, clone_and_unlink, PAGE, 0, FRAGMENTED,
	  .span = 128 * KIB },
	{ "reflink-write", FILES, 64, open_clone, overwrite, PAGE, .is_random = true,
	  .span = 512 * KIB },
	{ "reflink-direct-write", FILES, 32, open_clone, overwrite, PAGE, O_DIRECT,
	  .is_random = true, .span = 512 * KIB },
	{ "dedupe", ON_FILES, 16, open_twin, deduplicate, 16 * KIB },
	{ "aged-append", ON_FILES, 16, fragment_free_space, write_on, 32 * KIB, O_APPEND, EMPTY },
	{ "aged-fallocate", ON_FILES, 16, fragment_free_space, allocate, 32 * KIB, 0, EMPTY },
	{ 0 },
};
