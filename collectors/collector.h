/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * A collector says what to capture and parses text into samples. It does no I/O.
 *
 * Both halves get the context: what the controller knew of the measurement. It is kept with the
 * evidence, so samples can be derived again from that alone.
 */
#include "collectors/fio_result.h"

/* Raise it when the same evidence would give other samples. */
#define PARSER_VERSION 6

/* The values of "target" in a context. Stored evidence has them too. */
#define TARGET_WITH_AGENT "ssh"
#define TARGET_WITHOUT_AGENT "array"

/* As "disk_stats" in a context: its lines with this prefix count the KiB to and from all disks. */
#define MACHINE_IO_FILE "/proc/vmstat"
#define MACHINE_IO_PREFIX "pgpg"

#define UNKNOWN_FORMAT(file) file " has a format that this patchbench does not know"

/* What a collector derives samples from. */
struct derivation {
	struct measurement *measurement;
	const json_t *context;
	const json_t *probes; /* each probe's times and exit status, by name */
	const char *no_window; /* why the window has no figures; NULL if it has */
	double seconds, ios; /* in the window */
	double elapsed_ns; /* from the workload's start to its end */
	/* For a window on a counted CPU, where all else waits while a snapshot is taken. */
	bool stalls_all;
	bool is_held; /* the workload waited at both ends, so its own count is that of the window */
	double woke_ns; /* when the first snapshot began */
	bool overran; /* the last snapshots of a window in the ramp reached into the measured time
		       */
};

struct collector {
	const char *name;
	/* Appends probes, through the functions below. */
	void (*capture)(const json_t *context, json_t *probes);
	void (*derive)(const struct derivation *from);
	const char *program; /* one that the machine must have for it */
	bool always; /* it runs whatever [counters] says */
	bool only_by_name;
	bool needs_no_window;
};

bool collector_check_name(const char *name, GError **error);
/* The collectors that @wanted (NULL for all) names, and those that always run. */
json_t *collectors_choose(const char *const *wanted, bool has_window);
Strings *collectors_programs(const json_t *chosen);
/* The probes for the agent's "measure", each with a "name". */
json_t *collectors_capture(const json_t *context);
/* Turns the measurement's evidence into its samples and observations. */
void collectors_derive(struct measurement *measurement);

/* For collectors. @files may be a pattern; the evidence is NAME.before and NAME.after. */
void capture_files(json_t *probes, const char *name, const char *files);
/* The evidence is NAME.output and NAME.errors. Returns the probe, to which the caller adds. */
json_t *capture_program(json_t *probes, const char *name, const char *const *argv);

const char *evidence_text(const struct measurement *measurement, const char *name,
			  const char *part);
/* What fio or t/io_uring reported; NULL if it gave no result. */
struct fio_result *result_of_workload(const struct measurement *measurement);
/* The workload's; from 128 up it is a signal. */
int evidence_exit_status(const struct measurement *measurement);
/* Whether the workload printed more than the agent keeps. */
bool evidence_is_too_long(const struct measurement *measurement);
/* Whether other programs on the host took the guest's cores meanwhile. */
bool evidence_is_disturbed(const struct measurement *measurement);
/* Why a probe did not cover the window, or NULL. */
const char *probe_problem(const struct derivation *from, const char *name);
/* Both ends of a probe. Returns why they cannot be used, or NULL; @absent if the files were. */
const char *snapshots(const struct derivation *from, const char *name, const char *absent,
		      const char **before, const char **after);
/* What is left of a count without our own share. An unknown or a negative count stays so. */
static inline double less_ours(double count, double ours)
{
	return count > 0 ? MAX(count - ours, 0) : count;
}
/* How long a task that could run waited for our first snapshots, within what a probe books. */
double probe_stall_ns(const struct derivation *from, const char *name);
/* For how long it saw the workload run. */
double probe_seconds(const struct derivation *from, const char *name);
/* Adds STEM_per_io and STEM_per_s for what grew by @amount in the window. */
void add_rates(const struct derivation *from, double amount, const char *missing,
	       const char *stem_format, ...) G_GNUC_PRINTF(4, 5);
