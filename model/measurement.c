// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/measurement.h"

#include <math.h>

static void sample_free(void *pointer)
{
	struct sample *sample = pointer;

	g_free(sample->metric);
	g_free(sample->missing);
	g_free(sample);
}

static void observation_free(void *pointer)
{
	struct observation *observation = pointer;

	g_free(observation->subject);
	g_free(observation->asked);
	g_free(observation->observed);
	hwloc_bitmap_free(observation->asked_cpus);
	hwloc_bitmap_free(observation->observed_cpus);
	g_free(observation);
}

struct measurement *measurement_new(const char *machine, const char *variant, const char *cell,
				    int round, bool paired)
{
	struct measurement *measurement = g_new(struct measurement, 1);

	*measurement = (struct measurement){
		.machine = g_strdup(machine),
		.variant = g_strdup(variant),
		.cell = g_strdup(cell),
		.round = round,
		.paired = paired,
		.evidence = json_object(),
		.samples = g_ptr_array_new_with_free_func(sample_free),
		.observations = g_ptr_array_new_with_free_func(observation_free),
	};
	return measurement;
}

void measurement_free(void *pointer)
{
	struct measurement *measurement = pointer;

	g_free(measurement->machine);
	g_free(measurement->variant);
	g_free(measurement->cell);
	g_free(measurement->invalid);
	json_decref(measurement->evidence);
	g_ptr_array_unref(measurement->samples);
	g_ptr_array_unref(measurement->observations);
	g_free(measurement);
}

void sample_withhold(struct sample *sample, const char *reason)
{
	static const char *const by_design[] = { [ABSENT_NOT_TIMED] = MISSING_NOT_TIMED,
						 [ABSENT_HOST_TIME] = MISSING_HOST_TIME,
						 [ABSENT_SHARED_CLOCK] = MISSING_SHARED_CLOCK };

	text_set(&sample->missing, reason);
	sample->value = NAN;
	sample->absence = ABSENT_BY_FAULT;
	for (size_t absence = 0; absence < G_N_ELEMENTS(by_design); absence++)
		if (streq(reason, by_design[absence]))
			sample->absence = absence;
}

void measurement_add(struct measurement *measurement, const char *metric, double value,
		     const char *missing)
{
	struct sample *sample = g_new(struct sample, 1);

	*sample = (struct sample){ g_strdup(metric), value };
	if (missing || !isfinite(value))
		sample_withhold(sample, missing ?: "the evidence has no such figure");
	g_ptr_array_add(measurement->samples, sample);
}

struct sample *measurement_find(const struct measurement *measurement, const char *metric)
{
	FOR_EACH(struct sample, sample, measurement->samples)
		if (streq(sample->metric, metric))
			return sample;
	return NULL;
}

void measurement_observe(struct measurement *measurement, const char *subject, const char *asked,
			 const char *observed)
{
	struct observation *observation = g_new(struct observation, 1);

	*observation = (struct observation){ g_strdup(subject), g_strdup(asked), g_strdup(observed),
					     cpuset_from_description(asked),
					     cpuset_from_description(observed) };
	g_ptr_array_add(measurement->observations, observation);
}

void measurement_invalidate(struct measurement *measurement, const char *format, ...)
{
	g_autofree char *earlier = measurement->invalid;
	g_autofree char *reason = NULL;
	va_list arguments;

	va_start(arguments, format);
	reason = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	measurement->invalid = earlier ? g_strconcat(earlier, "; ", reason, NULL) :
					 g_strdup(reason);
	if (!measurement->samples->len)
		measurement_add(measurement, "iops", NAN, NULL);
	FOR_EACH(struct sample, sample, measurement->samples) {
		g_free(sample->missing);
		/* The first line only: the rest is a quoted console. */
		sample->missing = g_strdup_printf("invalid: %.*s",
						  (int)strcspn(measurement->invalid, "\n"),
						  measurement->invalid);
		sample->value = NAN;
		sample->absence = ABSENT_BY_FAULT;
	}
}

void measurement_compare(struct measurement *measurement, const char *subject, const char *asked,
			 const char *observed, bool agree)
{
	measurement_observe(measurement, subject, asked, observed);
	if (!agree)
		measurement_invalidate(measurement, "%s: asked for %s, got %s", subject, asked,
				       observed);
}

void measurement_keep(struct measurement *measurement, const char *name, const char *part,
		      const char *text)
{
	g_autofree char *key = g_strconcat(name, ".", part, NULL);

	if (text && *text)
		json_set_text(measurement->evidence, key, text);
}
