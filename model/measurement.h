/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/json.h"
#include "lib/text.h"
#include "lib/cpuset.h"

/*
 * The database and CSV hold reasons and observations as text. measurement_add() and
 * measurement_observe() give that its meaning, so nothing else has to look into it.
 */

/*
 * Why a cell lacks times by design. A CSV has nothing else to tell its kinds of cell by, so these
 * are a part of that format, and are never reworded.
 */
#define MISSING_NOT_TIMED "fio was told not to time I/Os"
#define MISSING_HOST_TIME "the emulated drive takes the host's time, so only counts are given"
#define MISSING_SHARED_CLOCK "the CPUs take turns on one clock, so only counts are given"

/* The subject of the observation of queue counts, as default/read/poll. */
#define SUBJECT_QUEUES "queues"
/* The I/O scheduler, where the kernel chose it. */
#define SUBJECT_SCHEDULER "scheduler"
/* How null_blk completes a request. */
#define SUBJECT_IRQMODE "irqmode"
/* Where fio was put, in a cell in which it follows the worker. */
#define SUBJECT_FIO_PLACED "fio placed on"
/* The subject of each different warning in the kernel's log. "Asked" says if it was allowed. */
#define SUBJECT_KERNEL_WARNING "kernel warning"
/* Before the measurement, data was written and read back; or why it was not. */
#define SUBJECT_DATA_CHECK "data check"
#define DATA_INTACT "intact"
/* The subject for each module that holds a variant's change, and was loaded. */
#define SUBJECT_CHANGED_MODULE "changed module"
/* The subject for each changed function that ran in the window. */
#define SUBJECT_REACHED "reached"
/* Which of a variant's changed lines ran; see model/coverage.h. */
#define SUBJECT_LINES "changed lines"
/* The number of the run that took it, where it is a copy. */
#define SUBJECT_REUSED "reused from"
/* A command moved no byte on the cell's disks. */
#define SUBJECT_NO_IO "idle device"

enum absence { ABSENT_BY_FAULT, ABSENT_NOT_TIMED, ABSENT_HOST_TIME, ABSENT_SHARED_CLOCK };

struct sample {
	char *metric;
	double value;
	char *missing; /* why there is no value; NULL if there is one */
	enum absence absence; /* any but the first is by design */
};
DEFINE_LIST(Samples, struct sample)

/* What was asked of the machine, beside what it was seen to do. */
struct observation {
	char *subject;
	char *asked; /* NULL where nothing was */
	char *observed;
	Cpuset *asked_cpus, *observed_cpus; /* where those are CPUs; else NULL */
};
DEFINE_LIST(Observations, struct observation)

/* Whether it is about what the run covered, and not about how its cell was set up. */
static inline bool observation_is_of_coverage(const struct observation *observation)
{
	return streq(observation->subject, SUBJECT_DATA_CHECK) ||
	       streq(observation->subject, SUBJECT_CHANGED_MODULE) ||
	       streq(observation->subject, SUBJECT_REACHED) ||
	       streq(observation->subject, SUBJECT_LINES) ||
	       streq(observation->subject, SUBJECT_REUSED) ||
	       streq(observation->subject, SUBJECT_NO_IO);
}

/* One cell, measured once on one variant. */
struct measurement {
	gint64 id; /* in the database, if it was read from there */
	char *machine;
	char *variant;
	char *cell;
	int parser_version; /* of the collectors that gave its samples; 0 if none did */
	int round; /* from 1 */
	bool paired;
	char *invalid; /* why it does not count; NULL if it does */
	json_t *evidence; /* name to text */
	Samples *samples;
	Observations *observations;
};
DEFINE_LIST(Measurements, struct measurement)

struct measurement *measurement_new(const char *machine, const char *variant, const char *cell,
				    int round, bool paired);
void measurement_free(void *measurement);
typedef struct measurement Measurement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Measurement, measurement_free)

/* Adds a sample. With a @missing reason, or a value that is no finite number, it is missing. */
void measurement_add(struct measurement *measurement, const char *metric, double value,
		     const char *missing);
void sample_withhold(struct sample *sample, const char *reason);
struct sample *measurement_find(const struct measurement *measurement, const char *metric);
void measurement_observe(struct measurement *measurement, const char *subject, const char *asked,
			 const char *observed);
/* An observation that makes the measurement invalid unless the two @agree. */
void measurement_compare(struct measurement *measurement, const char *subject, const char *asked,
			 const char *observed, bool agree);
/* Keeps @text, if there is any, as the evidence NAME.PART. */
void measurement_keep(struct measurement *measurement, const char *name, const char *part,
		      const char *text);
/* Makes every sample missing, so that no reader can take one by mistake. Reasons add up. */
void measurement_invalidate(struct measurement *measurement, const char *format, ...)
	G_GNUC_PRINTF(2, 3);
