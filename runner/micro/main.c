// SPDX-License-Identifier: GPL-2.0-or-later
/* patchbench-micro: does a fixed number of operations of one kind, and says what they took. */
#include <getopt.h>
#include <inttypes.h>
#include <libgen.h>
#include <time.h>

#include "runner/micro/micro.h"

#define USAGE \
	"usage: patchbench-micro --list\n" \
	"       patchbench-micro [--jobs N] [--cpus N,N] [--shared] [--disks DIR,DIR]\n" \
	"                        [--counted SEED | --runtime MS] NAME DISK | --beside NAME FILE\n" \
	"It overwrites the disk. With --beside, it works in a new folder beside the file.\n"

#define LIST_FAMILY(name) { #name, name##_benchmarks },
static const struct {
	const char *name;
	const struct benchmark *benchmarks;
} families[] = { FOR_EACH_FAMILY(LIST_FAMILY){ 0 } };

static int list(void)
{
	for (int i = 0; families[i].name; i++)
		for (const struct benchmark *row = families[i].benchmarks; row->name; row++)
			printf("%s %s %u\n", row->name, families[i].name, row->traits);
	return 0;
}

static const struct benchmark *find(const char *name)
{
	for (int i = 0; families[i].name; i++)
		for (const struct benchmark *row = families[i].benchmarks; row->name; row++)
			if (!strcmp(row->name, name))
				return row;
	return strcmp(name, data_check.name) ? NULL : &data_check;
}

static int refuse(const char *text)
{
	fputs(text, stderr);
	return 2;
}

static void read_cpus(struct options *options, char *list)
{
	for (char *cpu; options->cpu_count < MOST_WORKERS && (cpu = strsep(&list, ","));)
		options->cpus[options->cpu_count++] = (int)strtol(cpu, NULL, 10);
}

/* One pass is too short for a real clock, so there it is repeated, each time on new files. */
static int measure(const struct benchmark *benchmark, const struct options *options,
		   long runtime_ms)
{
	int64_t end = now_ns() + runtime_ms * 1000000;
	struct totals totals = { 0 };

	do {
		if (!run_pass(benchmark, options, &totals))
			return 1;
	} while (now_ns() < end);
	printf("{\"operations\": %" PRId64 ", \"elapsed_ns\": %" PRId64, totals.operations,
	       totals.elapsed_ns);
	if (options->disks)
		printf(", \"requests\": %" PRId64 ", \"bytes\": %" PRId64 ", \"flushes\": %" PRId64,
		       totals.requests, totals.bytes, totals.flushes);
	puts("}");
	return 0;
}

static int run(const struct benchmark *benchmark, struct options *options, long runtime_ms)
{
	struct stat status;

	if (stat(options->path, &status))
		give_up(options->path);
	if (!options->is_on_files && !S_ISBLK(status.st_mode))
		return refuse("the path is no block device\n");
	if (!(benchmark->traits & (options->is_on_files ? ON_FILES : ON_DISKS | ON_ZONES)))
		return refuse(options->is_on_files ? "it takes a disk\n" :
						     "it takes a filesystem\n");
	if (options->workers > 1 && !(benchmark->traits & PARALLEL))
		return refuse("it takes one job\n");
	if (options->is_on_files)
		options->mount_point = dirname(realpath(options->path, NULL));
	return measure(benchmark, options, runtime_ms);
}

int main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "list", no_argument, NULL, 'l' },
		{ "jobs", required_argument, NULL, 'j' },
		{ "cpus", required_argument, NULL, 'c' },
		{ "shared", no_argument, NULL, 's' },
		{ "beside", no_argument, NULL, 'b' },
		{ "disks", required_argument, NULL, 'd' },
		{ "counted", required_argument, NULL, 'n' },
		{ "runtime", required_argument, NULL, 'r' },
		{ 0 },
	};
	static struct options options = { .workers = 1 };
	const struct benchmark *benchmark;
	long runtime_ms = 0;

	for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
		switch (letter) {
		case 'l':
			return list();
		case 'j':
			options.workers = (int)strtol(optarg, NULL, 10);
			break;
		case 'c':
			read_cpus(&options, optarg);
			break;
		case 's':
			options.shares_file = true;
			break;
		case 'b':
			options.is_on_files = true;
			break;
		case 'd':
			options.disks = optarg;
			break;
		case 'n':
			options.is_counted = true;
			options.seed = strtoul(optarg, NULL, 10);
			break;
		case 'r':
			runtime_ms = strtol(optarg, NULL, 10);
			break;
		default:
			return refuse(USAGE);
		}
	}
	if (argc - optind != 2 || options.workers < 1 || options.workers > MOST_WORKERS)
		return refuse(USAGE);
	benchmark = find(argv[optind]);
	options.path = argv[optind + 1];
	return benchmark ? run(benchmark, &options, runtime_ms) :
			   refuse("there is no such microbenchmark; --list names them\n");
}
