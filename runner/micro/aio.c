// SPDX-License-Identifier: GPL-2.0-or-later
/* Linux's own asynchronous I/O, which libaio wraps. */
#include <linux/aio_abi.h>
#include <sys/syscall.h>

#include "runner/micro/micro.h"

#define DEEPEST 32

static aio_context_t context;

static void set_up(struct worker *worker)
{
	open_data(worker);
	must(syscall(SYS_io_setup, DEEPEST, &context));
}

static void submit_and_reap(struct worker *worker, int first)
{
	const struct benchmark *benchmark = worker->benchmark;
	long bytes = benchmark->mode == IOCB_CMD_FSYNC ? 0 : benchmark->bytes;
	struct iocb blocks[DEEPEST], *pointers[DEEPEST];
	struct io_event events[DEEPEST];

	for (int i = 0; i < benchmark->depth; i++) {
		blocks[i] =
			(struct iocb){ .aio_lio_opcode = benchmark->mode,
				       .aio_fildes = worker->fd,
				       .aio_buf = bytes ? (uintptr_t)worker->buffer + i * bytes : 0,
				       .aio_nbytes = bytes,
				       .aio_offset = bytes ? offset_of(worker, first + i) : 0 };
		pointers[i] = &blocks[i];
	}
	must_move(syscall(SYS_io_submit, context, benchmark->depth, pointers), benchmark->depth);
	must_move(syscall(SYS_io_getevents, context, benchmark->depth, benchmark->depth, events,
			  NULL),
		  benchmark->depth);
	for (int i = 0; i < benchmark->depth; i++) {
		errno = (int)-events[i].res;
		moved(events[i].res, bytes, "an asynchronous request");
	}
}

static void write_and_fsync(struct worker *worker, int number)
{
	must_move(pwrite(worker->fd, worker->buffer, PAGE, offset_of(worker, number)), PAGE);
	submit_and_reap(worker, number);
}

#define AIO(bytes, content, is_random, command, depth) \
	set_up, submit_and_reap, bytes, O_DIRECT, content, is_random, command, depth

const struct benchmark aio_benchmarks[] = {
	{ "aio-read", BOTH, 256, AIO(PAGE, WRITTEN, true, IOCB_CMD_PREAD, 32), 512 * KIB },
	{ "aio-read-sequential", BOTH, 256, AIO(PAGE, WRITTEN, false, IOCB_CMD_PREAD, 32),
	  512 * KIB },
	{ "aio-read-1m", BOTH, 4, AIO(MIB, WRITTEN, false, IOCB_CMD_PREAD, 2), 2 * MIB },
	{ "aio-write", BOTH, 128, AIO(PAGE, WRITTEN, true, IOCB_CMD_PWRITE, 16) },
	{ "aio-write-sequential", BOTH, 128, AIO(PAGE, WRITTEN, false, IOCB_CMD_PWRITE, 32) },
	{ "aio-write-1m", BOTH, 2, AIO(MIB, WRITTEN, false, IOCB_CMD_PWRITE, 2), 2 * MIB },
	{ "aio-write-hole", FILES, 64, AIO(PAGE, HOLE, true, IOCB_CMD_PWRITE, 16), 4 * MIB },
	{ "aio-fsync", BOTH, 24, set_up, write_and_fsync, PAGE, .mode = IOCB_CMD_FSYNC,
	  .depth = 1 },
	{ 0 },
};
