// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads and writes, by plain system calls. */
#include <sys/uio.h>

#include "runner/micro/micro.h"

#ifndef RWF_DONTCACHE
#define RWF_DONTCACHE 0x80
#endif
#define VECTORS 16

void read_one(struct worker *worker, int number)
{
	struct iovec vector = { worker->buffer, worker->benchmark->bytes };
	long offset = offset_of(worker, number), bytes = worker->benchmark->bytes;

	if (worker->benchmark->mode)
		must_move(preadv2(worker->fd, &vector, 1, offset, worker->benchmark->mode), bytes);
	else
		must_move(pread(worker->fd, worker->buffer, bytes, offset), bytes);
}

void write_one(struct worker *worker, int number)
{
	struct iovec vector = { worker->buffer, worker->benchmark->bytes };
	long offset = offset_of(worker, number), bytes = worker->benchmark->bytes;

	if (worker->benchmark->mode)
		must_move(pwritev2(worker->fd, &vector, 1, offset, worker->benchmark->mode), bytes);
	else
		must_move(pwrite(worker->fd, worker->buffer, bytes, offset), bytes);
}

/* Backwards through the buffer, so that no two of them make one segment. */
static void scatter(const struct worker *worker, struct iovec vectors[VECTORS])
{
	long each = worker->benchmark->bytes / VECTORS;

	for (int i = 0; i < VECTORS; i++)
		vectors[i] = (struct iovec){ worker->buffer + (VECTORS - 1 - i) * each, each };
}

static void read_vectors(struct worker *worker, int number)
{
	struct iovec vectors[VECTORS];

	scatter(worker, vectors);
	must_move(preadv(worker->fd, vectors, VECTORS, offset_of(worker, number)),
		  worker->benchmark->bytes);
}

static void write_vectors(struct worker *worker, int number)
{
	struct iovec vectors[VECTORS];

	scatter(worker, vectors);
	must_move(pwritev(worker->fd, vectors, VECTORS, offset_of(worker, number)),
		  worker->benchmark->bytes);
}

static void append(struct worker *worker, int number)
{
	must_move(write(worker->fd, worker->buffer, worker->benchmark->bytes),
		  worker->benchmark->bytes);
}

static void append_and_fsync(struct worker *worker, int number)
{
	append(worker, number);
	must(fsync(worker->fd));
}

static void write_and_fsync(struct worker *worker, int number)
{
	write_one(worker, number);
	must(fsync(worker->fd));
}

static void write_and_fdatasync(struct worker *worker, int number)
{
	write_one(worker, number);
	must(fdatasync(worker->fd));
}

static void write_and_sync_range(struct worker *worker, int number)
{
	write_one(worker, number);
	must(sync_file_range(worker->fd, offset_of(worker, number), worker->benchmark->bytes,
			     SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER));
}

static void read_ahead_and_forget(struct worker *worker, int number)
{
	must(readahead(worker->fd, offset_of(worker, number), worker->benchmark->bytes));
	read_one(worker, number);
	posix_fadvise(worker->fd, offset_of(worker, number), worker->benchmark->bytes,
		      POSIX_FADV_DONTNEED);
}

/* Compressors and thin disks treat pages that are empty, or nearly so, apart. */
static void open_with_zeros(struct worker *worker)
{
	open_data(worker);
	memset(worker->buffer, 0, worker->benchmark->bytes);
	for (long page = PAGE; page < worker->benchmark->bytes; page += 2 * PAGE)
		worker->buffer[page + PAGE / 2] = 1;
}

static void open_both_ways(struct worker *worker)
{
	open_data(worker);
	worker->other_fd = (int)must(open(worker->mount_point ? "data" : worker->path, O_RDWR));
}

/* The direct write has to write the dirty page out first, and to drop it. */
static void write_both_ways(struct worker *worker, int number)
{
	must_move(pwrite(worker->other_fd, worker->buffer, PAGE, offset_of(worker, number)), PAGE);
	write_one(worker, number);
}

#define RANDOM .is_random = true
#define APPEND_TO(flags) O_APPEND | (flags), EMPTY

const struct benchmark data_benchmarks[] = {
	{ "direct-read-512", BOTH, 256, open_data, read_one, 512, O_DIRECT, RANDOM },
	{ "direct-read-4k", BOTH, 256, open_data, read_one, PAGE, O_DIRECT, RANDOM,
	  .span = 256 * KIB },
	{ "direct-read-64k", BOTH, 32, open_data, read_one, 64 * KIB, O_DIRECT, .span = 256 * KIB },
	{ "direct-read-1m", BOTH, 4, open_data, read_one, MIB, O_DIRECT },
	{ "direct-read-4m", BOTH, 2, open_data, read_one, 4 * MIB, O_DIRECT },
	{ "direct-readv", BOTH, 32, open_data, read_vectors, 64 * KIB, O_DIRECT,
	  .span = 256 * KIB },
	{ "direct-read-hole", FILES, 256, open_data, read_one, PAGE, O_DIRECT, HOLE, RANDOM },
	{ "direct-write-512", BOTH, 128, open_data, write_one, 512, O_DIRECT, RANDOM },
	{ "direct-write-4k", BOTH, 128, open_data, write_one, PAGE, O_DIRECT, RANDOM,
	  .span = 256 * KIB },
	{ "direct-write-64k", BOTH, 16, open_data, write_one, 64 * KIB, O_DIRECT,
	  .span = 256 * KIB },
	{ "direct-write-1m", BOTH, 2, open_data, write_one, MIB, O_DIRECT },
	{ "direct-write-4m", BOTH, 1, open_data, write_one, 4 * MIB, O_DIRECT, HOLE },
	{ "direct-writev", BOTH, 16, open_data, write_vectors, 64 * KIB, O_DIRECT,
	  .span = 256 * KIB },
	{ "direct-write-zeros", DISKS, 16, open_with_zeros, write_one, 64 * KIB, O_DIRECT,
	  .span = 256 * KIB },
	{ "direct-write-hole", FILES, 64, open_data, write_one, PAGE, O_DIRECT, HOLE, RANDOM,
	  .span = 4 * MIB },
	{ "direct-write-512-hole", FILES, 64, open_data, write_one, 512, O_DIRECT, HOLE, RANDOM,
	  .span = 4 * MIB },
	{ "direct-write-unwritten", FILES, 64, open_data, write_one, PAGE, O_DIRECT, UNWRITTEN,
	  RANDOM, .span = 4 * MIB },
	{ "direct-write-dsync", BOTH, 64, open_data, write_one, PAGE, O_DIRECT | O_DSYNC, RANDOM },
	{ "direct-write-cached", BOTH, 32, open_both_ways, write_both_ways, PAGE, O_DIRECT,
	  RANDOM },
	{ "direct-append", FILES, 64, open_data, append, PAGE, APPEND_TO(O_DIRECT) },

	{ "read-cold-4k", BOTH, 128, open_data, read_one, PAGE, RANDOM, .span = MIB },
	{ "read-cold-128k", BOTH, 16, open_data, read_one, 128 * KIB, .span = 2 * MIB },
	{ "read-warm-512", BOTH, 1024, open_data, read_one, 512, 0, CACHED, RANDOM,
	  .span = 256 * KIB },
	{ "read-warm-64k", BOTH, 32, open_data, read_vectors, 64 * KIB, 0, CACHED,
	  .span = 256 * KIB },
	{ "read-nowait", BOTH, 256, open_data, read_one, PAGE, 0, CACHED, .mode = RWF_NOWAIT,
	  .span = 256 * KIB },
	{ "read-uncached", BOTH, 16, open_data, read_one, 64 * KIB, .mode = RWF_DONTCACHE },
	{ "read-hole", FILES, 16, open_data, read_one, 64 * KIB, 0, HOLE },
	{ "read-fragmented", FILES, 16, open_data, read_one, 64 * KIB, 0, FRAGMENTED },
	{ "readahead", BOTH, 16, open_data, read_ahead_and_forget, 64 * KIB },
	{ "write-cold-512", BOTH, 128, open_data, write_one, 512, RANDOM, .span = MIB },
	{ "write-warm-4k", BOTH, 256, open_data, write_one, PAGE, 0, CACHED, RANDOM,
	  .span = 256 * KIB },
	{ "write-1m", BOTH, 2, open_data, write_one, MIB, 0, EMPTY, .span = 2 * MIB },
	{ "writev", BOTH, 16, open_data, write_vectors, 64 * KIB, .span = 256 * KIB },
	{ "write-uncached", BOTH, 16, open_data, write_one, 64 * KIB, .mode = RWF_DONTCACHE },
	{ "write-hole", FILES, 128, open_data, write_one, PAGE, 0, HOLE, RANDOM, .span = 8 * MIB },
	{ "write-unwritten", FILES, 128, open_data, write_one, PAGE, 0, UNWRITTEN, RANDOM,
	  .span = 8 * MIB },
	{ "write-fragmented", FILES, 128, open_data, write_one, PAGE, 0, FRAGMENTED, RANDOM },
	{ "append-100", FILES, 512, open_data, append, 100, APPEND_TO(0) },
	{ "append-64k", FILES, 16, open_data, append, 64 * KIB, APPEND_TO(0) },

	{ "append-fsync", FILES, 32, open_data, append_and_fsync, PAGE, APPEND_TO(0) },
	{ "write-fsync", BOTH, 32, open_data, write_and_fsync, PAGE, RANDOM },
	{ "write-fdatasync", BOTH, 32, open_data, write_and_fdatasync, PAGE, RANDOM },
	{ "write-dsync", BOTH, 32, open_data, write_one, PAGE, O_DSYNC, HOLE, RANDOM, .span = MIB },
	{ "sync-file-range", BOTH, 32, open_data, write_and_sync_range, 16 * KIB },
	{ 0 },
};
