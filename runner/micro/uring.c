// SPDX-License-Identifier: GPL-2.0-or-later
/* io_uring: its ways to submit and to complete, and its opcodes for storage. */
#include <liburing.h>
#include <linux/nvme_ioctl.h>
#include <stddef.h>

#include "runner/micro/micro.h"

#define ENTRIES 128
#define NVME_READ 2
#define SECTOR_BYTES 512
#define SQ_THREAD_IDLE_MS 1
#define BUFFER_GROUP 1

/* For a row's mode. */
enum {
	WRITING = 1 << 0,
	FIXED = 1 << 1, /* its buffer and its file are registered */
	POLLED = 1 << 2,
	SQ_THREAD = 1 << 3,
	DEFERRED = 1 << 4,
	IN_WORKER = 1 << 5,
	VECTORED = 1 << 6,
	COMMANDS = 1 << 7,
};

static struct io_uring ring;
static uint32_t namespace;

/* liburing gives an error as its result. */
static long as_errno(long result)
{
	errno = result < 0 ? (int)-result : 0;
	return result;
}

static void open_ring(int mode)
{
	struct io_uring_params parameters = { .sq_thread_idle = SQ_THREAD_IDLE_MS };

	if (mode & POLLED)
		parameters.flags |= IORING_SETUP_IOPOLL;
	if (mode & SQ_THREAD)
		parameters.flags |= IORING_SETUP_SQPOLL;
	if (mode & DEFERRED)
		parameters.flags |= IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN;
	if (mode & COMMANDS)
		parameters.flags |= IORING_SETUP_SQE128 | IORING_SETUP_CQE32;
	must(as_errno(io_uring_queue_init_params(ENTRIES, &ring, &parameters)));
}

static void register_all(struct worker *worker)
{
	struct iovec buffer = { worker->buffer,
				worker->benchmark->bytes * (worker->benchmark->depth ?: 1) };

	must(as_errno(io_uring_register_buffers(&ring, &buffer, 1)));
	must(as_errno(io_uring_register_files(&ring, &worker->fd, 1)));
}

/* /dev/nvme0n1 takes commands as /dev/ng0n1. */
static void open_for_commands(struct worker *worker)
{
	const char *name = strrchr(realpath(worker->path, NULL) ?: "/", '/');

	namespace = must(ioctl(worker->fd, NVME_IOCTL_ID));
	worker->fd = (int)must(open(text_of("/dev/ng%s", name + strlen("/nvme")), O_RDWR));
}

static void set_up(struct worker *worker)
{
	open_data(worker);
	if (worker->benchmark->mode & COMMANDS)
		open_for_commands(worker);
	open_ring(worker->benchmark->mode);
	if (worker->benchmark->mode & FIXED)
		register_all(worker);
}

static struct io_uring_sqe *next_entry(void)
{
	return io_uring_get_sqe(&ring);
}

/* Each has to give @expected, unless that is negative. Returns the last result. */
static int submit_and_reap(int count, long expected)
{
	int result = 0;

	must(as_errno(io_uring_submit_and_wait(&ring, count)));
	while (count--) {
		struct io_uring_cqe *completion;

		must(as_errno(io_uring_wait_cqe(&ring, &completion)));
		result = completion->res;
		moved(as_errno(result), expected < 0 ? result : expected, "a request of io_uring");
		io_uring_cqe_seen(&ring, completion);
	}
	return result;
}

static void prepare_command(struct io_uring_sqe *entry, const struct worker *worker, char *buffer,
			    long offset)
{
	long bytes = worker->benchmark->bytes;
	struct nvme_uring_cmd command = { .opcode = NVME_READ,
					  .nsid = namespace,
					  .addr = (uintptr_t)buffer,
					  .data_len = bytes,
					  .cdw10 = offset / SECTOR_BYTES,
					  .cdw12 = bytes / SECTOR_BYTES - 1 };

	io_uring_prep_rw(IORING_OP_URING_CMD, entry, worker->fd, NULL, 0, 0);
	entry->cmd_op = NVME_URING_CMD_IO;
	entry->uring_cmd_flags = worker->benchmark->mode & FIXED ? IORING_URING_CMD_FIXED : 0;
	memcpy((char *)entry + offsetof(struct io_uring_sqe, cmd), &command, sizeof(command));
}

static void prepare_transfer(const struct worker *worker, int number, struct iovec halves[2])
{
	const struct benchmark *benchmark = worker->benchmark;
	char *buffer = worker->buffer + number % benchmark->depth * benchmark->bytes;
	long offset = offset_of(worker, number), half = benchmark->bytes / 2;
	bool writes = benchmark->mode & WRITING;
	struct io_uring_sqe *entry = next_entry();

	halves[0] = (struct iovec){ buffer + half, half };
	halves[1] = (struct iovec){ buffer, half };
	if (benchmark->mode & COMMANDS)
		prepare_command(entry, worker, buffer, offset);
	else if (benchmark->mode & VECTORED)
		io_uring_prep_rw(writes ? IORING_OP_WRITEV : IORING_OP_READV, entry, worker->fd,
				 halves, 2, offset);
	else if (benchmark->mode & FIXED)
		io_uring_prep_rw(writes ? IORING_OP_WRITE_FIXED : IORING_OP_READ_FIXED, entry,
				 worker->fd, buffer, benchmark->bytes, offset);
	else
		io_uring_prep_rw(writes ? IORING_OP_WRITE : IORING_OP_READ, entry, worker->fd,
				 buffer, benchmark->bytes, offset);
	if (benchmark->mode & FIXED) {
		entry->fd = 0;
		entry->flags |= IOSQE_FIXED_FILE;
	}
	if (benchmark->mode & IN_WORKER)
		entry->flags |= IOSQE_ASYNC;
}

static void transfer(struct worker *worker, int first)
{
	const struct benchmark *benchmark = worker->benchmark;
	struct iovec halves[ENTRIES][2];

	for (int i = 0; i < benchmark->depth; i++)
		prepare_transfer(worker, first + i, halves[i]);
	submit_and_reap(benchmark->depth, benchmark->mode & COMMANDS ? 0 : benchmark->bytes);
}

static void do_nothing(struct worker *worker, int first)
{
	for (int i = 0; i < worker->benchmark->depth; i++)
		io_uring_prep_nop(next_entry());
	submit_and_reap(worker->benchmark->depth, 0);
}

static void write_then_fsync(struct worker *worker, int number)
{
	struct io_uring_sqe *write = next_entry();

	io_uring_prep_write(write, worker->fd, worker->buffer, PAGE, offset_of(worker, number));
	write->flags |= IOSQE_IO_LINK;
	io_uring_prep_fsync(next_entry(), worker->fd, 0);
	submit_and_reap(2, -1);
}

static void read_with_timeout(struct worker *worker, int number)
{
	struct __kernel_timespec patience = { .tv_sec = 10 };
	struct io_uring_sqe *read = next_entry();
	struct io_uring_cqe *completion;

	io_uring_prep_read(read, worker->fd, worker->buffer, PAGE, offset_of(worker, number));
	read->flags |= IOSQE_IO_LINK;
	io_uring_prep_link_timeout(next_entry(), &patience, 0);
	submit_and_reap(1, PAGE);
	must(as_errno(io_uring_wait_cqe(&ring, &completion)));
	io_uring_cqe_seen(&ring, completion);
}

static void read_into_provided(struct worker *worker, int number)
{
	struct io_uring_sqe *read;

	io_uring_prep_provide_buffers(next_entry(), worker->buffer, PAGE, 1, BUFFER_GROUP, 0);
	submit_and_reap(1, -1);
	read = next_entry();
	io_uring_prep_read(read, worker->fd, NULL, PAGE, offset_of(worker, number));
	read->flags |= IOSQE_BUFFER_SELECT;
	read->buf_group = BUFFER_GROUP;
	submit_and_reap(1, PAGE);
}

static void manage_range(struct worker *worker, int number)
{
	long offset = offset_of(worker, number);

	io_uring_prep_fallocate(next_entry(), worker->fd, 0, offset, PAGE);
	io_uring_prep_fadvise(next_entry(), worker->fd, offset, PAGE, POSIX_FADV_WILLNEED);
	io_uring_prep_sync_file_range(next_entry(), worker->fd, PAGE, offset,
				      SYNC_FILE_RANGE_WRITE);
	submit_and_reap(3, 0);
}

static void open_stat_close(struct worker *worker, int number)
{
	struct statx status;
	int fd;

	io_uring_prep_openat(next_entry(), AT_FDCWD, "data", O_RDONLY, 0);
	fd = submit_and_reap(1, -1);
	io_uring_prep_statx(next_entry(), AT_FDCWD, "data", 0, STATX_BASIC_STATS, &status);
	io_uring_prep_close(next_entry(), fd);
	submit_and_reap(2, 0);
}

static void link_rename_unlink(struct worker *worker, int number)
{
	io_uring_prep_linkat(next_entry(), AT_FDCWD, "data", AT_FDCWD, name_of(worker, "link", 0),
			     0);
	submit_and_reap(1, 0);
	io_uring_prep_renameat(next_entry(), AT_FDCWD, name_of(worker, "link", 0), AT_FDCWD,
			       name_of(worker, "link", 1), 0);
	submit_and_reap(1, 0);
	io_uring_prep_unlinkat(next_entry(), AT_FDCWD, name_of(worker, "link", 1), 0);
	submit_and_reap(1, 0);
}

static void set_and_get_xattr(struct worker *worker, int number)
{
	io_uring_prep_fsetxattr(next_entry(), worker->fd, "user.a", worker->buffer, 0, 16);
	submit_and_reap(1, 0);
	io_uring_prep_fgetxattr(next_entry(), worker->fd, "user.a", worker->buffer, 16);
	submit_and_reap(1, 16);
}

static void splice_through_pipe(struct worker *worker, int number)
{
	int ends[2];

	must(pipe(ends));
	io_uring_prep_splice(next_entry(), worker->fd, offset_of(worker, number), ends[1], -1, PAGE,
			     0);
	submit_and_reap(1, PAGE);
	close(ends[0]);
	close(ends[1]);
}

static void register_and_unregister(struct worker *worker, int number)
{
	register_all(worker);
	must(as_errno(io_uring_unregister_buffers(&ring)));
	must(as_errno(io_uring_unregister_files(&ring)));
}

static void open_and_close_ring(struct worker *worker, int number)
{
	open_ring(0);
	io_uring_queue_exit(&ring);
}

#define DIRECT(bytes, mode, depth) \
	set_up, transfer, bytes, O_DIRECT, WRITTEN, true, mode, depth, 512 * KIB
#define BUFFERED(content, mode) set_up, transfer, PAGE, 0, content, true, mode, 8
#define PASSING (DISKS | PASSES_THROUGH)

const struct benchmark uring_benchmarks[] = {
	{ "uring-read", BOTH, 256, DIRECT(PAGE, 0, 1) },
	{ "uring-read-batch", BOTH, 256, DIRECT(PAGE, 0, 32) },
	{ "uring-read-deep", BOTH, 384, DIRECT(PAGE, 0, 96) },
	{ "uring-read-fixed", BOTH, 256, DIRECT(PAGE, FIXED | DEFERRED, 32) },
	{ "uring-read-fixed-128k", BOTH, 16, DIRECT(128 * KIB, FIXED, 4) },
	{ "uring-readv", BOTH, 128, DIRECT(2 * PAGE, VECTORED, 8) },
	{ "uring-read-async", BOTH, 128, DIRECT(PAGE, IN_WORKER, 8) },
	{ "uring-read-sqpoll", BOTH, 256, DIRECT(PAGE, SQ_THREAD, 64) },
	{ "uring-read-polled", BOTH | POLLS, 256, DIRECT(PAGE, POLLED, 1) },
	{ "uring-read-polled-batch", BOTH | POLLS, 256, DIRECT(PAGE, POLLED | FIXED, 32) },
	{ "uring-read-polled-deep", BOTH | POLLS, 384, DIRECT(PAGE, POLLED | FIXED, 96) },
	{ "uring-write", BOTH, 128, DIRECT(PAGE, WRITING, 1) },
	{ "uring-write-batch", BOTH, 128, DIRECT(PAGE, WRITING | FIXED, 32) },
	{ "uring-writev", BOTH, 64, DIRECT(2 * PAGE, WRITING | VECTORED, 8) },
	{ "uring-write-polled", BOTH | POLLS, 128, DIRECT(PAGE, WRITING | POLLED, 8) },
	{ "uring-read-cold", BOTH, 128, BUFFERED(WRITTEN, 0) },
	{ "uring-read-warm", BOTH, 256, BUFFERED(CACHED, 0) },
	{ "uring-write-buffered", BOTH, 128, BUFFERED(HOLE, WRITING) },
	{ "uring-command", PASSING, 128, DIRECT(PAGE, COMMANDS, 1) },
	{ "uring-command-batch", PASSING, 256, DIRECT(PAGE, COMMANDS | FIXED, 32) },
	{ "uring-command-polled", PASSING | POLLS, 256,
	  DIRECT(PAGE, COMMANDS | FIXED | POLLED, 32) },
	{ "uring-nop", BOTH, 1024, set_up, do_nothing, PAGE, .depth = 32, .span = PAGE },
	{ "uring-write-fsync", BOTH, 24, set_up, write_then_fsync, PAGE },
	{ "uring-read-timeout", BOTH, 64, set_up, read_with_timeout, PAGE, O_DIRECT },
	{ "uring-read-provided", BOTH, 64, set_up, read_into_provided, PAGE, 0, CACHED },
	{ "uring-fallocate", FILES, 32, set_up, manage_range, PAGE, 0, HOLE },
	{ "uring-open-close", FILES, 64, set_up, open_stat_close, PAGE, 0, EMPTY },
	{ "uring-rename", FILES, 32, set_up, link_rename_unlink, PAGE, 0, EMPTY },
	{ "uring-xattr", FILES, 32, set_up, set_and_get_xattr, PAGE, 0, EMPTY },
	{ "uring-splice", BOTH, 32, set_up, splice_through_pipe, PAGE, 0, CACHED },
	{ "uring-register", BOTH, 32, set_up, register_and_unregister, 128 * KIB,
	  .span = 128 * KIB },
	{ "uring-setup", BOTH, 16, NULL, open_and_close_ring },
	{ 0 },
};
