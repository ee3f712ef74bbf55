// SPDX-License-Identifier: GPL-2.0-or-later
/* One pass: the workers prepare in turn, and do their operations together between two marks. */
#include <ftw.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "runner/micro/micro.h"
#include "runner/tally/marks.h"

#define FOLDER "patchbench-micro"
#define SECTOR_BYTES 512
/* Long enough for some grace periods of RCU, and for the workers that they wake. */
#define SETTLING_MS 100
#define DRAINING_MS 30
#define WATCH_LEAD_MS 3
#define MOST_HELD_FILES 64
#define MOST_HELD_PAGES 128

/* Fields of /sys/block/X/stat, from 0. */
enum {
	READS,
	SECTORS_READ = 2,
	WRITES = 4,
	SECTORS_WRITTEN = 6,
	DISCARDS = 11,
	FLUSHES = 15,
	FIELDS
};

/* In memory that all the processes share. */
struct pass {
	pthread_barrier_t barrier;
	struct totals totals;
};

static void count_disks(struct totals *totals, const char *disks, int sign)
{
	for (const char *disk = disks; disk && *disk; disk += strspn(disk, ",")) {
		int length = (int)strcspn(disk, ",");
		char *at = (char *)read_text(text_of("%.*s/stat", length, disk));
		int64_t fields[FIELDS];

		for (int i = 0; i < FIELDS; i++)
			fields[i] = sign * strtoll(at, &at, 10);
		totals->requests += fields[READS] + fields[WRITES] + fields[DISCARDS];
		totals->bytes += SECTOR_BYTES * (fields[SECTORS_READ] + fields[SECTORS_WRITTEN]);
		totals->flushes += fields[FLUSHES];
		disk += length;
	}
}

/*
 * Boots of one kernel are so alike that its luck with a slab or a tick would repeat in each, and
 * pass for a change. So each round starts with another heap, at another time.
 */
static void shift_heap_and_clock(unsigned int seed)
{
	long pages = 1 + rand_r(&seed) % MOST_HELD_PAGES;

	for (int files = rand_r(&seed) % MOST_HELD_FILES; files; files--)
		must(memfd_create("held", 0));
	if (mmap(NULL, pages * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
		 0) == MAP_FAILED)
		give_up("mmap");
	usleep(rand_r(&seed) % 10000);
}

static void pin(const struct options *options, int index)
{
	cpu_set_t set;

	if (!options->cpu_count)
		return;
	CPU_ZERO(&set);
	CPU_SET(options->cpus[index % options->cpu_count], &set);
	must(sched_setaffinity(0, sizeof(set), &set));
}

static void enter_folder(const struct worker *worker)
{
	const char *folder = text_of("%s/" FOLDER "/%d", worker->mount_point,
				     worker->shares_file ? 0 : worker->index);

	if (!worker->index || !worker->shares_file)
		must(mkdir(folder, 0755));
	must(chdir(folder));
}

/* What was put off belongs to the operations that caused it. */
static void write_back(const struct worker *worker)
{
	int top = worker->mount_point ? (int)must(open(worker->mount_point, O_RDONLY)) : -1;

	if (top >= 0) {
		must(syncfs(top));
		close(top);
	} else if (worker->fd >= 0 && !(worker->benchmark->open_flags & O_DIRECT)) {
		must(fsync(worker->fd));
	}
}

static int64_t open_window(const struct worker *worker, const struct options *options,
			   struct totals *totals)
{
	write_back(worker);
	if (options->is_counted)
		pause_ms(SETTLING_MS);
	count_disks(totals, options->disks, -1);
	mark_tally(TALLY_WATCH);
	if (options->is_counted)
		pause_ms(WATCH_LEAD_MS);
	mark_tally(TALLY_OPEN);
	return now_ns();
}

static void close_window(const struct worker *worker, const struct options *options,
			 struct totals *totals, int64_t start)
{
	write_back(worker);
	totals->elapsed_ns += now_ns() - start;
	mark_tally(TALLY_LAP);
	if (options->is_counted)
		pause_ms(DRAINING_MS);
	mark_tally(TALLY_CLOSE);
	count_disks(totals, options->disks, 1);
	totals->operations += (int64_t)worker->benchmark->count * options->workers;
}

static _Noreturn void work(struct worker *worker, const struct options *options, struct pass *pass)
{
	const struct benchmark *benchmark = worker->benchmark;
	int64_t start = 0;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	pin(options, worker->index);
	for (int turn = 0; turn < options->workers; turn++) {
		if (turn == worker->index && worker->mount_point)
			enter_folder(worker);
		if (turn == worker->index && benchmark->prepare)
			benchmark->prepare(worker);
		pthread_barrier_wait(&pass->barrier);
	}
	if (!worker->index)
		start = open_window(worker, options, &pass->totals);
	pthread_barrier_wait(&pass->barrier);
	for (int number = 0; number < benchmark->count; number += benchmark->depth ?: 1)
		benchmark->step(worker, number);
	pthread_barrier_wait(&pass->barrier);
	if (!worker->index)
		close_window(worker, options, &pass->totals, start);
	pthread_barrier_wait(&pass->barrier);
	if (benchmark->finish)
		benchmark->finish(worker);
	_exit(0);
}

/* The others would wait at the barrier for ever for one that has failed. */
static bool await_workers(pid_t *workers, int count)
{
	bool all_ended_well = true;
	int status;

	for (pid_t ended; (ended = wait(&status)) > 0;) {
		if (WIFSIGNALED(status) && all_ended_well)
			fprintf(stderr, "a worker was ended by signal %d\n", WTERMSIG(status));
		all_ended_well &= !status;
		for (int i = 0; i < count; i++) {
			if (workers[i] == ended)
				workers[i] = 0;
			else if (workers[i] && !all_ended_well)
				kill(workers[i], SIGKILL);
		}
	}
	return all_ended_well;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
	remove(path);
	return 0;
}

bool run_pass(const struct benchmark *benchmark, const struct options *options,
	      struct totals *totals)
{
	struct pass *pass = mmap(NULL, sizeof(*pass), PROT_READ | PROT_WRITE,
				 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_barrierattr_t shared;
	pid_t workers[MOST_WORKERS];
	bool ended_well;

	if (pass == MAP_FAILED)
		give_up("mmap");
	pass->totals = *totals;
	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&pass->barrier, &shared, options->workers);
	if (options->is_counted)
		shift_heap_and_clock(options->seed);
	/* It fails if the folder is there, so nothing is removed that this pass has not made. */
	if (options->mount_point)
		must(mkdir(text_of("%s/" FOLDER, options->mount_point), 0755));
	for (int i = 0; i < options->workers; i++) {
		struct worker worker = {
			benchmark, i, options->path, options->mount_point, options->shares_file,
			-1,	   -1
		};

		workers[i] = (pid_t)must(fork());
		if (!workers[i])
			work(&worker, options, pass);
	}
	ended_well = await_workers(workers, options->workers);
	if (options->mount_point)
		nftw(text_of("%s/" FOLDER, options->mount_point), remove_entry, 16,
		     FTW_DEPTH | FTW_PHYS);
	*totals = pass->totals;
	munmap(pass, sizeof(*pass));
	return ended_well;
}
