// SPDX-License-Identifier: GPL-2.0-or-later
/* Who was busy, where, and how long they waited for a CPU: what people paste from top. */
#include "collectors/threads.h"

#include "collectors/collector.h"
#include "collectors/proc_text.h"

#include <math.h>

/* In /proc/PID/stat, counting from the state that follows the name. */
#define FLAGS_FIELD 6
#define PROCESSOR_FIELD 36
#define PF_WQ_WORKER 0x20
/* A thread is busy if it ran at least this share of what the busiest of its kind did. */
#define BUSY_SHARE 0.1
/* Below this a thread only did housekeeping, and where it ran says nothing. */
#define IDLE_PERCENT 1.0

struct usage {
	double run_ns; /* of all that match */
	double wait_ns; /* this and the CPUs: of the busy ones */
	int runnable; /* how many of those could run when the window opened */
	Cpuset *cpus;
};

struct thread {
	double run_ns, wait_ns, cpu_before, cpu_after;
	bool was_runnable;
};

static void capture(const json_t *context, json_t *probes)
{
	capture_files(probes, "threads", "/proc/[0-9]*/task/[0-9]*/{stat,schedstat}");
}

/* A name may hold any character, so it ends at the last bracket. */
static bool name_matches(const char *stat, const char *pattern)
{
	const char *open = stat ? strchr(stat, '(') : NULL,
		   *close = open ? strrchr(open, ')') : NULL;
	g_autofree char *name = close ? g_strndup(open + 1, close - open - 1) : NULL;
	g_autofree char *anywhere = g_strconcat("*", pattern, "*", NULL);

	return name && g_pattern_match_simple(anywhere, name);
}

static double processor_of(const char *stat)
{
	const char *close = stat ? strrchr(stat, ')') : NULL;

	return close ? nth_number(close + 1, PROCESSOR_FIELD) : NAN;
}

static GArray *matching_threads(const json_t *before, json_t *after, const char *pattern)
{
	GArray *threads = g_array_new(FALSE, FALSE, sizeof(struct thread));

	JSON_FOR_EACH_KEY(path, after) {
		const char *stat = json_get_text(after, path),
			   *old_stat = json_get_text(before, path);
		g_autofree char *times_path = NULL;
		const char *times, *old_times;
		struct thread thread;

		if (!g_str_has_suffix(path, "/stat") ||
		    !(name_matches(stat, pattern) || name_matches(old_stat, pattern)))
			continue;
		times_path = g_strdup_printf("%.*sschedstat", (int)(strlen(path) - strlen("stat")),
					     path);
		times = json_get_text(after, times_path);
		/* A thread that was born in the window starts from nothing. */
		old_times = json_get_text(before, times_path) ?: "0 0";
		thread = (struct thread){ nth_number(times, 0) - nth_number(old_times, 0),
					  nth_number(times, 1) - nth_number(old_times, 1),
					  processor_of(old_stat ?: stat), processor_of(stat) };
		thread.was_runnable = matches(".*\\) R [^)]*", old_stat);
		if (thread.run_ns > 0 && thread.cpu_before >= 0 && thread.cpu_after >= 0 &&
		    MAX(thread.cpu_before, thread.cpu_after) <= G_MAXUINT16)
			g_array_append_val(threads, thread);
	}
	return threads;
}

/* fio's first two threads wait for the jobs and keep time, wherever the kernel puts them. */
static void drop_overseers(json_t *files, int pid)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/task/", pid);
	gint64 threads[] = { pid, G_MAXINT64 };

	JSON_FOR_EACH_KEY(path, files) {
		gint64 id = g_str_has_prefix(path, folder) ?
				    g_ascii_strtoll(path + strlen(folder), NULL, 10) :
				    pid;

		threads[1] = id > pid ? MIN(threads[1], id) : threads[1];
	}
	for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
		g_autofree char *stat = g_strdup_printf("%s%" G_GINT64_FORMAT "/stat", folder,
							threads[i]);

		json_object_del(files, stat);
	}
}

/* None if the probe was late: the jobs may have gone. */
static json_t *read_threads(const struct measurement *measurement, const char *edge)
{
	g_autoptr(json_t) window = json_loads(evidence_text(measurement, "window", "json") ?: "", 0,
					      NULL);
	json_t *files = split_files(evidence_text(measurement, "threads", edge));

	drop_overseers(files, json_get_int(window, "pid"));
	if (json_get_bool(json_object_get(json_object_get(window, "probes"), "threads"), "late"))
		json_object_clear(files);
	return files;
}

static struct usage usage_of(const json_t *before, json_t *after, const char *pattern)
{
	g_autoptr(GArray) array = matching_threads(before, after, pattern);
	const struct thread *threads = (const struct thread *)array->data;
	struct usage usage = { .cpus = hwloc_bitmap_alloc() };
	double busiest = 0;

	for (guint i = 0; i < array->len; i++) {
		usage.run_ns += threads[i].run_ns;
		busiest = MAX(busiest, threads[i].run_ns);
	}
	for (guint i = 0; i < array->len; i++) {
		if (threads[i].run_ns < BUSY_SHARE * busiest)
			continue;
		usage.wait_ns += threads[i].wait_ns;
		usage.runnable += threads[i].was_runnable;
		hwloc_bitmap_set(usage.cpus, (unsigned int)threads[i].cpu_before);
		hwloc_bitmap_set(usage.cpus, (unsigned int)threads[i].cpu_after);
	}
	return usage;
}

static struct usage usage_in(const struct measurement *measurement, const char *pattern)
{
	g_autoptr(json_t) before = read_threads(measurement, "before");
	g_autoptr(json_t) after = read_threads(measurement, "after");

	return usage_of(before, after, pattern);
}

Cpuset *threads_busy_cpus(const struct measurement *measurement, const char *pattern)
{
	return usage_in(measurement, pattern).cpus;
}

double threads_run_ns(const struct measurement *measurement, const char *pattern)
{
	struct usage usage = usage_in(measurement, pattern);

	hwloc_bitmap_free(usage.cpus);
	return usage.run_ns;
}

/*
 * A kworker serves every workqueue of its pool, and bears the name of the one that it served last.
 * So that name says where a workqueue runs, and not for how long.
 */
static const char *why_no_time(json_t *files, const char *pattern)
{
	bool is_seen = false;

	JSON_FOR_EACH_KEY(path, files) {
		const char *stat = json_get_text(files, path);
		g_autofree char *own_name = NULL;

		if (!g_str_has_suffix(path, "/stat") || !name_matches(stat, pattern))
			continue;
		is_seen = true;
		own_name = first_match("(\\(kworker/u?\\d+:\\d+H?)", stat);
		if ((guint64)nth_number(strrchr(stat, ')') + 1, FLAGS_FIELD) & PF_WQ_WORKER ||
		    own_name) {
			g_autofree char *bare = g_strconcat(own_name ?: "(kworker/", ")", NULL);

			if (!name_matches(bare, pattern))
				return "workqueues share their threads, so only thread.kworker has "
				       "a time";
		}
	}
	return is_seen ? NULL : "no thread had that name when the window closed";
}

/* A thread that cannot be read is passed over, so a format that has changed would read as idle. */
static bool has_known_format(json_t *files)
{
	bool has_stat = false, has_times = false;

	JSON_FOR_EACH_KEY(path, files) {
		if (g_str_has_suffix(path, "/stat"))
			has_stat |= processor_of(json_get_text(files, path)) >= 0;
		else
			has_times |= matches("\\d+ \\d+ \\d+\\s*", json_get_text(files, path));
	}
	return has_stat && has_times;
}

static void derive(const struct derivation *from)
{
	const char *before_text, *after_text;
	const char *missing = snapshots(from, "threads", "/proc lists no threads", &before_text,
					&after_text);
	g_autoptr(json_t) before = read_threads(from->measurement, "before");
	g_autoptr(json_t) after = read_threads(from->measurement, "after");
	double percent_per_ns = 100 / 1e9 / probe_seconds(from, "threads");
	json_t *patterns = json_object_get(from->context, "threads");

	if (!missing && !strstr(after_text, "/schedstat <=="))
		missing = "the kernel has no CONFIG_SCHED_INFO";
	if (!missing && !has_known_format(after))
		missing = UNKNOWN_FORMAT("/proc/PID/stat or schedstat");
	JSON_FOR_EACH_KEY(pattern, patterns) {
		struct usage usage = usage_of(before, after, pattern);
		g_autoptr(Cpuset) cpus = usage.cpus;
		g_autofree char *share = g_strdup_printf("thread.%s_cpu_pct", pattern);
		g_autofree char *wait = g_strdup_printf("thread.%s_wait_pct", pattern);
		g_autofree char *where = usage.run_ns * percent_per_ns >= IDLE_PERCENT ?
						 cpuset_describe(cpus) :
						 g_strdup("idle");
		const char *untimed = missing ?: why_no_time(after, pattern);

		measurement_add(from->measurement, share, usage.run_ns * percent_per_ns, untimed);
		usage.wait_ns = less_ours(usage.wait_ns,
					  usage.runnable * probe_stall_ns(from, "threads"));
		measurement_add(from->measurement, wait, usage.wait_ns * percent_per_ns, untimed);
		add_rates(from, usage.run_ns * percent_per_ns * 1e4 * from->seconds, untimed,
			  "thread.%s_us", pattern);
		if (!streq(pattern, ALL_WORKERS))
			measurement_observe(from->measurement, pattern,
					    json_get_text(patterns, pattern),
					    missing ? "not seen" : where);
	}
}

const struct collector threads_collector = { "threads", capture, derive };
