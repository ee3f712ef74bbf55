/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A microbenchmark is a row: what to prepare, and one operation, which is done so many times. */

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner/micro/protocol.h"

#define KIB 1024L
#define MIB (1024 * KIB)
#define PAGE (4 * KIB)
#define MOST_WORKERS 64

#define FILES (ON_FILES | PARALLEL)
#define DISKS (ON_DISKS | PARALLEL)
#define BOTH (ON_FILES | ON_DISKS | PARALLEL)

struct worker;

/* What a file holds when the window opens. A disk is always written. */
enum content { WRITTEN, CACHED, EMPTY, HOLE, UNWRITTEN, FRAGMENTED };

struct benchmark {
	const char *name;
	unsigned int traits;
	int count;
	void (*prepare)(struct worker *worker); /* may be NULL */
	void (*step)(struct worker *worker, int number);

	/* For those two. */
	long bytes; /* of one operation */
	int open_flags;
	enum content content;
	bool is_random;
	int mode; /* flags for the call */
	int depth; /* so many operations are one step */
	long span; /* of the file that is used; 0 for what the operations need, up to 1 MiB */
	void (*finish)(struct worker *worker); /* after the window; may be NULL */
};

/* One process. On a filesystem it starts in its folder, which the others may share. */
struct worker {
	const struct benchmark *benchmark;
	int index;
	const char *path; /* the disk, or a file at the top of the filesystem */
	const char *mount_point; /* NULL on a disk */
	bool shares_file;
	int fd, other_fd;
	long span;
	char *buffer, *map;
};

#define FOR_EACH_FAMILY(X) \
	X(data) \
	X(mapped) \
	X(pressure) \
	X(names) \
	X(attributes) \
	X(space) \
	X(volumes) \
	X(overlay) \
	X(disks) \
	X(zones) \
	X(aio) \
	X(uring) \
	X(set_up)

/* Each table ends in { 0 }. */
#define DECLARE_FAMILY(name) extern const struct benchmark name##_benchmarks[];
FOR_EACH_FAMILY(DECLARE_FAMILY)

/* window.c */
struct options {
	const char *path, *mount_point;
	char *disks; /* their folders in sysfs, separated by commas; or NULL */
	int workers, cpus[MOST_WORKERS], cpu_count;
	bool is_on_files, shares_file;
	unsigned int seed;
	bool is_counted;
};

struct totals {
	int64_t operations, elapsed_ns, requests, bytes, flushes;
};

/* Adds one pass to @totals. False if a worker failed; it has said why. */
bool run_pass(const struct benchmark *benchmark, const struct options *options,
	      struct totals *totals);

/* check.c. Writes, reads back and compares. */
extern const struct benchmark data_check;

/* data.c. A step of so many bytes as the row says. */
void read_one(struct worker *worker, int number);
void write_one(struct worker *worker, int number);

/* helpers.c. All end the worker if they fail. */
_Noreturn void give_up(const char *what);
long succeeded(long result, const char *call);
#define must(call) succeeded(call, #call)
#define must_move(call, bytes) moved(call, bytes, #call)
void moved(long result, long bytes, const char *call);
/* A name that no other worker has. The latest four stay valid. */
const char *name_of(const struct worker *worker, const char *stem, int number);
const char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
void write_text(const char *path, const char *text);
/* It stays valid until the next call. */
const char *read_text(const char *path);
/* A file in the disk's folder in sysfs. */
const char *disk_attribute(const struct worker *worker, const char *name);
void create_file(const char *name);
/* Dentries, inodes and a filesystem's own buffers too. Only for a guest. */
void drop_caches(void);
void pause_ms(int milliseconds);
int64_t now_ns(void);

/* files.c */
/* Half of each page is zeros, so that it compresses as much data does. */
char *new_buffer(long bytes);
void write_out(int fd, const char *buffer, long bytes);
void forget_pages(int fd);
/* Opens the worker's file or disk as its row says, and gives it a buffer. */
void open_data(struct worker *worker);
/* Random offsets visit each place once in a lap. */
long offset_of(const struct worker *worker, int number);
