/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/process.h"
#include "lib/progress.h"
#include "runner/kernel/builder.h"
#include "runner/machine/findings.h"
#include "runner/machine/link/agent_link.h"
#include "runner/plan/plan.h"

/* Where variants are started. If spec->parallel allows, several threads start them at once. */
struct machine {
	const struct machine_spec *spec;
	const struct machine_ops *ops;
	void *state; /* the kind's own */
	struct progress *progress;
	bool only_looks; /* nothing on it is changed, locked or left behind */
	struct machine *target; /* a second box; or NULL */

	/* What its survey found. */
	struct survey survey;
	char *nic; /* the interface that leads to its target */
	char *drive_identity; /* of the path that was given, if that is on this machine */
	struct kernel_facts *own_kernel; /* the one that it runs by itself; or NULL */

	const struct plan *plan;
	struct builder *builder; /* NULL if nothing has to be built for it */
	Kernels *kernels; /* one for each of the plan's variants; NULL without a builder */
	char *array_identity; /* a hash, from the run's first connection to an array */
};

/* One variant, running on one machine. */
struct boot {
	struct machine *machine;
	const struct machine_spec *spec; /* the machine's, or the variation that was started */
	void *state; /* the kind's own */
	struct agent *agent;
	const struct variant *variant; /* NULL on a box that no variant changes */
	const struct kernel *kernel; /* NULL where nothing was built */
	Strings *sent_modules, *loaded_modules;
	const char *scheduler_feature; /* one that we have set, or NULL */
};

enum boot_failure {
	FAILURE_ENDS_RUN,
	FAILURE_OF_VARIANT, /* its kernel is to blame, and the machine can go on with the others */
	FAILURE_OF_LINE, /* the connection was lost, with no kernel to blame */
};

/* What a kind of machine does in a run, in that order. A hook may be NULL unless it is needed. */
struct machine_ops {
	/* Needed. Makes machine->state, and fills in what a survey finds. Locks the machine. */
	bool (*survey)(struct machine *machine, GError **error);
	/* Needed. Whether a measurement on it could run that program. */
	bool (*has_program)(const char *name, void *machine);
	/* Whether it can do what machine->plan asks. Changes nothing. */
	bool (*check_plan)(struct machine *machine, bool builds, GError **error);
	/* Adds the conditions that only the kind knows. */
	void (*identify)(const struct machine *machine, Strings *conditions);
	/* Needed. A hash of a program; NULL if it is not there. */
	char *(*identify_program)(const struct machine *machine, const char *name);
	/* Needed. Completes @choice, which has --config as its path. */
	bool (*choose_config)(struct machine *machine, struct kconfig_choice *choice,
			      GError **error);
	/* Before any build. @programs are those that the plan runs on it. */
	bool (*prepare)(struct machine *machine, const char *const *programs, GError **error);
	/* Whether it can run machine->kernels, which are those of @variants. */
	bool (*check_kernels)(struct machine *machine, const Variants *variants, GError **error);
	/* Needed. Connects boot->agent. @arguments is NULL to stay on the running kernel. */
	bool (*start)(struct boot *boot, const char *arguments, GError **error);
	/* Before a cell's device is set up. */
	bool (*renew_modules)(struct boot *boot, const Ini *tuning, GError **error);
	/* Both needed; as in modules.h. */
	bool (*load_module)(struct boot *boot, const char *name, const Ini *tuning, GError **error);
	bool (*has_built_in)(struct boot *boot, const char *name);
	const char *module_dir; /* where modules are put on their way in */
	/* Needed for a tally. What the plugin wrote at the end of the latest window. */
	char *(*take_tally)(const struct boot *boot);
	/* Needed where it feels this host's load. How much of this host's CPU time it has had. */
	double (*host_seconds)(const struct boot *boot);
	/* Both needed. The second adds to @error what became of it, and gets it back if it can. */
	char *(*console)(const struct boot *boot);
	enum boot_failure (*explain)(struct boot *boot, GError *error);
	bool (*is_lost)(const struct boot *boot);
	void (*stop)(struct boot *boot);
	/* Puts it back as it was. */
	bool (*restore)(struct machine *machine, GError **error);
	/* Needed. */
	void (*free_state)(void *state);

	/* Needed. Adds what only the kind knows, for a report. */
	void (*describe)(const struct machine *machine, struct environment *environment);
	/* Needed, for "doctor". */
	void (*examine)(struct machine *machine, Findings *findings);
};

#define FOR_EACH_SIDE(side, first) \
	for (struct machine *side = (struct machine *)(first); side; side = side->target)

/* Surveys it and its target. With @only_looks that changes nothing, and it cannot be started. */
struct machine *machine_open(const struct machine_spec *spec, bool only_looks,
			     struct progress *progress, GError **error);
void machine_free(struct machine *machine);

typedef struct machine Machine;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/* Works out what has to be built, and checks that each side can run the plan. Changes nothing. */
bool machine_take_plan(struct machine *machine, const struct plan *plan, GError **error);
/* Whether the patches apply and the configs hold. Builds nothing. */
bool machine_try_variants(const struct machine *machine, GError **error);
/* A hash of what tells the given drive, file or array from any other; NULL if none was given. */
char *machine_drive_identity(const struct machine *machine);
bool machine_build(struct machine *machine, GError **error);
/* Gets it ready to start kernels. It comes before the build, which takes long. */
bool machine_prepare(struct machine *machine, const char *const *programs, GError **error);
/* Puts each side back as it was, and says which of our files stay there. */
bool machine_restore(struct machine *machine, GError **error);

/*
 * Starts what this machine runs while @variant is measured, and proves by build ID that it does.
 * A guest gets the CPUs that the cell @first asks for. *@boot is set even on failure, so that the
 * failure can be explained.
 */
bool machine_start(struct machine *machine, const struct cell *first, const struct variant *variant,
		   struct boot **boot, GError **error);
bool boot_is_lost(const struct boot *boot);
void boot_stop(struct boot *boot);

/* For the kinds of machine. */
bool boot_prove_kernel(const struct boot *boot, GError **error);
/* Adds the console's last lines to @error, after the first sign of trouble there and @advice. */
void error_quote_console(GError *error, const char *console, const char *advice);
