/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Which of a variant's changed functions ran inside a measured window. */
#include "model/run.h"

struct reached {
	FunctionFactsList *ran, *did_not_run;
	FunctionFactsList *unknown; /* all of them, where the machine has no tally */
};

struct reached reached_of(const struct run *run, const char *variant);
void reached_clear(struct reached *reached);
typedef struct reached Reached;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reached, reached_clear)

/* Why that rules a pass out, under --require-reached; or NULL. */
char *required_functions_gap(const struct run *run, const char *variant);
/* The same for a run of an earlier release, which knows functions and no lines. */
char *reached_gap(const struct run *run, const char *variant);
bool reached_any(const struct run *run, const char *variant);
/* A sentence; NULL if there is nothing to say. */
char *reached_summary(const struct run *run, const char *variant);
