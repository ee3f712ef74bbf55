// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/checks.h"

#include "collectors/collector.h"
#include "collectors/proc_text.h"
#include "collectors/threads.h"
#include "lib/file.h"
#include "runner/bench/passage.h"
#include "runner/bench/settings.h"
#include "runner/device/layer/stack.h"

/* Admin commands and stray completions aside, a polled drive raises no interrupts. */
#define MOST_POLLED_IRQS_PER_IO 0.05

static void check_cpus(struct measurement *measurement, const char *threads, const Cpuset *asked)
{
	g_autoptr(Cpuset) seen = threads_busy_cpus(measurement, threads);
	g_autofree char *seen_text = cpuset_describe(seen);
	g_autofree char *asked_text = cpuset_describe(asked);

	if (!hwloc_bitmap_isincluded(seen, asked))
		measurement_invalidate(measurement, "%s ran on %s, not on %s", threads, seen_text,
				       asked_text);
}

void check_evidence(struct measurement *measurement, const struct job *job,
		    const struct placement *placement, bool over_network)
{
	const struct sample *irqs = measurement_find(measurement, "device_irqs_per_io");
	const struct sample *iops = measurement_find(measurement, "iops");
	double irqs_per_io = irqs && !irqs->missing ? irqs->value : 0;

	if (evidence_is_too_long(measurement)) {
		measurement_invalidate(
			measurement,
			"the workload printed more than the limit of 64 MiB; have it print less");
		return;
	}
	job->kind->check(measurement, job);
	if (iops && iops->missing && !iops->absence && !measurement->invalid &&
	    !evidence_is_disturbed(measurement))
		measurement_invalidate(measurement, "it has no IOPS: %s", iops->missing);
	if (placement->fio)
		check_cpus(measurement, job->kind->name, placement->fio);
	if (job->hipri && !over_network && irqs_per_io > MOST_POLLED_IRQS_PER_IO)
		measurement_invalidate(
			measurement, "hipri did not poll: the drive raised %.2f interrupts per I/O",
			irqs_per_io);
}

static void check_queues(struct measurement *measurement, const struct device *device,
			 const struct device_spec *spec)
{
	g_autofree char *granted = strings_join(device->granted, " ");
	g_autoptr(GString) asked = g_string_new(NULL);

	for (int i = 0; i < spec->subsystems; i++) {
		g_autofree char *counts = queue_counts_to_text(device_spec_queues(spec, i));

		list_append(asked, " ", counts);
	}
	/* A real drive or an array grants what it will; hipri has a check of its own. */
	if (device->granted->len)
		measurement_compare(measurement, SUBJECT_QUEUES, asked->str, granted,
				    streq(asked->str, granted) || spec->chooses_own_queues);
}

/* The kernel drops polling without a word: on a queue that cannot, and for an I/O that it splits.
 */
static bool check_polling(struct measurement *measurement, const struct device *device,
			  const struct job *job, GError **error)
{
	FOR_EACH(char, granted, device->granted)
		if (g_str_has_suffix(granted, "/0") && device->spec->is_given)
			measurement_invalidate(measurement,
					       "hipri did not poll: no poll queue was granted; "
					       "raise poll_queues or queue_limits in [device]");
	if (!device->disks->len)
		measurement_invalidate(measurement, "hipri did not poll: the file is on no disk; "
						    "name a file on a local disk, or remove hipri");
	FOR_EACH(char, disk, device->disks) {
		g_autofree char *dir = path_join(disk, "queue");
		g_autofree char *polls = agent_read_value(device->host.boot->agent, dir, "io_poll",
							  error);
		g_autofree char *most_kib = NULL;

		if (polls)
			most_kib = agent_read_value(device->host.boot->agent, dir, "max_sectors_kb",
						    error);
		if (!most_kib)
			return false;
		if (!streq(polls, "1"))
			measurement_invalidate(measurement,
					       "hipri did not poll: the device has no poll queue; "
					       "give it poll_queues, or remove hipri");
		else if ((double)job->largest_block > 1024 * nth_number(most_kib, 0))
			measurement_invalidate(
				measurement,
				"hipri did not poll: an I/O of more than %s KiB is split; lower bs",
				most_kib);
	}
	return true;
}

/* Nobody asks for one, but the kernel gives a disk with a single queue a scheduler, at a price. */
static void observe_scheduler(struct measurement *measurement, const struct device *device)
{
	g_autofree char *choices = NULL;
	g_autofree char *chosen = NULL;

	if (!device->disks->len || ini_find(device->host.tuning, "queue", "scheduler"))
		return;
	choices = agent_read_value(device->host.boot->agent, device->disks->pdata[0],
				   "queue/scheduler", NULL);
	if (!choices)
		return;
	chosen = kernel_value(choices);
	measurement_observe(measurement, SUBJECT_SCHEDULER, NULL, chosen);
}

static void observe_attributes(struct measurement *measurement, const struct device *device)
{
	FOR_EACH(char, attribute, device->attributes) {
		g_auto(GStrv) sides = g_strsplit(attribute, "=", 2);

		measurement_observe(measurement, sides[0], NULL, sides[1]);
	}
}

bool check_machine(struct measurement *measurement, const struct rig *rig, const struct cell *cell,
		   GError **error)
{
	check_queues(measurement, rig->device, &cell->device);
	observe_scheduler(measurement, rig->device);
	observe_attributes(measurement, rig->device);
	if (rig->host.boot->scheduler_feature)
		measurement_observe(measurement, "CPU scheduler", NULL,
				    rig->host.boot->scheduler_feature);
	if (rig_job_gives_way(rig, &cell->job))
		measurement_observe(measurement, cell->job.hipri ? "polling job" : "job", NULL,
				    "SCHED_IDLE");
	if (cell->machine->nodes > 1 && rig->device->interrupts && rig->plan->machine->is_guest) {
		g_autofree char *asked = g_strdup_printf("node %d", cell->device.node);
		g_autofree char *observed = g_strdup_printf("node %d", rig->device->node);

		measurement_compare(measurement, cell->device.is_emulated_drive ? "drive" : "NIC",
				    asked, observed, streq(asked, observed));
	}
	return (!cell->job.hipri || check_polling(measurement, rig->device, &cell->job, error)) &&
	       stack_check(rig->device, &cell->job, measurement, error) &&
	       passage_check(rig->device, &cell->job, measurement, error) &&
	       settings_check(&rig->host, rig->device, measurement, error) &&
	       (!rig->target.boot || settings_check(&rig->target, rig->device, measurement, error));
}

static bool observe_loaded(struct measurement *measurement, const struct boot *boot,
			   const Strings *modules, GError **error)
{
	g_autofree char *list = NULL;
	g_auto(GStrv) lines = NULL;

	if (!boot || !modules->len)
		return true;
	if (!agent_read(boot->agent, "/proc/modules", &list, error))
		return false;
	lines = split_lines(list);
	for (char **line = lines; *line; line++) {
		(*line)[strcspn(*line, " ")] = '\0';
		if (strings_have(modules, *line))
			measurement_observe(measurement, SUBJECT_CHANGED_MODULE, NULL, *line);
	}
	return true;
}

bool observe_changed_modules(struct measurement *measurement, const struct rig *rig, GError **error)
{
	const struct variant_facts *facts = rig->facts;
	g_autoptr(Strings) modules = strings_new();

	FOR_EACH(struct change_facts, change, facts->changes)
		FOR_EACH(char, module, change->modules)
			strings_add_once(modules, module);
	/* A side that the variant does not apply to has the baseline's modules. */
	if (!streq(facts->applies_to, "target") &&
	    !observe_loaded(measurement, rig->host.boot, modules, error))
		return false;
	return streq(facts->applies_to, "host") ||
	       observe_loaded(measurement, rig->target.boot, modules, error);
}
