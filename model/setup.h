/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * A run's set-up: all that a report needs beside the measurements. Each struct is a record, whose
 * table is in setup_json.c. An imported run has little of it, so any text may be NULL.
 */
#include "model/cell_keys.h"
#include "model/request.h"

struct kernel_facts {
	struct record record;
	char *release, *build_id;
	/* Only of a kernel that we built. */
	char *compiler; /* the first line of its --version */
	char *source; /* a tarball's name, or SOURCE_COMMIT_PREFIX and a hash */
	char *config; /* its name */
	char *identity; /* its folder in the cache */
};

#define SOURCE_COMMIT_PREFIX "commit "

/* A file of storage code in which a variant differs from the baseline, and where it ended up. */
struct change_facts {
	struct record record;
	char *file;
	bool built_in;
	Strings *modules; /* with neither these nor built_in, the change was not compiled */
	bool alters_code; /* those differ from the baseline's, as they would not for a comment */
	char *remedy; /* what would get it compiled, or its module loaded */
};
DEFINE_LIST(ChangeFactsList, struct change_facts)

/* A function whose compiled code is not the baseline's. */
struct function_facts {
	struct record record;
	char *name;
	char *file; /* which it was compiled with; it may stand in a header */
	char *binary; /* a module's name, or "vmlinux" */
};
DEFINE_LIST(FunctionFactsList, struct function_facts)

/* A line of the diff from the baseline to a variant. */
struct diff_line {
	struct record record;
	char *file, *text;
	int line; /* in the variant; in the baseline if it was removed */
	bool is_removed;
	bool is_continuation; /* of a statement that begins on an earlier changed line */
	char *patch; /* the file name of the one that changes it */
	char *state; /* what it is unless it runs: see model/coverage.h. NULL for a line of context
		      */
	int parts; /* it ran if each of so many did; 0 if it has no code */
	Strings *functions; /* the compiled ones that have its code, each as "NAME [BINARY]" */
	char *remedy; /* what would build it, or run it */
};
DEFINE_LIST(DiffLines, struct diff_line)

struct variant_facts {
	struct record record;
	char *name, *title;
	char *identity; /* a hash of its patches and settings */
	Strings *patches; /* file names */
	Strings *patch_ids; /* of those that the baseline lacks, as "git patch-id --stable" has them
			     */
	Strings *settings; /* each SECTION.KEY=VALUE */
	bool same_code; /* it has a kernel of its own, which came out just as the baseline's */
	ChangeFactsList *changes;
	DiffLines *lines;
	char *no_lines; /* why they are not known */
	bool has_same_effect; /* its code, data and settings are the baseline's, but for numbers of
				 lines */
	FunctionFactsList *functions; /* those that have a changed line */
	Strings *former_functions; /* all whose code differs, on either side */
	Strings *other_callees; /* those that its changed functions begin to call, or call no longer
				 */
	int other_changes; /* the number of its changed files that are no storage code */
	struct kernel_facts *kernel, *target_kernel;
	char *applies_to; /* host, target or both; NULL without a second box */
	Strings *conditions; /* its part of a measurement's identity */
	int reused_rounds;
	Strings *reused_cells;
	Strings *reused_from; /* the numbers of the runs that measured those */
};
DEFINE_LIST(VariantFactsList, struct variant_facts)

struct cell_facts {
	struct record record;
	char *name;
	char *device, *placement; /* in words */
	int cpus; /* where they are not the machine's; else 0 */
	bool polls_in_turns; /* what a run of an earlier release has in place of a kind */
	CellKeys *keys;
	char *kind; /* which rows of the vote table hold for it; see model/cell_kind.h */
	Strings *conditions; /* its part of a measurement's identity; see model/identity.h */
	Strings *options; /* the workload's, each key=value */
	Strings *command;
	Strings *on_hardware; /* for a microbenchmark that can run on a box, what --set takes for
				 that */
};
DEFINE_LIST(CellFactsList, struct cell_facts)

/* The machine. Nothing here identifies it. */
struct environment {
	struct record record;
	char *type;
	bool emulated, is_virtual;
	int cpus, nodes;
	char *memoryless; /* a list of nodes */
	char *arch, *drive, *nic, *perf, *qemu;
	char *boot; /* how a box starts its variants, or "none"; NULL for a guest */
	struct environment *target;
	/* As seen at work. Where the variants differ, one reads "on vs off". */
	char *cpu, *governor, *mitigations, *workload_version;
};

struct metric_threshold {
	struct record record;
	char *metric;
	double amount;
	bool absolute; /* in the metric's unit; else a percentage of the baseline */
};
DEFINE_LIST(MetricThresholds, struct metric_threshold)

/* A row of the vote table: this metric votes in cells of this kind. */
struct vote_rule {
	struct record record;
	char *cells, *metric;
	/* It may get worse by the gate's own threshold, or by the largest of these if that is more.
	 */
	double percent;
	double per_io;
	double scatter; /* in standard deviations of the baseline's boots */
	double from; /* the baseline from which the row holds; the first row that fits does */
};
DEFINE_LIST(VoteTable, struct vote_rule)
extern const struct record_type vote_rule_type;

/* What a gate looks at, and how much worse it lets that get. */
struct gate_rules {
	struct record record;
	Strings *metrics; /* empty where the usual ones vote */
	double threshold_pct; /* NaN for the usual one */
	MetricThresholds *thresholds;
	VoteTable *votes; /* empty for an import, and for a run of an earlier release */
	bool require_reached; /* every changed function has to run */
	double least_coverage_pct; /* of each patch's lines that have to run; NaN for all */
	int looks; /* how often the run is judged as it grows */
};

/* Where a run was measured: in one piece, or in one for each shard. */
struct run_part {
	struct record record;
	char *uid; /* by which it is known again in any database */
	int shard;
	char *machine;
	/* A merge fills these in. */
	char *state;
	struct environment *environment;
};
DEFINE_LIST(RunParts, struct run_part)

/* What a scan has found of one commit. */
struct commit_verdict {
	struct record record;
	char *patch_id;
	char *verdict; /* see runner/scan/commits.h */
	char *detail;
	char *run; /* the uid of the run that shows it; or NULL */
};
DEFINE_LIST(CommitVerdicts, struct commit_verdict)

/* A change in one figure over some commits, none of which fails by itself. */
struct joint_change {
	struct record record;
	char *cell, *metric;
	char *text; /* the same in words, with its size */
	double least_loss; /* in thresholds; negative for a gain */
	bool fails;
	Strings *measured,
		*contributing; /* patch IDs: all that were, and those whose lines weigh in */
	char *run;
};
DEFINE_LIST(JointChanges, struct joint_change)

/* A run that is one step of a scan. The findings of several steps are kept with the last. */
struct scan_facts {
	struct record record;
	char *settings, *step; /* hashes: of the scan's flags, and of all by which the step is found
				  again */
	CommitVerdicts *verdicts;
	JointChanges *changes;
};

/* How the reader of a mail repeats a run, with nothing of the author's but the patches. */
struct repetition {
	struct record record;
	char *base; /* the commit under the patches; NULL on a tarball */
	Strings *terms; /* a sentence for each word in capitals that the command has */
	StringLists *files; /* each a name, and then its lines */
	Strings *command;
};

struct setup {
	struct record record;
	char *title, *label;
	char *command; /* as it was typed */
	char *version; /* of patchbench */
	char *experiment, *machine;
	char *clock; /* CLOCK_REAL or CLOCK_COUNTED */
	struct request *request; /* NULL for a run that cannot be taken further */
	Strings *overrides; /* those of the request that a report may show */
	StringLists *reproduce; /* commands that measure the same */

	struct repetition *repetition; /* NULL where one command cannot repeat it */
	struct environment *environment;
	VariantFactsList *variants;
	CellFactsList *cells;
	Strings *device_settings; /* of all cells' devices and layers, each key=value|value (scope)
				   */
	char *source_hash, *config_hash; /* the start of the SHA-256 of a tarball, and of .config */
	char *drive, *array; /* hashes of what tells the device that was given from any other */

	struct gate_rules *gate;
	char *layout;
	Strings *metrics; /* for the table; empty for the usual ones */
	Strings *extra_metrics;
	bool measures_noise; /* the baseline is measured against itself */
	bool steps; /* each variant is the one before with a patch more */
	bool profiled;
	bool searched; /* the changed lines chose its cells */
	bool extended; /* some variants have rounds of their own */

	RunParts *parts;
	int shards; /* 0 for a run that was measured whole */
	bool merged;
	char *bisection; /* for a step of a bisection, the hash by which it is found again */
	char *conclusion; /* for the last step */
	struct scan_facts *scan;
	Strings *conditions; /* the part of the identity that all its measurements share */
	Strings *lacks; /* what the machine should have measured, and could not */
	Strings *warnings;
	Strings *kernel_warnings; /* those of them that are about the kernels' logs */
	Strings *lost; /* for an import, each result that could not be used, with the reason */
	int missing_shards; /* set where the parts that would show it are taken out */
	char *stopped; /* why the run is not finished */
};

#define CLOCK_REAL "real"
#define CLOCK_COUNTED "counted"

/* Groups of fields, for record_show() and record_keep_only(). */
enum setup_group {
	/* Scripts find these in the JSON, if only as null, false or an empty list. */
	SHOWN_FOR_RUNS = 1,
	SHOWN_FOR_BOXES = 2,
	SHOWN_FOR_IMPORTS = 4,
	SHOWN_FOR_JOINS = 8,
	/* --percent-only may give these away. */
	PUBLIC = 16,
	/* A report relies on these, so a pack is refused without them. */
	REQUIRED = 32,
};

struct setup *setup_new(void);
struct kernel_facts *kernel_facts_new(void);
struct variant_facts *variant_facts_new(void);
struct change_facts *change_facts_new(void);
struct function_facts *function_facts_new(void);
struct diff_line *diff_line_new(void);
struct cell_facts *cell_facts_new(void);
struct environment *environment_new(void);
struct gate_rules *gate_rules_new(void);
struct metric_threshold *metric_threshold_new(void);
/* Adds a part that has only its @uid. */
struct run_part *setup_add_part(struct setup *setup, const char *uid);

/* NULL if it has none of that name. */
struct variant_facts *setup_find_variant(const struct setup *setup, const char *name);
struct cell_facts *setup_find_cell(const struct setup *setup, const char *name);
/* Those that are stored; for a cell that has none, those of its label. */
CellKeys *setup_cell_keys(const struct setup *setup, const char *name);

/* "NAME [BINARY]", as in the observation that it ran. */
char *function_facts_full_name(const struct function_facts *function);
/* How many of its shards are not here. */
int setup_missing_shards(const struct setup *setup);
/* The hash of the commit that the kernel was built from, or NULL. */
const char *kernel_facts_commit(const struct kernel_facts *kernel);

typedef struct kernel_facts KernelFacts;
typedef struct variant_facts VariantFacts;
typedef struct environment Environment;
typedef struct gate_rules GateRules;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KernelFacts, record_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VariantFacts, record_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Environment, record_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GateRules, record_free)
