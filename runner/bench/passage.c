// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/passage.h"

#include "collectors/collector.h"
#include "collectors/window.h"

/* Low, since a filesystem may compress. A level that is passed by moves next to nothing. */
#define LEAST_SHARE 0.1

/* Level 0 is the device's own disks. */
static const struct level *level_at(const struct device *device, guint index, struct level *bottom)
{
	*bottom = (struct level){ .disks = device->counters };
	return index ? device->levels->pdata[index - 1] : bottom;
}

static char *evidence_name(guint index)
{
	return g_strdup_printf("level%u", index);
}

static bool keep_counts(const struct device *device, const char *edge,
			struct measurement *measurement, GError **error)
{
	for (guint i = 0; i <= device->levels->len; i++) {
		struct level bottom;
		g_autofree char *disks = strings_join(level_at(device, i, &bottom)->disks, ",");
		g_autofree char *files = g_strdup_printf("{%s}/stat", disks);
		g_autofree char *name = evidence_name(i);
		g_autofree char *text = NULL;

		if (!agent_read(device->host.boot->agent, files, &text, error))
			return false;
		measurement_keep(measurement, name, edge, text);
	}
	return true;
}

static bool is_watched(const struct device *device, const struct job *job)
{
	return !job->kind->counts_operations &&
	       (device->spec->layers->len || job->kind->runs_to_its_end);
}

bool passage_begin(const struct device *device, const struct job *job,
		   struct measurement *measurement, GError **error)
{
	return !is_watched(device, job) || keep_counts(device, "before", measurement, error);
}

static double bytes_through(const struct measurement *measurement, guint index)
{
	g_autofree char *name = evidence_name(index);

	return bytes_of_disks(evidence_text(measurement, name, "after")) -
	       bytes_of_disks(evidence_text(measurement, name, "before"));
}

static bool stayed_idle(const struct measurement *measurement)
{
	g_autofree char *name = evidence_name(0);

	return streq(evidence_text(measurement, name, "before"),
		     evidence_text(measurement, name, "after"));
}

bool passage_check(const struct device *device, const struct job *job,
		   struct measurement *measurement, GError **error)
{
	const struct sample *rate = measurement_find(measurement, "bw_bytes_per_s");
	guint lowest = device->is_uncounted || !device->counters->len ? 1 : 0;
	double bytes;

	if (!is_watched(device, job))
		return true;
	if (!keep_counts(device, "after", measurement, error))
		return false;
	if (job->kind->runs_to_its_end && device->counters->len && !device->is_uncounted &&
	    stayed_idle(measurement))
		measurement_observe(measurement, SUBJECT_NO_IO, NULL,
				    "no request reached the disks");
	/* The page cache may serve all of a buffered job. */
	if (!job->direct || !rate || rate->missing)
		return true;
	bytes = rate->value * (double)job->runtime / G_TIME_SPAN_SECOND;
	for (guint i = device->levels->len + 1; i-- > lowest;) {
		struct level bottom;
		const struct level *level = level_at(device, i, &bottom);
		double share = bytes_through(measurement, i) / bytes;

		if (!(share >= LEAST_SHARE)) {
			measurement_invalidate(
				measurement,
				"only %.1f%% of the direct I/O reached %s; a layer above it keeps "
				"the data in the page cache, so change its options",
				100 * share,
				i ? level->layer->kind->name : "the disks at the bottom");
			break;
		}
		if (level->caches)
			break;
	}
	return true;
}
