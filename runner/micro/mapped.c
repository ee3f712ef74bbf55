// SPDX-License-Identifier: GPL-2.0-or-later
/* Data that moves without a read or a write: mmap, splice and copies. */
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "runner/micro/micro.h"

static int pipe_ends[2];

static void map_data(struct worker *worker)
{
	open_data(worker);
	worker->map = mmap(NULL, worker->span, PROT_READ | PROT_WRITE,
			   worker->benchmark->mode ?: MAP_SHARED, worker->fd, 0);
	if (worker->map == MAP_FAILED)
		give_up("mmap");
}

static void load(struct worker *worker, int number)
{
	worker->buffer[0] = *(volatile char *)(worker->map + offset_of(worker, number));
}

static void load_and_unmap(struct worker *worker, int number)
{
	load(worker, number);
	must(madvise(worker->map, worker->span, MADV_DONTNEED));
}

static void store(struct worker *worker, int number)
{
	worker->map[offset_of(worker, number)] = 1;
}

static void store_and_msync(struct worker *worker, int number)
{
	store(worker, number);
	must(msync(worker->map, worker->span, MS_SYNC));
}

static void open_pipe(struct worker *worker)
{
	open_data(worker);
	must(pipe(pipe_ends));
	worker->other_fd = (int)must(open("/dev/null", O_WRONLY));
}

static void splice_out(struct worker *worker, int number)
{
	long bytes = worker->benchmark->bytes;
	off_t offset = offset_of(worker, number);

	must_move(splice(worker->fd, &offset, pipe_ends[1], NULL, bytes, 0), bytes);
	must_move(splice(pipe_ends[0], NULL, worker->other_fd, NULL, bytes, 0), bytes);
}

static void splice_in(struct worker *worker, int number)
{
	long bytes = worker->benchmark->bytes;
	off_t offset = offset_of(worker, number);

	must_move(write(pipe_ends[1], worker->buffer, bytes), bytes);
	must_move(splice(pipe_ends[0], NULL, worker->fd, &offset, bytes, 0), bytes);
}

static void open_copy(struct worker *worker)
{
	open_data(worker);
	worker->other_fd = (int)must(open(name_of(worker, "copy", 0), O_WRONLY | O_CREAT, 0644));
}

static void send_file(struct worker *worker, int number)
{
	off_t offset = offset_of(worker, number);

	must_move(sendfile(worker->other_fd, worker->fd, &offset, worker->benchmark->bytes),
		  worker->benchmark->bytes);
}

static void copy_range(struct worker *worker, int number)
{
	long bytes = worker->benchmark->bytes;
	off_t offset = offset_of(worker, number);

	must_move(copy_file_range(worker->fd, &offset, worker->other_fd, NULL, bytes, 0), bytes);
}

const struct benchmark mapped_benchmarks[] = {
	{ "mmap-read-cold", BOTH, 256, map_data, load, PAGE },
	{ "mmap-read-warm", BOTH, 128, map_data, load_and_unmap, PAGE, 0, CACHED, true },
	{ "mmap-write", BOTH, 128, map_data, store, PAGE, 0, CACHED, true },
	{ "mmap-write-hole", FILES, 128, map_data, store, PAGE, 0, HOLE },
	{ "mmap-write-private", FILES, 128, map_data, store, PAGE, 0, CACHED, true, MAP_PRIVATE },
	{ "mmap-msync", BOTH, 32, map_data, store_and_msync, PAGE, 0, CACHED, true },
	{ "splice-read", BOTH, 64, open_pipe, splice_out, 16 * KIB },
	{ "splice-write", BOTH, 32, open_pipe, splice_in, 16 * KIB, 0, EMPTY },
	{ "sendfile", FILES, 16, open_copy, send_file, 32 * KIB },
	{ "copy-file-range", FILES, 16, open_copy, copy_range, 32 * KIB },
	{ 0 },
};
