// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Runs a workload, and looks at the machine at both ends of its steady window.
 *
 * A workload with "workers" says when it begins; another has begun when the "progress" files
 * change. With "holds", its workers wait at both ends of the window while the agent looks, and
 * "open_us" only says when to expect the first. Otherwise the window opens "open_us" after the
 * beginning and is closed by "close_us".
 * "probes" open in order and close in reverse, so the last is the most exact.
 * A probe is "files" to read at both ends, or a program: it gets the line "open" and the line
 * "close" on its standard input, answers each there, and then gets SIGINT if it has "interrupt".
 * A probe with "marks" tells QEMU's tally where the window lies, and a little earlier to watch.
 * A probe that closed after the last progress is marked "late".
 * With "announce", the controller is told when the workload has begun.
 * Meanwhile the agent runs on "observer_cpus", and at real-time priority if "observer_urgent".
 * The reply has "began_ns" and "woke_ns": when the workload began, and when opening did. A probe
 * after whose opening the agent let the workload run has "paused_ns". With "holds", the reply has
 * "held_ns": for how long the workers ran between the two ends.
 */
#include "runner/agent/agent.h"
#include "runner/tally/protocol.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define ANSWER_TIMEOUT_MS 20000
#define STARVED_NS (50 * NS_PER_MS)
#define SLOW_PROBE_NS (NS_PER_MS / 2)
/* In which the I/Os that were in flight at the end of the ramp complete. */
#define SETTLE_NS (2 * NS_PER_MS)

enum edge { BEFORE, AFTER };

struct probe {
	const json_t *spec;
	struct child child;
	json_t *result;
	json_t *progress; /* when it had closed */
};

static bool is_program(const struct probe *probe)
{
	return json_object_get(probe->spec, "argv");
}

static bool tell(struct probe *probe, const char *key)
{
	struct pollfd answer = { .fd = probe->child.input, .events = POLLIN };
	const char *line = text_of(probe->spec, key);
	char reply[64];

	return line && write(answer.fd, line, strlen(line)) > 0 &&
	       poll(&answer, 1, ANSWER_TIMEOUT_MS) > 0 && read(answer.fd, reply, sizeof(reply)) > 0;
}

static bool sets_marks(const struct probe *probe)
{
	return json_is_true(json_object_get(probe->spec, "marks"));
}

static void look(struct probe *probe, enum edge edge)
{
	if (sets_marks(probe) && edge == BEFORE)
		mark_tally(TALLY_OPEN);
	else if (sets_marks(probe))
		mark_tally(TALLY_CLOSE);
	else if (is_program(probe))
		tell(probe, edge == BEFORE ? "open" : "close");
	else
		json_object_set_new(probe->result, edge == BEFORE ? "before" : "after",
				    read_pattern(text_of(probe->spec, "files") ?: ""));
	json_object_set_new(probe->result, edge == BEFORE ? "before_ns" : "after_ns",
			    json_integer(now_ns()));
}

/* The "progress" files, which change with each I/O. With "progress_prefix", only those lines do. */
static json_t *read_progress(const json_t *request)
{
	const char *prefix = text_of(request, "progress_prefix");
	json_auto_t *text = read_pattern(text_of(request, "progress") ?: "");
	json_t *lines;

	if (!prefix || !text)
		return json_incref(text);
	lines = json_array();
	for (const char *at = strstr(json_string_value(text), prefix); at;
	     at = strstr(at + 1, prefix))
		json_array_append_new(lines, json_stringn(at, strcspn(at, "\n")));
	return lines;
}

/* False if the workload ends, or time runs out, with the files still as in @earlier. */
static bool wait_for_progress(const json_t *request, const json_t *earlier, struct child *workload,
			      int64_t deadline)
{
	for (;;) {
		bool running = child_running(workload);
		json_auto_t *current = read_progress(request);

		if (current && !json_equal(current, earlier))
			return true;
		if (!running || now_ns() > deadline || controller_has_gone())
			return false;
		sleep_until(now_ns() + 2 * NS_PER_MS);
	}
}

/* Lets the tasks that a slow probe held up run, or the next probe would book their wait. */
static void pause_after(struct probe *probe)
{
	int64_t began = now_ns();

	sleep_until(began + NS_PER_MS);
	json_object_set_new(probe->result, "paused_ns", json_integer(now_ns() - began));
}

/* Returns why there is no window, or NULL. */
static const char *watch_window(const json_t *request, struct probe *probes, size_t count,
				json_t *times)
{
	int64_t start = now_ns(), open_at, opening, opened, close_at;

	if (json_is_true(json_object_get(request, "announce")))
		announce("began");
	open_at = start + integer_of(request, "open_us") * 1000;
	if (count && sets_marks(&probes[count - 1])) {
		sleep_until(open_at - WATCH_LEAD_NS);
		mark_tally(TALLY_WATCH);
	}
	sleep_until(open_at);
	opening = now_ns();
	json_object_set_new(times, "began_ns", json_integer(start));
	json_object_set_new(times, "woke_ns", json_integer(opening));
	for (size_t i = 0; i < count; i++) {
		int64_t began = now_ns();

		look(&probes[i], BEFORE);
		if (i + 1 < count && !sets_marks(&probes[i + 1]) &&
		    now_ns() - began > SLOW_PROBE_NS)
			pause_after(&probes[i]);
	}
	/* Closing has to end while the workload still runs. Allow it four times what opening took.
	 */
	close_at = start + integer_of(request, "close_us") * 1000;
	opened = now_ns();
	close_at -= MIN(4 * (opened - opening), (close_at - opened) / 2);
	if (close_at <= now_ns())
		return "the runtime is too short for the snapshots";
	sleep_until(close_at);
	for (size_t i = count; i--;) {
		/* Busy kernel workers on our CPU would keep the rest from us until I/O has stopped.
		 */
		if (MAX(now_ns() - close_at, opened - opening) > STARVED_NS)
			set_urgent(true);
		look(&probes[i], AFTER);
		if (!sets_marks(&probes[i]))
			probes[i].progress = read_progress(request);
	}
	return NULL;
}

#define SILENT_WORKLOAD "the workload did not say when it began; it has to be linked dynamically"

static const char *hold_window(const json_t *request, struct probe *probes, size_t count,
			       struct edges *edges, int64_t deadline, json_t *times)
{
	int64_t opened;

	if (!edges_await(edges, deadline))
		return SILENT_WORKLOAD;
	edges_release(edges, EDGE_BEGIN);
	sleep_until(now_ns() + integer_of(request, "open_us") * 1000 - WATCH_LEAD_NS);
	if (count && sets_marks(&probes[count - 1]))
		mark_tally(TALLY_WATCH);
	if (!edges_await(edges, deadline))
		return "a job ended in its ramp";
	sleep_until(now_ns() + SETTLE_NS);
	json_object_set_new(times, "woke_ns", json_integer(now_ns()));
	for (size_t i = 0; i < count; i++)
		look(&probes[i], BEFORE);
	opened = now_ns();
	edges_release(edges, EDGE_OPEN);
	if (!edges_await(edges, deadline))
		return "a job did not close its window";
	json_object_set_new(times, "held_ns", json_integer(now_ns() - opened));
	for (size_t i = count; i--;) {
		look(&probes[i], AFTER);
		probes[i].progress = json_null();
	}
	return NULL;
}

/* Returns why there is no telling when it began, or NULL. */
static const char *await_beginning(const json_t *request, struct edges *edges, const json_t *idle,
				   struct child *workload, int64_t deadline)
{
	edges_release(edges, EDGE_CLOSE);
	if (edges->workers)
		return edges_notice(edges, deadline) ? NULL : SILENT_WORKLOAD;
	if (!wait_for_progress(request, idle, workload, deadline))
		return "the device's statistics showed no I/O, as happens with iostats = 0";
	return NULL;
}

static void start_probe(struct probe *probe, const json_t *spec)
{
	probe->spec = spec;
	probe->result = json_object();
	/* The answer to "ready" shows that its start-up is over, before the workload begins. */
	if (is_program(probe) && child_start(&probe->child, spec))
		tell(probe, "ready");
}

static void finish_probe(struct probe *probe, const json_t *final_progress)
{
	bool was_closed = probe->progress;

	if (json_equal(probe->progress, final_progress))
		json_object_set_new(probe->result, "late", json_true());
	json_decref(probe->progress);
	if (!is_program(probe))
		return;
	if (child_running(&probe->child) &&
	    (!was_closed || json_is_true(json_object_get(probe->spec, "interrupt"))))
		kill(probe->child.pid, SIGINT);
	json_object_update_new(probe->result,
			       child_finish(&probe->child,
					    now_ns() + ANSWER_TIMEOUT_MS * NS_PER_MS));
}

json_t *verb_measure(const json_t *request)
{
	const json_t *specs = json_object_get(request, "probes");
	size_t count = json_array_size(specs);
	autofree struct probe *probes = calloc(count + 1, sizeof(*probes));
	json_auto_t *idle = read_progress(request);
	cpu_set_t usual_cpus[MAX_CPUS / CPU_SETSIZE];
	json_auto_t *final_progress = NULL;
	json_auto_t *times = json_object();
	json_t *reply, *results;
	struct child workload;
	struct edges edges;
	const char *no_window;
	int64_t deadline;
	pid_t pid;

	if (!probes)
		return refuse("out of memory");
	for (size_t i = 0; i < count; i++)
		start_probe(&probes[i], json_array_get(specs, i));
	deadline = deadline_of(request);
	set_urgent(json_is_true(json_object_get(request, "observer_urgent")));
	edges_start_child(&edges, &workload, request);
	pid = workload.pid;
	sched_getaffinity(0, sizeof(usual_cpus), usual_cpus);
	pin_to(json_object_get(request, "observer_cpus"));
	if (json_is_true(json_object_get(request, "holds")))
		no_window = hold_window(request, probes, count, &edges, deadline, times);
	else
		no_window = await_beginning(request, &edges, idle, &workload, deadline) ?:
				    watch_window(request, probes, count, times);
	edges_release(&edges, EDGE_CLOSE);
	set_urgent(false);
	sched_setaffinity(0, sizeof(usual_cpus), usual_cpus);
	reply = child_finish(&workload, deadline);
	close(edges.arrivals);
	final_progress = read_progress(request);
	results = json_array();
	for (size_t i = 0; i < count; i++) {
		finish_probe(&probes[i], final_progress);
		json_array_append_new(results, probes[i].result);
	}
	json_object_update(reply, times);
	json_object_update_new(reply, json_pack("{si so ss?}", "pid", pid, "probes", results,
						"no_window", no_window));
	return reply;
}
