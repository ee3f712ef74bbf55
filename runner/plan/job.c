// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/job.h"

static void group_free(void *pointer)
{
	struct job_group *group = pointer;

	g_ptr_array_unref(group->names);
	g_ptr_array_unref(group->jobs);
	g_ptr_array_unref(group->notes);
	g_free(group);
}

JobGroups *job_groups_new(void)
{
	return g_ptr_array_new_with_free_func(group_free);
}

struct job_group *job_groups_add(JobGroups *groups)
{
	struct job_group *group = g_new(struct job_group, 1);

	group->names = strings_new();
	group->notes = strings_new();
	group->jobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_ptr_array_add(groups, group);
	return group;
}

void job_set_key(const struct workload_kind *kind, Ini *ini, const char *key, const char *raw,
		 const char *origin)
{
	if (kind->set_key)
		kind->set_key(ini, key, raw, origin);
	else
		ini_set(ini, kind->section, key, raw, origin);
}

void job_overlay(const struct workload_kind *kind, Ini *settings, const Ini *over)
{
	INI_FOR_EACH(entry, over, kind->section)
		if (kind->remove_rivals)
			kind->remove_rivals(settings, entry->key);
	ini_overlay(settings, over, NULL);
}

bool job_read(struct job *job, const Ini *ini, const struct device_spec *device,
	      const struct machine_spec *machine, GError **error)
{
	job->programs = strings_new();
	job->notes = strings_new();
	job->warnings = strings_new();
	job->spans_paths = device->count > 1;
	if (job_is_only_timed(job) && machine->shares_clock)
		return fail_input(error,
				  "the workload %s is only timed, and several counted CPUs give no "
				  "times; use --machine counted or qemu",
				  job->kind->name);
	return job->kind->read(job, ini, device, machine, error);
}

void job_clear(struct job *job)
{
	g_clear_pointer(&job->programs, g_ptr_array_unref);
	g_clear_pointer(&job->figures, json_decref);
	g_clear_pointer(&job->notes, g_ptr_array_unref);
	g_clear_pointer(&job->warnings, g_ptr_array_unref);
	g_clear_pointer(&job->options, g_ptr_array_unref);
	g_clear_pointer(&job->companions, g_ptr_array_unref);
	g_clear_pointer(&job->own_files.shared_name, g_free);
}

void job_free(void *job)
{
	job_clear(job);
	g_free(job);
}

bool job_add_companion(struct job *job, const Ini *ini, const struct device_spec *device,
		       const struct machine_spec *machine, GError **error)
{
	struct job *companion = g_new0(struct job, 1);

	if (!job->companions)
		job->companions = g_ptr_array_new_with_free_func(job_free);
	g_ptr_array_add(job->companions, companion);
	companion->kind = job->kind;
	if (!job_read(companion, ini, device, machine, error))
		return false;
	if (companion->runtime != job->runtime || companion->ramp != job->ramp ||
	    companion->delay != job->delay)
		return fail_job_key(companion, "runtime", error,
				    "jobs that run together need one runtime, ramp_time and "
				    "startdelay; set those in [global]");
	if (companion->hipri != job->hipri)
		return fail_job_key(
			companion->hipri ? companion : job, "hipri", error,
			"jobs that run together all poll, or none does; set hipri in [global]");
	if (companion->passes_through != job->passes_through)
		return fail_job_key(companion, "ioengine", error,
				    "jobs that run together all pass commands through, or none "
				    "does; set the engine in [global]");
	strings_add_all(job->notes, strings_vector(companion->notes));
	strings_add_all(job->warnings, strings_vector(companion->warnings));
	job->writes |= companion->writes;
	job->makes_files |= companion->makes_files;
	job->takes_no_latency |= companion->takes_no_latency;
	job->direct &= companion->direct;
	job->mixes_blocks |= companion->mixes_blocks ||
			     companion->largest_block != job->largest_block;
	job->largest_block = MAX(job->largest_block, companion->largest_block);
	return true;
}

bool job_check_poll_queues(const struct job *job, const struct device_spec *device, GError **error)
{
	if (!job->hipri)
		return true;
	FOR_EACH(struct layer_spec, layer, device->layers)
		if (!layer->kind->passes_polling)
			return fail_job_key(
				job, "hipri", error,
				"no I/O is polled through %s; remove hipri, or that layer",
				layer->kind->name);
	if (device->kind->keeps_own_queues)
		return true;
	if (!(device->shared_keys & KEY_POLL_QUEUES))
		return fail_job_key(job, "hipri", error,
				    "hipri needs poll_queues, and %s has none; remove hipri, or "
				    "choose another type",
				    device_spec_name(device));
	if (!device->poll_queues)
		return fail_job_key(job, "hipri", error,
				    "hipri needs poll_queues in [device]; without one the kernel "
				    "quietly uses interrupts");
	for (int i = 0; i < device->subsystems; i++)
		if (!device_spec_queues(device, i).poll)
			return fail_job_key(job, "hipri", error,
					    "hipri needs a poll queue, and a limit of %d leaves "
					    "none for subsystem %d; raise queue_limits",
					    device->limits[i], i + 1);
	return true;
}

bool job_is_only_timed(const struct job *job)
{
	return job->kind->runs_to_its_end && !job->kind->counts_operations;
}

gint64 job_bytes_to_lay_out(const struct job *job)
{
	gint64 bytes = job->own_files.bytes;

	if (job->companions)
		FOR_EACH(struct job, companion, job->companions)
			bytes += companion->own_files.bytes;
	return bytes;
}
