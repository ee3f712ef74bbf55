/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/record.h"

/*
 * What a command asked to have measured. NULL and 0 leave the choice to the files. It is stored
 * with the run, so that the run can be resumed or extended.
 */
struct request {
	struct record record;
	Strings *variants; /* each [NAME=]VARIANT */
	char *baseline, *experiment, *machine;
	char *kernel, *config, *cc;
	Strings *overrides; /* each SECTION.KEY=VALUE */
	Strings *fio, *modprobe; /* command lines, as they were pasted */
	char *cell; /* only the cells with these keys */
	char *choice; /* what the search has added to the experiment, as a file would have it */
	char *shard; /* I/N */
	Strings *chosen_by; /* files that choose cells as the changed ones do */
	int rounds, max_rounds;
	int after_round; /* the last of the run that it extends */
	bool gate;
	bool each; /* a variant for each patch of the series */
	bool one_cell;
	bool decides_each_cell; /* a gate goes on with the others where one has failed */
	bool no_verify; /* no data is written and read back */
	bool no_reuse; /* the baseline is measured even if an earlier run has it */
	bool no_sandbox;
	bool is_from_pack;
	bool gives_shell; /* in place of a measurement */
	bool profile;
	char *patchwork_patch; /* where the gate's result can be posted */
};

typedef struct request Request;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Request, record_free)

struct request *request_new(void);
/* Its --set flags, less those that would name the machine in a report. */
Strings *request_public_overrides(const struct request *request);
/* The words of a command that asks for the same. */
Strings *request_as_command(const struct request *request);
