/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What a gate looks at and how much worse it lets that get. */
#include "lib/ini.h"
#include "model/run.h"

struct threshold {
	double amount;
	bool absolute; /* in the metric's unit; else a percentage of the baseline */
};

/* An experiment's [gate] section. */
struct gate_rules *rules_from_ini(const Ini *ini, GError **error);
/* --threshold and --metrics, each NULL if not given, over the run's own rules. */
bool rules_override(struct run *run, const char *threshold, const char *const *metrics,
		    GError **error);
/* Refuses rules under which nothing could ever pass. */
bool rules_check(const struct run *run, GError **error);
void rules_require_reached(struct run *run);
/* Says that the run is judged up to @looks times as it grows. */
void rules_set_looks(struct run *run, int looks);

int rules_looks(const struct run *run);
/* The usual threshold if @metric is NULL. */
struct threshold rules_threshold(const struct run *run, const char *metric);
bool rules_has_own_threshold(const struct run *run, const char *metric);
/* The metrics that were named to vote; empty if the usual ones do. */
Strings *rules_named_metrics(const struct run *run);
/* Whether the metric is one of those. */
bool rules_names(const struct run *run, const char *metric);
/* Whether no list of metrics takes the place of the vote table's. */
bool rules_are_usual(const struct run *run);
