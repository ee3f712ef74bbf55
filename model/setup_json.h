/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The set-up as JSON: in the database, in "--format json", and for a kernel in the cache. */
#include "model/setup.h"

extern const struct record_type setup_type, request_type, kernel_facts_type, change_facts_type,
	diff_line_type, function_facts_type, variant_facts_type, cell_facts_type, environment_type,
	gate_rules_type, metric_threshold_type, run_part_type, commit_verdict_type,
	joint_change_type, scan_facts_type, repetition_type;

/* Text that is no JSON object gives an empty set-up. */
struct setup *setup_from_text(const char *text);
