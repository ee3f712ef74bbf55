// SPDX-License-Identifier: GPL-2.0-or-later
/* The file or the part of a disk that a benchmark reads and writes. */
#include <sys/mman.h>
#include <sys/param.h>

#include "runner/micro/micro.h"

#define HUGE_PAGE (2 * MIB)
#define USUAL_SPAN MIB
#define WRITTEN_AT_ONCE (128 * KIB)
/* A prime, so it has no factor in common with any number of places. */
#define STRIDE 7919L

char *new_buffer(long bytes)
{
	char *mapped = mmap(NULL, bytes + 2 * HUGE_PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *buffer = mapped + (-(uintptr_t)mapped & (HUGE_PAGE - 1));
	uint64_t state = 1;

	if (mapped == MAP_FAILED)
		give_up("mmap");
	/* Which small pages lie side by side is chance, and decides the segments of a request. */
	if (bytes > PAGE)
		madvise(buffer, roundup(bytes, HUGE_PAGE), MADV_HUGEPAGE);
	for (long page = 0; page < bytes; page += PAGE)
		for (long at = 0; at < PAGE / 2; at += sizeof(state)) {
			state = state * 6364136223846793005ULL + 1442695040888963407ULL;
			memcpy(buffer + page + at, &state, sizeof(state));
		}
	return buffer;
}

void write_out(int fd, const char *buffer, long bytes)
{
	for (long at = 0; at < bytes; at += WRITTEN_AT_ONCE) {
		long length = MIN(WRITTEN_AT_ONCE, bytes - at);

		must_move(pwrite(fd, buffer, length, at), length);
	}
}

void forget_pages(int fd)
{
	must(fsync(fd));
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

/* Every other page is a hole, so each of the rest is an extent of its own. */
static void write_fragments(int fd, const char *buffer, long bytes)
{
	must(ftruncate(fd, bytes));
	for (long at = 0; at < bytes; at += 2 * PAGE)
		must_move(pwrite(fd, buffer, PAGE, at), PAGE);
}

static void lay_out(const struct worker *worker, const char *name)
{
	enum content content = worker->mount_point ? worker->benchmark->content : WRITTEN;
	bool is_whole = content == WRITTEN || content == CACHED;
	int flags = O_RDWR | (worker->mount_point ? O_CREAT : 0);
	int fd = is_whole ? open(name, flags | O_DIRECT, 0644) : -1;

	if (fd < 0)
		fd = (int)must(open(name, flags, 0644));
	if (is_whole)
		write_out(fd, worker->buffer, worker->span);
	else if (content == HOLE)
		must(ftruncate(fd, worker->span));
	else if (content == UNWRITTEN)
		must(fallocate(fd, 0, 0, worker->span));
	else if (content == FRAGMENTED)
		write_fragments(fd, worker->buffer, worker->span);
	forget_pages(fd);
	close(fd);
}

void open_data(struct worker *worker)
{
	const struct benchmark *benchmark = worker->benchmark;
	long step_bytes = benchmark->bytes * (benchmark->depth ?: 1);
	long needed = roundup(benchmark->bytes * benchmark->count, PAGE);
	const char *name = worker->mount_point ? "data" : worker->path;
	bool is_first = !worker->index || (worker->mount_point && !worker->shares_file);

	worker->span = benchmark->span ?: MAX(MIN(needed, USUAL_SPAN), benchmark->bytes);
	worker->buffer = new_buffer(MAX(step_bytes, WRITTEN_AT_ONCE));
	if (is_first)
		lay_out(worker, name);
	worker->fd = (int)must(open(name, O_RDWR | benchmark->open_flags));
	for (long at = 0; benchmark->content == CACHED && at < worker->span; at += WRITTEN_AT_ONCE)
		must(pread(worker->fd, worker->buffer, WRITTEN_AT_ONCE, at));
}

long offset_of(const struct worker *worker, int number)
{
	const struct benchmark *benchmark = worker->benchmark;
	long places = worker->span / benchmark->bytes;
	long place = number + worker->index * (places / 2);

	return (benchmark->is_random ? place * STRIDE : place) % places * benchmark->bytes;
}
