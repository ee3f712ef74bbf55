// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/measure.h"

#include "collectors/collector.h"
#include "collectors/profile.h"
#include "collectors/threads.h"
#include "lib/file.h"
#include "lib/interrupt.h"
#include "runner/bench/checks.h"
#include "runner/bench/context.h"
#include "runner/bench/hooks.h"
#include "runner/bench/host_load.h"
#include "runner/bench/kernel_warnings.h"
#include "runner/bench/passage.h"
#include "runner/bench/tally.h"
#include "runner/bench/window.h"
#include "runner/device/layer/stack.h"

/* What fio may take beyond its runtime, on the machine's clock and then on this host's. */
#define WORKLOAD_SLACK_US (30 * G_TIME_SPAN_SECOND)
#define HOST_SLACK_US (60 * G_TIME_SPAN_SECOND)
/* From 3.42 on, fio looks only once a second whether its ramp is over. */
#define RAMP_ROUNDING_US G_TIME_SPAN_SECOND
#define PROFILE_TIMEOUT_S 3600
/* In bytes for each microsecond, as on a slow hard disk. */
#define SLOWEST_LAYOUT 20
/* A worker that does less may be another queue's, at its housekeeping. */
#define LEAST_WORKER_SHARE 0.01
/*
 * A kworker has the name of the queue that it served last, which may be another. And where fio
 * sends by itself, the worker is idle in every other attempt.
 */
#define SEARCH_ATTEMPTS 32
#define SEARCH_RUNTIME_US (500 * G_TIME_SPAN_MILLISECOND)

/* Snapshots are taken as far from the measured work as the machine allows. */
static json_t *observer_cpus(const struct topology *topology, const struct placement *placement)
{
	const Cpuset *avoid[] = { placement->fio, placement->load, placement->target };
	g_autoptr(Cpuset) cpus = hwloc_bitmap_dup(topology->cpus);

	for (size_t i = 0; i < G_N_ELEMENTS(avoid); i++)
		if (avoid[i] && !hwloc_bitmap_isincluded(cpus, avoid[i]))
			hwloc_bitmap_andnot(cpus, cpus, avoid[i]);
	return cpuset_to_json(cpus);
}

static void keep_json(struct measurement *measurement, const char *name, const json_t *value)
{
	g_autofree char *text = json_to_text(value, JSON_INDENT(1));

	measurement_keep(measurement, name, "json", text);
}

/* Texts become evidence of their own; what is left of the reply is window.json. */
static void keep_reply(struct measurement *measurement, const struct workload_kind *workload,
		       const json_t *probes, json_t *reply, json_t *target_probe)
{
	json_t *by_name = json_pack("{sO*}", "target", target_probe);

	measurement_keep(measurement, workload->name, workload->output_type,
			 json_get_text(reply, "output"));
	measurement_keep(measurement, workload->name, "errors", json_get_text(reply, "errors"));
	json_object_del(reply, "output");
	json_object_del(reply, "errors");
	JSON_FOR_EACH(probe, probes) {
		json_t *result = json_array_get(json_object_get(reply, "probes"), probe_index);

		for (const char *const *part = ARGV("before", "after", "output", "errors"); *part;
		     part++) {
			measurement_keep(measurement, json_get_text(probe, "name"), *part,
					 json_get_text(result, *part));
			json_object_del(result, *part);
		}
		json_object_set(by_name, json_get_text(probe, "name"), result);
	}
	json_object_set_new(reply, "probes", by_name);
	keep_json(measurement, "window", reply);
}

static bool look_at_target(struct agent *agent, gint64 when, const char *edge, json_t *probe,
			   struct measurement *measurement, GError **error)
{
	g_autofree char *time_key = g_strconcat(edge, "_ns", NULL);
	g_autoptr(json_t) reply = NULL;

	if (!pause_for(when - g_get_monotonic_time(), error))
		return false;
	reply = agent_call(agent, json_pack("{ss ss}", "verb", "read", "path", "/proc/stat"),
			   AGENT_CALL_TIMEOUT_US, error);
	measurement_keep(measurement, "target", edge, json_get_text(reply, "text"));
	json_object_set(probe, time_key, json_object_get(reply, "now_ns"));
	return reply;
}

/* The host has just said that fio began. Twice the margin leaves room for the way there and back.
 */
static json_t *watch_target(struct agent *agent, const struct job *job, gint64 margin,
			    struct measurement *measurement, GError **error)
{
	gint64 steady = g_get_monotonic_time() + job->ramp, end = steady + job->runtime;
	g_autoptr(json_t) probe = json_object();

	if (!look_at_target(agent, steady + margin, "before", probe, measurement, error) ||
	    !look_at_target(agent, end - 2 * margin, "after", probe, measurement, error))
		return NULL;
	json_object_set_new(probe, "late", json_boolean(g_get_monotonic_time() > end));
	return g_steal_pointer(&probe);
}

static bool is_profiled(const json_t *context)
{
	return json_get_bool(json_object_get(context, "collectors"), "profile");
}

static Strings *command_with_ramp(const struct job *job, gint64 ramp,
				  const struct placement *placement, const Strings *paths,
				  int round)
{
	struct job timed = *job;

	timed.ramp = ramp;
	return job->kind->command(&timed, placement, strings_vector(paths), round);
}

/* What changes while the workload runs: these files, or their lines with this prefix. */
struct sign_of_io {
	const char *files, *prefix;
};

static struct sign_of_io sign_of_io(const struct job *job, const struct machine_spec *machine,
				    const json_t *context)
{
	const char *counted = json_get_text(context, "disk_stats");

	/* Buffered writes reach a disk only later. Where others write too, their pages would count.
	 */
	if (job->writes && !job->direct && machine->is_guest)
		return (struct sign_of_io){ MACHINE_IO_FILE, "nr_dirtied" };
	if (streq(counted, MACHINE_IO_FILE))
		return (struct sign_of_io){ counted, MACHINE_IO_PREFIX };
	return (struct sign_of_io){ counted };
}

static json_t *cgroup_procs_of(const struct device *device)
{
	return device->cgroup ? json_sprintf("%s/cgroup.procs", device->cgroup) : NULL;
}

static json_t *cpus_for_agent(const struct job *job, const struct placement *placement)
{
	return job->kind->is_pinned_by_agent ? cpuset_to_json(placement->fio) : NULL;
}

static int count_workers(const struct job *job, const Strings *paths)
{
	return job->kind->count_workers ? job->kind->count_workers(job, strings_vector(paths)) : 0;
}

static Strings *command_with_disks(const struct job *job, const struct device *device,
				   const struct placement *placement, const Strings *paths,
				   int round)
{
	struct job counted = *job;

	if (device->counters->len && !device->is_uncounted && !job->passes_through)
		counted.disks = device->counters;
	return job->kind->command(&counted, placement, strings_vector(paths), round);
}

/* The deadline is on the machine's clock, as the time that it took is. */
static bool run_to_its_end(struct rig *rig, const struct job *job,
			   const struct placement *placement, const Strings *paths, json_t *context,
			   struct measurement *measurement, GError **error)
{
	g_autoptr(Strings) argv = command_with_disks(job, rig->device, placement, paths,
						     measurement->round);
	g_autofree char *command = argv_to_text(strings_vector(argv));
	gint64 host_length = (gint64)((double)job->deadline * rig->plan->machine->worst_slowdown);
	const struct json_member request[] = {
		{ "verb", json_string("run") },
		{ "argv", json_texts(strings_vector(argv)) },
		{ "cgroup_procs", cgroup_procs_of(rig->device) },
		{ "cpus", cpus_for_agent(job, placement) },
		{ "own_group", json_true() },
		{ "joins_output", json_boolean(job->kind->joins_output) },
		{ "marks",
		  json_boolean(job_is_only_timed(job) && !json_get_text(context, "no_tally")) },
		{ "gives_way", json_boolean(rig_job_gives_way(rig, job)) },
		{ "timeout_ms", json_integer(job->deadline / 1000) },
	};
	g_autoptr(json_t) reply = NULL;

	measurement_keep(measurement, job->kind->name, "command", command);
	reply = agent_call(rig->host.boot->agent, JSON_FROM(request), host_length + HOST_SLACK_US,
			   error);
	if (!reply)
		return false;
	keep_reply(measurement, job->kind, NULL, reply, NULL);
	/* It may hang in the kernel, so nothing more can be measured in this boot. */
	return !json_get_bool(reply, "timed_out") ||
	       fail_with(error, PB_ERROR_TIMEOUT,
			 "%s had not ended after %g s; if it takes longer, raise its deadline",
			 (char *)argv->pdata[0], (double)job->deadline / G_TIME_SPAN_SECOND);
}

static bool run_with_window(struct rig *rig, const struct job *job,
			    const struct placement *placement, const Strings *paths,
			    json_t *context, struct measurement *measurement, GError **error)
{
	const struct machine_spec *machine = rig->host.boot->spec;
	struct window window = window_for(job, machine);
	g_autoptr(Strings) argv = command_with_ramp(job, window.ramp, placement, paths,
						    measurement->round);
	g_autofree char *command = argv_to_text(strings_vector(argv));
	g_autoptr(json_t) probes = collectors_capture(context);
	struct sign_of_io sign = sign_of_io(job, machine, context);
	gint64 length = job->delay + window.ramp + (window.ramp ? RAMP_ROUNDING_US : 0) +
			job->runtime + job_bytes_to_lay_out(job) / SLOWEST_LAYOUT;
	gint64 host_length = (gint64)((double)length * machine->worst_slowdown);
	const struct json_member request[] = {
		{ "verb", json_string("measure") },
		{ "argv", json_texts(strings_vector(argv)) },
		{ "probes", json_incref(probes) },
		{ "progress", json_text(sign.files) },
		{ "progress_prefix", json_text(sign.prefix) },
		{ "cgroup_procs", cgroup_procs_of(rig->device) },
		{ "cpus", cpus_for_agent(job, placement) },
		{ "preload", json_boolean(job->kind->count_workers) },
		{ "workers", json_integer(count_workers(job, paths)) },
		{ "counted", json_boolean(machine->counts_instructions) },
		{ "holds", json_boolean(window.is_held) },
		{ "gives_way", json_boolean(rig_job_gives_way(rig, job)) },
		{ "open_us", json_integer(window.opening) },
		{ "close_us", json_integer(window.closing) },
		{ "timeout_ms", json_integer((length + WORKLOAD_SLACK_US) / 1000) },
		{ "observer_cpus", observer_cpus(machine->topology, placement) },
		{ "announce", json_boolean(rig->target.boot) },
		{ "observer_urgent",
		  json_boolean(machine->cpus == 1 || machine->counts_instructions) },
	};
	gint64 patience = host_length + WORKLOAD_SLACK_US + HOST_SLACK_US;
	g_autoptr(json_t) target_probe = NULL;
	g_autoptr(json_t) reply = NULL;

	measurement_keep(measurement, job->kind->name, "command", command);

	reply = agent_call(rig->host.boot->agent, JSON_FROM(request), patience, error);
	if (rig->target.boot && json_get_text(reply, "event")) {
		target_probe = watch_target(rig->target.boot->agent, job, window.margin,
					    measurement, error);
		json_decref(reply);
		reply = agent_call(rig->host.boot->agent, NULL, patience,
				   target_probe ? error : NULL);
		if (!target_probe)
			return false;
	}
	if (!reply)
		return false;
	keep_reply(measurement, job->kind, probes, reply, target_probe);
	return !json_get_bool(reply, "timed_out") ||
	       fail_with(error, PB_ERROR_TIMEOUT,
			 "I/O hangs: %s had not ended %d s after its runtime", job->kind->name,
			 (int)(WORKLOAD_SLACK_US / G_TIME_SPAN_SECOND));
}

static bool run_workload(struct rig *rig, const struct job *job, const struct placement *placement,
			 const Strings *paths, json_t *context, struct measurement *measurement,
			 GError **error)
{
	struct host_load load = host_load_now(rig->host.boot);
	bool ran = job->kind->runs_to_its_end ?
			   run_to_its_end(rig, job, placement, paths, context, measurement, error) :
			   run_with_window(rig, job, placement, paths, context, measurement, error);

	if (ran && host_load_disturbs(rig->host.boot, load))
		json_object_set_new(context, "disturbed", json_true());
	keep_json(measurement, "context", context);
	return ran;
}

/* Runs the cell's job briefly on @fio_cpu, where it cannot send directly unless the worker is there
 * too. */
static bool look_for_worker(struct rig *rig, const struct cell *cell, int fio_cpu, int *worker_cpu,
			    GError **error)
{
	g_autoptr(Measurement) trial = measurement_new(NULL, NULL, NULL, 1, false);
	g_auto(Placement) placement = { .fio = cpuset_of(fio_cpu) };
	g_autoptr(json_t) context = make_context(rig, cell, &placement);
	g_autoptr(Strings) paths = device_paths_to_open(rig->device, error);
	g_autoptr(Cpuset) cpus = NULL;
	struct job job = cell->job;

	job.runtime = SEARCH_RUNTIME_US;
	job.ramp = 0;
	job.delay = 0;
	json_object_set_new(context, "collectors", json_pack("{sb}", "threads", true));
	if (!paths || !run_workload(rig, &job, &placement, paths, context, trial, error))
		return false;
	cpus = threads_busy_cpus(trial, cell->device.kind->worker_thread);
	if (hwloc_bitmap_weight(cpus) == 1 &&
	    threads_run_ns(trial, cell->device.kind->worker_thread) >=
		    LEAST_WORKER_SHARE * 1000 * SEARCH_RUNTIME_US)
		*worker_cpu = hwloc_bitmap_first(cpus);
	return true;
}

/* Versions and variants differ in where they put the worker, so only the running kernel can say. */
static bool find_worker(struct rig *rig, const struct cell *cell, int *worker_cpu, GError **error)
{
	const Cpuset *cpus = cell->machine->topology->cpus;
	struct found_worker *found = &rig->workers[cell->job.hipri][cell->job.writes];

	*worker_cpu = found->is_known ? found->cpu : -1;
	for (int attempt = 0; *worker_cpu < 0 && attempt < SEARCH_ATTEMPTS; attempt++)
		if (!look_for_worker(rig, cell,
				     attempt % 2 ? hwloc_bitmap_first(cpus) :
						   hwloc_bitmap_last(cpus),
				     worker_cpu, error))
			return false;
	if (*worker_cpu < 0)
		return fail_broken(error,
				   "the placement follows the queue's worker, but no %s thread was "
				   "seen on one CPU; name a CPU, as in --set placement.fio=cpu:0",
				   cell->device.kind->worker_thread);
	*found = (struct found_worker){ true, *worker_cpu };
	return true;
}

bool place_by_worker(struct rig *rig, const struct cell *cell, struct placement *placement,
		     GError **error)
{
	int worker_cpu;

	return find_worker(rig, cell, &worker_cpu, error) &&
	       placement_read(placement, cell->settings, &cell->device, cell->machine, worker_cpu,
			      error) &&
	       rig_steer_target(rig, placement, error);
}

static void observe_place(struct measurement *measurement, const struct placement *placement)
{
	g_autofree char *where = NULL;

	if (!location_follows_worker(placement->fio_words))
		return;
	where = cpuset_describe(placement->fio);
	measurement_observe(measurement, SUBJECT_FIO_PLACED, NULL, where);
}

/* A log that cannot be read is left out, so that it cannot pass for an empty one. */
static bool keep_log(struct boot *boot, struct measurement *measurement, const char *name,
		     GError **error)
{
	g_autofree char *log = NULL;

	if (boot && !agent_read_log(boot->agent, &log, error))
		return false;
	if (log)
		json_set_text(measurement->evidence, name, log);
	return true;
}

/* Where perf fails, the collector finds no stacks and says so. */
static bool keep_profile(struct agent *agent, const json_t *context,
			 struct measurement *measurement, GError **error)
{
	g_autoptr(json_t) reply = NULL;

	if (!is_profiled(context))
		return true;
	reply = agent_try(agent, profile_script(), PROFILE_TIMEOUT_S, error);
	profile_keep(measurement, json_get_text(reply, "output") ?: "");
	agent_change(agent, "remove", PROFILE_RECORDING, NULL, NULL);
	return reply;
}

bool measure_cell(struct rig *rig, const struct cell *cell, struct measurement *measurement,
		  GError **error)
{
	g_auto(Placement) followed = { 0 };
	const struct placement *placement = cell->placement.follows_worker ? &followed :
									     &cell->placement;
	g_autoptr(json_t) context = NULL;
	g_autoptr(Strings) paths = NULL;
	g_autofree char *log = NULL;

	if (!hooks_before(rig, cell, measurement, error) || measurement->invalid)
		return measurement->invalid;
	if (placement == &followed) {
		if (!place_by_worker(rig, cell, &followed, error))
			return false;
		observe_place(measurement, &followed);
	}
	if (!stack_settle(rig->device, error))
		return false;
	if (!cell->job.direct && !cell->job.kind->runs_to_its_end && rig->device->files->len)
		measurement_observe(measurement, "page cache", NULL, "empty at the start");
	paths = device_paths_to_open(rig->device, error);
	if (!paths || !passage_begin(rig->device, &cell->job, measurement, error) ||
	    !keep_log(rig->target.boot, measurement, "target-setup.log", error))
		return false;
	log = agent_log(rig->host.boot->agent, error);
	if (!log)
		return false;
	g_string_append(rig->device->log, log);
	measurement_keep(measurement, "setup", "log", rig->device->log->str);
	context = make_context(rig, cell, placement);
	json_object_set_new(context, "round", json_integer(measurement->round));
	if (!run_workload(rig, &cell->job, placement, paths, context, measurement, error) ||
	    !keep_log(rig->host.boot, measurement, "kernel.log", error) ||
	    !keep_log(rig->target.boot, measurement, "target.log", error) ||
	    !hooks_read_metrics(rig, measurement, error) ||
	    !keep_profile(rig->host.boot->agent, context, measurement, error))
		return false;
	if (!json_get_text(context, "no_tally") && !keep_tally(rig, measurement, error))
		return false;
	collectors_derive(measurement);
	check_evidence(measurement, &cell->job, placement, cell->device.kind->uses_network);
	return check_machine(measurement, rig, cell, error) &&
	       hooks_after(rig, measurement, error) &&
	       kernel_warnings_note(measurement, rig, error);
}
