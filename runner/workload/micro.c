// SPDX-License-Identifier: GPL-2.0-or-later
/* A fixed number of operations of one kind, which runner/micro does. */
#include "collectors/micro.h"
#include "lib/settings.h"
#include "runner/plan/device_spec.h"
#include "runner/plan/job.h"
#include "runner/plan/machine_spec.h"
#include "runner/plan/microbenchmarks.h"
#include "runner/plan/placement.h"
#include "runner/plan/stack_spec.h"
#include "lib/process.h"

#define SECTION "workload"
#define MOST_JOBS 64
#define LONGEST_PASS_US (120 * G_TIME_SPAN_SECOND)

struct keys {
	const char *type, *name, *files;
	int jobs;
	gint64 runtime;
};

static const struct setting settings[] = {
	SETTING(keys, type, SETTING_TEXT),
	SETTING(keys, name, SETTING_TEXT),
	SETTING(keys, files, SETTING_TEXT, "each", .choices = "each shared"),
	SETTING(keys, jobs, SETTING_INT, NULL, 1, MOST_JOBS),
	SETTING(keys, runtime, SETTING_DURATION, "2s", G_TIME_SPAN_MILLISECOND, G_TIME_SPAN_DAY),
	{ 0 },
};

static const char *why_not_on(unsigned int traits, const struct device_spec *device)
{
	if (device->top.offer == OFFER_FILE && !(traits & ON_FILES))
		return "takes a disk; take the filesystem off stack in [device]";
	if (device->top.offer == OFFER_ZONED_DISK && !(traits & ON_ZONES))
		return "does not run on a zoned disk";
	if (device->top.offer == OFFER_DISK && !(traits & ON_DISKS))
		return traits & ON_FILES ?
			       "takes a filesystem; put one on top of stack in [device]" :
			       "takes a zoned disk; add zoned = yes to [device]";
	if (traits & PASSES_THROUGH && (!device->kind->takes_passthrough || device->layers->len))
		return "takes an NVMe device with no stack";
	return NULL;
}

static bool check_fits(const struct job *job, const struct microbenchmark *row,
		       const struct device_spec *device, const struct machine_spec *machine,
		       GError **error)
{
	const char *obstacle = why_not_on(row->traits, device);

	if (job->changes_machine && !machine->is_guest)
		obstacle = "changes the whole machine, so it runs only in a guest";
	if (job->clones > 1 && !job->runs_in_parallel)
		obstacle = "takes one job; set jobs = 1";
	return !obstacle || fail_job_key(job, "name", error, "%s %s", row->name, obstacle);
}

static bool read_job(struct job *job, const Ini *ini, const struct device_spec *device,
		     const struct machine_spec *machine, GError **error)
{
	struct keys keys = { .jobs = machine->shares_clock ? machine->cpus : 1 };
	const struct ini_entry *memory = ini_find(ini, "placement", "mem");
	const struct microbenchmark *row;

	job->options = ini_new();
	ini_overlay(job->options, ini, SECTION);
	ini_remove(job->options, SECTION, "type");
	if (!settings_read(ini, SECTION, settings, &keys, error))
		return false;
	if (!keys.name)
		return fail_input(
			error,
			"%s: no microbenchmark is named; add one, such as name = create-unlink",
			setting_origin(ini, SECTION, "type"));
	if (memory)
		return fail_input(error, "%s: a microbenchmark's memory is not placed; remove mem",
				  memory->origin);
	row = microbenchmark_find(keys.name, error);
	if (!row)
		return fail_within(error, "%s: ", setting_origin(ini, SECTION, "name"));
	job->writes = true;
	job->makes_files = device->top.offer == OFFER_FILE;
	job->clones = keys.jobs;
	job->hipri = row->traits & POLLS;
	job->passes_through = row->traits & PASSES_THROUGH;
	job->changes_machine = row->traits & IN_GUEST;
	job->sets_up = row->traits & SETS_UP;
	job->runs_in_parallel = row->traits & PARALLEL;
	job->runtime = machine->counts_instructions ? 0 : keys.runtime;
	job->deadline = job->runtime + LONGEST_PASS_US;
	return check_fits(job, row, device, machine, error);
}

static char *list_cpus(const struct job *job, const struct placement *placement)
{
	GString *list = g_string_new(NULL);
	int cpu = -1;

	for (int i = 0; i < job->clones; i++) {
		cpu = placement->fio ? hwloc_bitmap_next(placement->fio, cpu) : i;
		if (cpu < 0)
			break;
		g_string_append_printf(list, "%s%d", i ? "," : "", cpu);
	}
	return g_string_free(list, FALSE);
}

static Strings *command(const struct job *job, const struct placement *placement,
			const char *const *paths, int round)
{
	g_autofree char *disks = job->disks ? strings_join(job->disks, ",") : NULL;
	g_autofree char *cpus = list_cpus(job, placement);
	bool is_counted = !job->runtime;
	Strings *argv = strings_of(ARGV(MICRO_PROGRAM));

	if (job->makes_files)
		strings_add(argv, "--beside");
	if (job->clones > 1)
		strings_add(argv, "--jobs=%d", job->clones);
	if (placement->fio || (is_counted && job->clones > 1))
		strings_add(argv, "--cpus=%s", cpus);
	if (streq(ini_value(job->options, SECTION, "files"), "shared"))
		strings_add(argv, "--shared");
	if (disks)
		strings_add(argv, "--disks=%s", disks);
	if (is_counted)
		strings_add(argv, "--counted=%d", round);
	else
		strings_add(argv, "--runtime=%" G_GINT64_FORMAT,
			    job->runtime / G_TIME_SPAN_MILLISECOND);
	strings_add_all(argv, ARGV(ini_value(job->options, SECTION, "name"), paths[0]));
	return argv;
}

static char *data_check_fault(int status, const char *output, const char *errors)
{
	if (!status)
		return NULL;
	return first_match("(\\S.*)", errors) ?:
						g_strdup_printf("it exited with status %d", status);
}

static void check(struct measurement *measurement, const struct job *job)
{
	g_autofree char *fault =
		data_check_fault(evidence_exit_status(measurement), NULL,
				 evidence_text(measurement, job->kind->name, "errors"));

	if (fault)
		measurement_invalidate(measurement, "the microbenchmark failed: %s", fault);
}

static Strings *data_check_command(const Jobs *jobs, const struct placement *placement,
				   const char *const *paths)
{
	const struct job *job = jobs->pdata[0];

	return strings_of(
		ARGV(MICRO_PROGRAM, "check-data", paths[0], job->makes_files ? "--beside" : NULL));
}

const struct workload_kind micro_workload = {
	.name = MICRO_COLLECTOR,
	.section = SECTION,
	.needs = { .programs = MICRO_PROGRAM,
		   .remedy = "\"make\" builds " MICRO_PROGRAM
			     ", and a box of another architecture needs a copy in its PATH" },
	.output_type = "json",
	.collector = MICRO_COLLECTOR,
	.runs_to_its_end = true,
	.counts_operations = true,
	.read = read_job,
	.command = command,
	.check = check,
	.data_check_command = data_check_command,
	.data_check_fault = data_check_fault,
};
