// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdarg.h>
#include <sys/sysmacros.h>
#include <time.h>

#include "runner/micro/micro.h"

#define TEXTS 4

void give_up(const char *what)
{
	fprintf(stderr, "%s: %s\n", what, strerror(errno));
	_exit(1);
}

long succeeded(long result, const char *call)
{
	if (result < 0)
		give_up(call);
	return result;
}

/* An operation that does less is quicker, and must not pass for the whole. */
void moved(long result, long bytes, const char *call)
{
	if (succeeded(result, call) == bytes)
		return;
	fprintf(stderr, "%s: %ld bytes, and not %ld\n", call, result, bytes);
	_exit(1);
}

const char *text_of(const char *format, ...)
{
	static char texts[TEXTS][512];
	static unsigned int next;
	char *text = texts[next++ % TEXTS];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(*texts), format, arguments);
	va_end(arguments);
	return text;
}

const char *name_of(const struct worker *worker, const char *stem, int number)
{
	return text_of("%s-%d-%06d", stem, worker->index, number);
}

void write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		give_up(path);
	close(fd);
}

const char *read_text(const char *path)
{
	static char text[16 * KIB];
	int fd = open(path, O_RDONLY);
	long length = 0, more;

	while ((more = read(fd, text + length, sizeof(text) - 1 - length)) > 0)
		length += more;
	if (more < 0)
		give_up(path);
	close(fd);
	text[length] = '\0';
	return text;
}

const char *disk_attribute(const struct worker *worker, const char *name)
{
	struct stat status;

	must(stat(worker->path, &status));
	return text_of("/sys/dev/block/%u:%u/%s", major(status.st_rdev), minor(status.st_rdev),
		       name);
}

void create_file(const char *name)
{
	close((int)must(open(name, O_WRONLY | O_CREAT | O_EXCL, 0644)));
}

void drop_caches(void)
{
	sync();
	/* The kernel logs each of these, until it is given a 4. */
	write_text("/proc/sys/vm/drop_caches", "4");
	write_text("/proc/sys/vm/drop_caches", "3");
}

void pause_ms(int milliseconds)
{
	nanosleep(&(struct timespec){ milliseconds / 1000, milliseconds % 1000 * 1000000L }, NULL);
}

int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}
