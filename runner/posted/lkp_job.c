// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/posted/lkp_job.h"

#include "lib/process.h"
#include "runner/posted/fio_help.h"
#include "runner/posted/lkp_yaml.h"

#include <string.h>

#define SETUP "fio-setup-basic"
#define MOST_POINTS 1024
#define QUEUEING_ENGINES "io_uring|libaio|posixaio"
#define ENGINES_OF_NAMES "(file|dir)(create|stat|delete)"
#define ENGINES QUEUEING_ENGINES "|" ENGINES_OF_NAMES "|p?v?sync2?|mmap|splice|falloc|ftruncate"
/* These go to fio as they are. */
#define FIO_OPTIONS \
	"rw|bs|ioengine|iodepth|fallocate|invalidate|filesize|file_service_type|" \
	"random_distribution|random_generator|rwmixread|offset_increment|nr_files"
/* Any word but these turns one on, as in "direct: direct". */
#define SWITCHES "direct|pre_read|refill_buffers|norandommap"
#define OFF "0|n|no|false"
#define OF_SET_UP "disk|fs|fs2|md|iosched|nr_task|test_size|raw_disk|testfile|mount_option|runtime"

/* The first that fits counts; "suite test". */
static const char *const nearest[][2] = {
	{ "fxmark (DWAL|DWTL).*", "append-100,truncate-down" },
	{ "fxmark DWSL.*", "write-fsync" },
	{ "fxmark DW.*", "write-warm-4k" },
	{ "fxmark DR.*", "read-warm-512" },
	{ "fxmark MWR.*", "rename" },
	{ "fxmark MRD.*", "readdir-large" },
	{ "fxmark MRP.*", "lookup-deep" },
	{ "(fxmark|will-it-scale unlink).*", "create-unlink" },
	{ "will-it-scale p?write.*", "write-warm-4k" },
	{ "will-it-scale (p?read|lseek).*", "read-warm-512" },
	{ "will-it-scale open.*", "open-close" },
	{ "fsmark .*", "create-fsync,create-write-16k" },
	{ "(aim7|aim9|reaim|unixbench|dbench|filebench|postmark|blogbench) .*",
	  "create-write-16k,read-small-files,write-fsync" },
	{ "(iozone|dd-write) .*", "write-1m,read-cold-128k" },
	{ "vm-scalability .*", "mmap-read-cold,reclaim-read" },
};

static bool refuse_other_suite(const Ini *job, const char *path, GError **error)
{
	const char *suite = ini_value(job, "", "testcase") ?: ini_value(job, "", "suite");
	g_autofree char *test = NULL;

	if (!suite)
		return fail_input(error, "%s: it names no suite, so it is no job of lkp-tests",
				  path);
	test = g_strjoin(" ", suite, ini_value(job, suite, "test") ?: "", NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(nearest); i++)
		if (matches(nearest[i][0], test))
			return fail_input(
				error,
				"%s: only fio-basic jobs are read, and this is one of %s; "
				"the nearest microbenchmarks are --cell 'case=micro-%s;name=%s'",
				path, suite,
				matches("xfs|btrfs|f2fs", ini_value(job, "", "fs")) ?
					ini_value(job, "", "fs") :
					"ext4",
				nearest[i][1]);
	return fail_input(
		error,
		"%s: only fio-basic jobs are read, and this is one of %s; run its command "
		"with type = command in [workload], as the experiment stress-ng-hdd does",
		path, suite);
}

/* The keys that matter, in one section. Those of the set-up script beat those at the top. */
static Ini *gather(const Ini *job)
{
	Ini *keys = ini_new();

	for (const char *const *section = ARGV("", "fs", "fs2", SETUP); *section; section++)
		INI_FOR_EACH(entry, job, *section)
			if (*entry->value &&
			    matches(OF_SET_UP "|" FIO_OPTIONS "|" SWITCHES, entry->key))
				ini_set(keys, "",
					streq(*section, "fs2") && streq(entry->key, "fs") ?
						"fs2" :
						entry->key,
					entry->raw, entry->origin);
	return keys;
}

static void say_once(Strings *notes, const struct ini_entry *entry, const char *what)
{
	g_autofree char *note = g_strdup_printf("%s: %s: %s %s", entry->origin, entry->key,
						entry->value, what);

	strings_add_once(notes, note);
}

static bool is_on(const Ini *keys, const char *key)
{
	return !matches(OFF, ini_value(keys, "", key) ?: "0");
}

static char *stack_of(const Ini *keys, Strings *notes)
{
	const struct ini_entry *fs = is_on(keys, "raw_disk") ? NULL : ini_find(keys, "", "fs");
	const struct ini_entry *upper = fs ? ini_find(keys, "", "fs2") : NULL;
	const struct ini_entry *md = ini_find(keys, "", "md");
	g_autofree char *level = md ? g_ascii_strdown(md->value, -1) : NULL;
	const struct ini_entry *unknown = NULL;
	GString *stack;

	if (fs && !matches("ext4|xfs|btrfs|f2fs|tmpfs", fs->value))
		unknown = fs;
	else if (upper && !matches("nfs.*", upper->value))
		unknown = upper;
	else if (md && !matches("raid(0|1|10|5|6)", level))
		unknown = md;
	if (unknown) {
		say_once(notes, unknown,
			 "is left out with its cells, since there is no such layer");
		return NULL;
	}
	stack = g_string_new(level);
	if (fs)
		list_append(stack, "+", fs->value);
	if (upper)
		list_append(stack, "+", "nfs");
	return g_string_free(stack->len ? stack : g_string_assign(stack, "none"), FALSE);
}

static void set(Ini *point, const char *key, const char *value, const struct ini_entry *cause)
{
	ini_set(point, LKP_POINT, key, value, cause->origin);
}

static void add_options(Ini *point, const Ini *keys, bool has_files)
{
	const char *engine = ini_value(keys, "", "ioengine");

	INI_FOR_EACH(entry, keys, "") {
		if (matches("nr_files|filesize|fallocate|file_service_type", entry->key) &&
		    (!has_files || matches(ENGINES_OF_NAMES, engine)))
			continue;
		if (streq(entry->key, "iodepth"))
			set(point, "qd", matches(QUEUEING_ENGINES, engine) ? entry->value : "1",
			    entry);
		else if (matches(FIO_OPTIONS, entry->key))
			set(point, streq(entry->key, "ioengine") ? "engine" : entry->key,
			    streq(entry->key, "bs") && matches(ENGINES_OF_NAMES, engine) ?
				    "4k" :
				    entry->value,
			    entry);
		else if (matches(SWITCHES, entry->key))
			set(point, entry->key, is_on(keys, entry->key) ? "1" : "0", entry);
		else if (streq(entry->key, "iosched"))
			set(point, "queue.scheduler", entry->value, entry);
		else if (streq(entry->key, "test_size") && has_files)
			set(point, "total_size", entry->value, entry);
	}
}

/* @keys has one value for each. NULL if it cannot be measured. */
static Ini *translate(const Ini *keys, const Strings *engines, Strings *notes)
{
	const struct ini_entry *engine = ini_find(keys, "", "ioengine");
	const struct ini_entry *tasks = ini_find(keys, "", "nr_task");
	const struct ini_entry *disk = ini_find(keys, "", "disk");
	g_autofree char *stack = stack_of(keys, notes);
	g_autofree char *jobs = first_match("\\A(\\d+%?)", tasks->value);
	bool has_files = ini_find(keys, "", "fs") && !is_on(keys, "raw_disk");
	Ini *point;

	if (!matches(ENGINES, engine->value) ||
	    (engines->len && !strings_have(engines, engine->value))) {
		say_once(notes, engine,
			 matches(ENGINES, engine->value) ?
				 "is left out with its cells, since this fio lacks it" :
				 "is left out with its cells, since it is none that patchbench "
				 "runs");
		return NULL;
	}
	if (!stack)
		return NULL;
	point = ini_new();
	set(point, "device.type", matches("(?i).*(pmem|brd).*", disk->value) ? "brd" : "null_blk",
	    disk);
	set(point, "device.stack", stack, ini_find(keys, "", "fs") ?: disk);
	set(point, "jobs", jobs ?: tasks->value, tasks);
	add_options(point, keys, has_files);
	if (has_files)
		set(point, "files", streq(ini_value(keys, "", "testfile"), "y") ? "shared" : "each",
		    ini_find(keys, "", "fs"));
	if (g_ascii_strtoll(disk->value, NULL, 10) > 1 && !ini_find(keys, "", "md"))
		say_once(notes, disk, "becomes one disk");
	if (ini_find(keys, "", "mount_option"))
		say_once(notes, ini_find(keys, "", "mount_option"),
			 "is left out; --set layer.FILESYSTEM.mount sets such options");
	return point;
}

static bool add_points(Inis *points, const Ini *job, const Strings *engines, const char *path,
		       Strings *notes, GError **error)
{
	/* Those of the robot's set-up script. */
	static const char *const defaults[][2] = {
		{ "rw", "write" },   { "bs", "4k" },	       { "ioengine", "sync" },
		{ "iodepth", "32" }, { "direct", "0" },	       { "nr_task", "1" },
		{ "disk", "1SSD" },  { "fallocate", "posix" },
	};
	g_autoptr(Ini) given = gather(job);
	g_autoptr(Ini) lists = ini_new();
	guint64 count = 1;

	for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
		ini_set(lists, "", defaults[i][0], defaults[i][1], path);
	ini_overlay(lists, given, NULL);
	FOR_EACH(struct ini_entry, list, lists)
		count = MIN(count * g_strv_length(list->words), MOST_POINTS + 1);
	if (points->len + count > MOST_POINTS)
		return fail_input(error,
				  "%s: its lists make more than the limit of %d cells; shorten one",
				  path, MOST_POINTS);
	for (guint64 index = 0; index < count; index++) {
		g_autoptr(Ini) keys = ini_new();
		guint64 stride = count;
		Ini *point;

		FOR_EACH(struct ini_entry, list, lists) {
			guint length = g_strv_length(list->words);

			stride /= length;
			ini_set(keys, "", list->key, list->words[index / stride % length],
				list->origin);
		}
		point = translate(keys, engines, notes);
		if (point)
			g_ptr_array_add(points, point);
	}
	return true;
}

/* The top of a report's job has hundreds of keys that only describe the robot's own machine. */
static bool is_left_out(const struct ini_entry *entry)
{
	if (streq(entry->section, SETUP))
		return !matches(OF_SET_UP "|" FIO_OPTIONS "|" SWITCHES
					  "|time_based|group_reporting",
				entry->key);
	return !*entry->section &&
	       matches("numa_\\w+|cpus_allowed\\w*|cgroup2?|mkfs|boot_params", entry->key);
}

Inis *lkp_job_load(const char *path, Strings *notes, GError **error)
{
	g_autoptr(Inis) points = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(Inis) jobs = lkp_yaml_load(path, error);
	g_autoptr(Strings) engines = NULL;

	if (!jobs || (!ini_find(jobs->pdata[0], "", SETUP) &&
		      !refuse_other_suite(jobs->pdata[0], path, error)))
		return NULL;
	engines = fio_help_engines();
	FOR_EACH(Ini, job, jobs) {
		if (!add_points(points, job, engines, path, notes, error))
			return NULL;
		FOR_EACH(struct ini_entry, entry, job)
			if (is_left_out(entry))
				say_once(notes, entry, "is left out");
	}
	if (!points->len) {
		fail_input(error, "%s: none of its jobs can be measured: %s", path,
			   (char *)notes->pdata[notes->len - 1]);
		return NULL;
	}
	return g_steal_pointer(&points);
}
