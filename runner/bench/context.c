// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/context.h"

#include "collectors/collector.h"
#include "collectors/cpu_time.h"
#include "collectors/tally.h"
#include "collectors/threads.h"

json_t *plan_collectors(const struct plan *plan, const struct workload_kind *workload)
{
	bool has_window = !workload->runs_to_its_end;
	json_t *chosen = collectors_choose(ini_words(plan->collect), has_window);

	json_object_set_new(chosen, workload->collector, json_true());
	if (plan->machine->counts_instructions && !json_get_bool(chosen, "profile"))
		json_object_set_new(chosen, TALLY_COLLECTOR, json_true());
	if (plan->perf_events && has_window)
		json_object_set_new(chosen, "perf", json_true());
	if (plan->threads && has_window)
		json_object_set_new(chosen, "threads", json_true());
	return chosen;
}

Strings *plan_user_metrics(const struct plan *plan)
{
	Strings *names = strings_new();

	FOR_EACH(struct ini_entry, hook, plan->hooks.metrics)
		strings_add(names, "%s", hook->key);
	return names;
}

static json_t *cpus_text(const Cpuset *cpus, char *(*format)(const Cpuset *cpus))
{
	g_autofree char *text = cpus ? format(cpus) : NULL;

	return json_text(text);
}

/* Each thread pattern to watch, with where it was asked to run. */
static json_t *watched_threads(const struct plan *plan, const struct cell *cell,
			       const struct placement *placement)
{
	const struct device_kind *device = cell->device.kind;
	const Cpuset *target_cpus = placement->rfs ? NULL : placement->target;
	json_t *threads = json_object();

	if (placement->fio)
		json_object_set_new(threads, cell->job.kind->name,
				    cpus_text(placement->fio, cpuset_describe));
	else
		json_set_text(threads, cell->job.kind->name, "unpinned");
	if (device->worker_thread) {
		json_object_set_new(threads, device->worker_thread, json_null());
		json_object_set_new(threads, ALL_WORKERS, json_null());
	}
	if (device->target_thread && !plan->machine->target)
		json_object_set_new(threads, device->target_thread,
				    cpus_text(target_cpus, cpuset_describe));
	for (char **pattern = plan->threads ? plan->threads->words : NULL; pattern && *pattern;
	     pattern++)
		json_object_update_missing_new(threads, json_pack("{sn}", *pattern));
	return threads;
}

static bool target_is_shared(const struct placement *placement)
{
	return placement->target &&
	       (!placement->fio || placement->rfs ||
		hwloc_bitmap_intersects(placement->target, placement->fio) ||
		(placement->load && hwloc_bitmap_intersects(placement->target, placement->load)));
}

static json_t *cpus_by_node(const struct topology *topology)
{
	json_t *nodes = json_object();

	FOR_EACH(struct node, node, topology->nodes) {
		g_autofree char *id = g_strdup_printf("%d", node->id);

		json_object_set_new(nodes, id, cpus_text(node->cpus, cpuset_to_list));
	}
	return nodes;
}

static json_t *accounting_on(const struct boot *boot)
{
	bool runs_ours = boot && boot->kernel && !boot->machine->spec->keeps_kernel;

	if (!boot)
		return NULL;
	return accounting_of(json_get_text(boot->agent->hello, "release"),
			     runs_ours && kernel_has_symbol(boot->kernel, "IRQ_TIME_ACCOUNTING"));
}

/* A mirror repeats each I/O below it, so the disks at the top are those to count. */
static const Strings *counted_disks(const struct device *device)
{
	const Levels *levels = device->levels;

	if (!levels->len)
		return device->counters;
	return ((const struct level *)levels->pdata[levels->len - 1])->disks;
}

static bool is_uncounted(const struct device *device, const struct job *job)
{
	return job->passes_through || (device->is_uncounted && !device->levels->len);
}

/* The whole machine's count can stand in for a disk's only where nobody else does I/O. */
static json_t *files_counting_io(const struct device *device, const struct job *job)
{
	g_autofree char *disks = strings_join(counted_disks(device), ",");

	if (is_uncounted(device, job) && device->machine->is_guest)
		return json_string(MACHINE_IO_FILE);
	return json_sprintf("{%s}/stat", disks);
}

/* Whether the bytes that those count are the workload's. A filesystem adds some of its own. */
static bool reaches_disks_as_it_is(const struct cell *cell)
{
	return cell->job.direct && cell->device.top.offer != OFFER_FILE;
}

static json_t *only_block_size(const struct job *job)
{
	return job->largest_block && !job->mixes_blocks ? json_integer(job->largest_block) : NULL;
}

static const char *describe_target(const struct machine_spec *machine)
{
	if (!machine->target)
		return NULL;
	return machine_has_own_target(machine) ? TARGET_WITH_AGENT : TARGET_WITHOUT_AGENT;
}

static const char *why_no_tally(const struct machine *machine)
{
	return machine->spec->counts_instructions ? machine->survey.no_tally :
						    "only a counted guest has a tally";
}

json_t *make_context(const struct rig *rig, const struct cell *cell,
		     const struct placement *placement)
{
	const struct plan *plan = rig->plan;
	g_autoptr(Strings) user_metrics = plan_user_metrics(plan);
	/* A guest's NIC is idle, so its interrupts matter only to whoever moved them. */
	bool has_interrupts = cell->device.kind->has_interrupts || placement->irq ||
			      !plan->machine->is_guest;
	const struct json_member context[] = {
		{ "collectors", plan_collectors(plan, cell->job.kind) },
		{ "counted", json_boolean(plan->machine->counts_instructions) },
		{ "has_no_operations", json_boolean(job_is_only_timed(&cell->job)) },
		{ "shared_clock", json_boolean(cell->machine->shares_clock) },
		{ "no_tally", json_text(why_no_tally(rig->host.boot->machine)) },
		{ "counted_drive", json_boolean(cell->device.is_counted_drive) },
		{ "accounting", accounting_on(rig->host.boot) },
		{ "target_accounting", accounting_on(rig->target.boot) },
		{ "direct", json_boolean(reaches_disks_as_it_is(cell)) },
		{ "block_bytes", only_block_size(&cell->job) },
		{ "disk_stats", files_counting_io(rig->device, &cell->job) },
		{ "disk_is_uncounted", json_boolean(is_uncounted(rig->device, &cell->job)) },
		{ "cpus", cpus_text(cell->machine->topology->cpus, cpuset_to_list) },
		{ "nodes", cpus_by_node(cell->machine->topology) },
		{ "target_cpus", cpus_text(placement->target, cpuset_to_list) },
		{ "target_is_shared", json_boolean(target_is_shared(placement)) },
		{ "load_cpus", cpuset_to_json(placement->load) },
		{ "irq_cpus", cpus_text(placement->irq, cpuset_describe) },
		{ "device_interrupts", json_text(has_interrupts ? rig->device->interrupts : NULL) },
		{ "threads", watched_threads(plan, cell, placement) },
		{ "target", json_text(describe_target(plan->machine)) },
		{ "user_metrics", json_texts(strings_vector(user_metrics)) },
		{ "figures", json_incref(cell->job.figures) },
		{ "whole_seconds", json_integer(cell->job.runtime / G_TIME_SPAN_SECOND) },
		{ "perf_events", json_texts(ini_words(plan->perf_events)) },
	};

	return JSON_FROM(context);
}
