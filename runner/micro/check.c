// SPDX-License-Identifier: GPL-2.0-or-later
/* A kernel that loses data is often quick. */
#include "runner/micro/micro.h"

#define BYTES (256 * KIB)

static void write_and_read_back(const struct worker *worker, int flags, char mark)
{
	const char *name = worker->mount_point ? "data" : worker->path;
	int fd = open(name, O_RDWR | flags | (worker->mount_point ? O_CREAT : 0), 0644);
	char *written = new_buffer(BYTES), *read_back = new_buffer(BYTES);

	/* A filesystem need not offer direct I/O. */
	if (fd < 0 && errno == EINVAL && flags)
		return;
	succeeded(fd, name);
	for (long at = 0; at < BYTES; at += 512)
		written[at] = (char)(mark + at / 512);
	must_move(pwrite(fd, written, BYTES, 0), BYTES);
	forget_pages(fd);
	must_move(pread(fd, read_back, BYTES, 0), BYTES);
	if (memcmp(written, read_back, BYTES) != 0) {
		fputs("what was read back is not what was written\n", stderr);
		_exit(1);
	}
	close(fd);
}

/* A zone takes its writes in order, and only once. */
static void check(struct worker *worker, int number)
{
	bool is_zoned = !worker->mount_point &&
			strcmp(read_text(disk_attribute(worker, "queue/zoned")), "none\n") != 0;

	write_and_read_back(worker, O_DIRECT, 'd');
	if (!is_zoned)
		write_and_read_back(worker, 0, 'b');
}

const struct benchmark data_check = { "check-data", ON_FILES | ON_DISKS, 1, NULL, check };
