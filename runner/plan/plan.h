/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "model/request.h"
#include "runner/plan/chooser.h"
#include "runner/plan/hooks.h"
#include "runner/plan/matrix.h"
#include "runner/plan/variant.h"
#include "runner/posted/line.h"

/* A kernel's warning that is to count against nothing. */
struct allowance {
	GRegex *pattern;
	const char *device; /* only in cells of this type; NULL for all */
};
DEFINE_LIST(Allowances, struct allowance)

/* Everything about a run that can be known and checked before a kernel is built. */
struct plan {
	const struct request *request;
	const struct kinds *kinds;
	const struct workload_kind *workload;
	char *experiment, *experiment_reference; /* its short name, and what finds it again */
	Strings *reasons; /* if the patch chose it: each case, and the file that chose that */
	Strings *lacks; /* what the machine cannot measure of it */
	Strings *notes; /* on what was changed or left out */
	JobGroups *job_groups; /* of the job file; NULL without one */
	char *job_text; /* that file as it was when they were read, or the pasted lines as one */
	PostedLines *pasted;
	Ini *of_modprobe; /* those of the overrides that --modprobe stands for */
	const char *title, *default_machine, *layout;
	bool search; /* of its cells, only those are measured that run the changed lines */
	bool all_stacks; /* the shipped config gets storage.config too */
	const struct ini_entry *only_cells; /* by their names; NULL for all */
	const struct ini_entry
		*symbols; /* each NAME=VALUE, for the kernels that have that symbol */
	bool full; /* [full] is in force */
	int rounds, max_rounds;
	int shard, shards; /* 0 for a whole run */
	char *machine_label; /* under which samples are stored */
	const struct ini_entry *metrics; /* for the table; NULL for the usual ones */
	const struct ini_entry *collect, *perf_events, *threads;

	Allowances *allowed_warnings; /* [kernel log] allow, of experiment and machine */

	struct hooks hooks;
	struct machine_spec *machine;
	const char *machine_reference; /* what finds it again */
	bool is_counted_by_default; /* nobody named it, and this host has no KVM */
	Strings *implied_flags; /* what that adds to --set */
	Variants *variants; /* the baseline is first */
	Strings *arguments; /* NAME=VARIANT for the baseline and those named, to find them again */
	struct intake intake;
	char *patchwork_patch;
	bool has_steps; /* each variant is the one before with a patch more */
	Cells *cells;
	MachineSpecs *machines; /* those of the cells, each once. Each takes a boot of its own. */
	bool measures_noise; /* the baseline is measured against itself */

	Ini *file; /* the experiment's */
	Ini *counted_keys,
		*uncounted_file; /* what [counted] laid over it, and what it was; or NULL */
	Ini *overrides;
	Ini *settings; /* the file, with the flags over it */
};

/*
 * A plan is made in two steps, neither of which talks to a machine. The first reads the variants,
 * the experiment and the machine file. It borrows @request and @kinds, and takes @intake over.
 */
struct plan *plan_read(const struct request *request, const struct kinds *kinds,
		       struct intake intake, GError **error);
/* The second is handed a survey of plan->machine, and makes and checks the cells. */
bool plan_complete(struct plan *plan, struct survey *survey, GError **error);
/* Lays what a search has chosen over the experiment, and makes the cells anew. */
bool plan_take_choice(struct plan *plan, const Ini *choice, struct survey *survey, GError **error);
/* The cells of a matrix that is in @more, and not in the experiment. They join those of the plan.
 */
Cells *plan_add_matrix(struct plan *plan, const Ini *more, const char *section,
		       const struct survey *survey, GError **error);
void plan_free(struct plan *plan);
typedef struct plan Plan;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* A guess, from the overheads of emulated guests. */
double plan_seconds_per_boot(const struct plan *plan);
