// SPDX-License-Identifier: GPL-2.0-or-later
/* Scripts and stored runs depend on these keys. Add to them; never rename one. */
#include "model/setup_json.h"

static const struct field request_fields[] = {
	FIELD(request, variants, FIELD_STRINGS, SHOWN_FOR_RUNS),
	FIELD(request, baseline, FIELD_TEXT, SHOWN_FOR_RUNS),
	FIELD(request, experiment, FIELD_TEXT),
	FIELD(request, machine, FIELD_TEXT),
	FIELD(request, kernel, FIELD_TEXT, SHOWN_FOR_RUNS),
	FIELD(request, config, FIELD_TEXT, SHOWN_FOR_RUNS),
	FIELD(request, cc, FIELD_TEXT),
	FIELD(request, overrides, FIELD_STRINGS),
	FIELD(request, fio, FIELD_STRINGS),
	FIELD(request, modprobe, FIELD_STRINGS),
	FIELD(request, cell, FIELD_TEXT),
	FIELD(request, choice, FIELD_TEXT),
	FIELD(request, shard, FIELD_TEXT, SHOWN_FOR_RUNS),
	FIELD(request, rounds, FIELD_INT),
	FIELD(request, max_rounds, FIELD_INT, SHOWN_FOR_RUNS),
	FIELD(request, after_round, FIELD_INT),
	FIELD(request, gate, FIELD_BOOL, SHOWN_FOR_RUNS),
	FIELD(request, each, FIELD_BOOL, SHOWN_FOR_RUNS),
	FIELD(request, one_cell, FIELD_BOOL),
	FIELD(request, decides_each_cell, FIELD_BOOL),
	FIELD(request, chosen_by, FIELD_STRINGS),
	FIELD(request, no_verify, FIELD_BOOL),
	FIELD(request, no_reuse, FIELD_BOOL),
	FIELD(request, no_sandbox, FIELD_BOOL),
	FIELD(request, is_from_pack, FIELD_BOOL),
	FIELD(request, gives_shell, FIELD_BOOL),
	FIELD(request, profile, FIELD_BOOL),
	FIELD(request, patchwork_patch, FIELD_TEXT, SHOWN_FOR_RUNS),
	{ 0 },
};
DEFINE_TYPE(request);

static const struct field kernel_facts_fields[] = {
	FIELD(kernel_facts, release, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC | REQUIRED),
	FIELD(kernel_facts, build_id, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(kernel_facts, compiler, FIELD_TEXT, PUBLIC),
	FIELD(kernel_facts, source, FIELD_TEXT, PUBLIC),
	FIELD(kernel_facts, config, FIELD_TEXT, PUBLIC),
	FIELD(kernel_facts, identity, FIELD_TEXT, PUBLIC),
	{ 0 },
};
DEFINE_TYPE(kernel_facts);

static const struct field change_facts_fields[] = {
	FIELD(change_facts, file, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC | REQUIRED),
	FIELD(change_facts, built_in, FIELD_BOOL, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(change_facts, modules, FIELD_STRINGS, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(change_facts, alters_code, FIELD_BOOL, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(change_facts, remedy, FIELD_TEXT, PUBLIC),
	{ 0 },
};
DEFINE_TYPE(change_facts);

static const struct field function_facts_fields[] = {
	FIELD(function_facts, name, FIELD_TEXT, PUBLIC | REQUIRED),
	FIELD(function_facts, file, FIELD_TEXT, PUBLIC | REQUIRED),
	FIELD(function_facts, binary, FIELD_TEXT, PUBLIC | REQUIRED),
	{ 0 },
};
DEFINE_TYPE(function_facts);

static const struct field diff_line_fields[] = {
	FIELD(diff_line, file, FIELD_TEXT, PUBLIC | REQUIRED),
	FIELD(diff_line, line, FIELD_INT, PUBLIC),
	FIELD(diff_line, is_removed, FIELD_BOOL, PUBLIC),
	FIELD(diff_line, is_continuation, FIELD_BOOL, PUBLIC),
	FIELD(diff_line, text, FIELD_TEXT, PUBLIC),
	FIELD(diff_line, patch, FIELD_TEXT, PUBLIC),
	FIELD_AS("unless_run", diff_line, state, FIELD_TEXT, PUBLIC),
	FIELD(diff_line, parts, FIELD_INT, PUBLIC),
	FIELD(diff_line, functions, FIELD_STRINGS, PUBLIC),
	FIELD(diff_line, remedy, FIELD_TEXT, PUBLIC),
	{ 0 },
};
DEFINE_TYPE(diff_line);

static const struct field variant_facts_fields[] = {
	FIELD(variant_facts, name, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC | REQUIRED),
	FIELD(variant_facts, title, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(variant_facts, identity, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(variant_facts, patches, FIELD_STRINGS, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(variant_facts, settings, FIELD_STRINGS, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(variant_facts, same_code, FIELD_BOOL, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(variant_facts, kernel, FIELD_RECORD, SHOWN_FOR_RUNS | PUBLIC, &kernel_facts_type),
	FIELD(variant_facts, target_kernel, FIELD_RECORD, SHOWN_FOR_RUNS | PUBLIC,
	      &kernel_facts_type),
	FIELD(variant_facts, changes, FIELD_RECORDS, PUBLIC, &change_facts_type),
	FIELD(variant_facts, functions, FIELD_RECORDS, PUBLIC, &function_facts_type),
	FIELD(variant_facts, lines, FIELD_RECORDS, PUBLIC, &diff_line_type),
	FIELD(variant_facts, no_lines, FIELD_TEXT, PUBLIC),
	FIELD(variant_facts, has_same_effect, FIELD_BOOL, PUBLIC),
	FIELD(variant_facts, former_functions, FIELD_STRINGS, PUBLIC),
	FIELD(variant_facts, other_callees, FIELD_STRINGS, PUBLIC),
	FIELD(variant_facts, other_changes, FIELD_INT, PUBLIC),
	FIELD(variant_facts, applies_to, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(variant_facts, patch_ids, FIELD_STRINGS, PUBLIC),
	FIELD(variant_facts, conditions, FIELD_STRINGS),
	FIELD(variant_facts, reused_rounds, FIELD_INT, PUBLIC),
	FIELD(variant_facts, reused_cells, FIELD_STRINGS, PUBLIC),
	FIELD(variant_facts, reused_from, FIELD_STRINGS, PUBLIC),
	{ 0 },
};
DEFINE_TYPE(variant_facts);

static const struct field cell_key_fields[] = {
	FIELD(cell_key, name, FIELD_TEXT, PUBLIC),
	FIELD(cell_key, value, FIELD_TEXT, PUBLIC | REQUIRED),
	{ 0 },
};
DEFINE_TYPE(cell_key);

static const struct field cell_facts_fields[] = {
	FIELD(cell_facts, name, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC | REQUIRED),
	FIELD(cell_facts, device, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC | REQUIRED),
	FIELD(cell_facts, placement, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC | REQUIRED),
	FIELD(cell_facts, cpus, FIELD_INT, PUBLIC),
	FIELD(cell_facts, polls_in_turns, FIELD_BOOL, PUBLIC),
	FIELD(cell_facts, keys, FIELD_RECORDS, PUBLIC, &cell_key_type),
	FIELD(cell_facts, kind, FIELD_TEXT, PUBLIC),
	FIELD(cell_facts, on_hardware, FIELD_STRINGS, PUBLIC),
	FIELD(cell_facts, conditions, FIELD_STRINGS),
	FIELD_AS("fio", cell_facts, options, FIELD_STRINGS, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(cell_facts, command, FIELD_STRINGS, SHOWN_FOR_RUNS | PUBLIC),
	{ 0 },
};
DEFINE_TYPE(cell_facts);

static const struct field environment_fields[] = {
	FIELD(environment, type, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(environment, emulated, FIELD_BOOL, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(environment, cpus, FIELD_INT, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(environment, nodes, FIELD_INT, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(environment, memoryless, FIELD_TEXT, PUBLIC),
	FIELD(environment, perf, FIELD_TEXT, SHOWN_FOR_BOXES | PUBLIC),
	FIELD(environment, arch, FIELD_TEXT, SHOWN_FOR_BOXES | PUBLIC),
	FIELD_AS("virtual", environment, is_virtual, FIELD_BOOL, SHOWN_FOR_BOXES | PUBLIC),
	FIELD(environment, nic, FIELD_TEXT, SHOWN_FOR_BOXES),
	FIELD(environment, drive, FIELD_TEXT, SHOWN_FOR_BOXES),
	FIELD(environment, qemu, FIELD_TEXT, PUBLIC),
	FIELD(environment, boot, FIELD_TEXT, PUBLIC),
	FIELD(environment, target, FIELD_RECORD, PUBLIC, &environment_type),
	FIELD(environment, cpu, FIELD_TEXT, PUBLIC),
	FIELD(environment, governor, FIELD_TEXT, PUBLIC),
	FIELD(environment, mitigations, FIELD_TEXT, PUBLIC),
	FIELD_AS("fio", environment, workload_version, FIELD_TEXT, PUBLIC),
	{ 0 },
};
DEFINE_TYPE(environment);

static const struct field metric_threshold_fields[] = {
	FIELD(metric_threshold, metric, FIELD_TEXT, PUBLIC | REQUIRED),
	FIELD(metric_threshold, amount, FIELD_FIGURE, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(metric_threshold, absolute, FIELD_BOOL, SHOWN_FOR_RUNS | PUBLIC),
	{ 0 },
};
DEFINE_TYPE(metric_threshold);

static const struct field vote_rule_fields[] = {
	FIELD(vote_rule, cells, FIELD_TEXT, PUBLIC | REQUIRED),
	FIELD(vote_rule, metric, FIELD_TEXT, PUBLIC | REQUIRED),
	FIELD(vote_rule, percent, FIELD_FIGURE, PUBLIC),
	FIELD(vote_rule, per_io, FIELD_FIGURE, PUBLIC),
	FIELD(vote_rule, scatter, FIELD_FIGURE, PUBLIC),
	FIELD(vote_rule, from, FIELD_FIGURE, PUBLIC),
	{ 0 },
};
DEFINE_TYPE(vote_rule);

static const struct field gate_rules_fields[] = {
	FIELD(gate_rules, thresholds, FIELD_NAMED_RECORDS, SHOWN_FOR_RUNS | PUBLIC,
	      &metric_threshold_type),
	FIELD(gate_rules, metrics, FIELD_STRING_SET, PUBLIC),
	FIELD(gate_rules, threshold_pct, FIELD_FIGURE, PUBLIC),
	FIELD(gate_rules, require_reached, FIELD_BOOL, PUBLIC),
	FIELD(gate_rules, least_coverage_pct, FIELD_FIGURE, PUBLIC),
	FIELD(gate_rules, votes, FIELD_RECORDS, PUBLIC, &vote_rule_type),
	FIELD(gate_rules, looks, FIELD_INT, PUBLIC),
	{ 0 },
};
DEFINE_TYPE(gate_rules);

static const struct field run_part_fields[] = {
	FIELD(run_part, uid, FIELD_TEXT),
	FIELD(run_part, shard, FIELD_INT),
	FIELD(run_part, machine, FIELD_TEXT),
	FIELD(run_part, state, FIELD_TEXT),
	FIELD(run_part, environment, FIELD_RECORD, 0, &environment_type),
	{ 0 },
};
DEFINE_TYPE(run_part);

static const struct field commit_verdict_fields[] = {
	FIELD(commit_verdict, patch_id, FIELD_TEXT),
	FIELD(commit_verdict, verdict, FIELD_TEXT),
	FIELD(commit_verdict, detail, FIELD_TEXT),
	FIELD(commit_verdict, run, FIELD_TEXT),
	{ 0 },
};
DEFINE_TYPE(commit_verdict);

static const struct field joint_change_fields[] = {
	FIELD(joint_change, cell, FIELD_TEXT),
	FIELD(joint_change, metric, FIELD_TEXT),
	FIELD(joint_change, text, FIELD_TEXT),
	FIELD(joint_change, least_loss, FIELD_FIGURE),
	FIELD(joint_change, fails, FIELD_BOOL),
	FIELD(joint_change, measured, FIELD_STRINGS),
	FIELD(joint_change, contributing, FIELD_STRINGS),
	FIELD(joint_change, run, FIELD_TEXT),
	{ 0 },
};
DEFINE_TYPE(joint_change);

static const struct field scan_facts_fields[] = {
	FIELD(scan_facts, settings, FIELD_TEXT),
	FIELD(scan_facts, step, FIELD_TEXT),
	FIELD(scan_facts, verdicts, FIELD_RECORDS, 0, &commit_verdict_type),
	FIELD(scan_facts, changes, FIELD_RECORDS, 0, &joint_change_type),
	{ 0 },
};
DEFINE_TYPE(scan_facts);

static const struct field repetition_fields[] = {
	FIELD(repetition, base, FIELD_TEXT),
	FIELD(repetition, terms, FIELD_STRINGS),
	FIELD(repetition, files, FIELD_STRING_LISTS),
	FIELD(repetition, command, FIELD_STRINGS),
	{ 0 },
};
DEFINE_TYPE(repetition);

static const struct field setup_fields[] = {
	FIELD(setup, command, FIELD_TEXT),
	FIELD_AS("patchbench", setup, version, FIELD_TEXT, PUBLIC),
	FIELD(setup, clock, FIELD_TEXT, PUBLIC),
	FIELD(setup, overrides, FIELD_STRINGS, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(setup, reproduce, FIELD_STRING_LISTS),
	FIELD(setup, repetition, FIELD_RECORD, 0, &repetition_type),
	FIELD(setup, gate, FIELD_RECORD, PUBLIC, &gate_rules_type),
	FIELD(setup, label, FIELD_TEXT),
	FIELD(setup, parts, FIELD_RECORDS, 0, &run_part_type),
	FIELD(setup, shards, FIELD_INT),
	FIELD(setup, merged, FIELD_BOOL),
	FIELD(setup, drive, FIELD_TEXT),
	FIELD(setup, array, FIELD_TEXT),
	FIELD(setup, request, FIELD_RECORD, 0, &request_type),
	FIELD(setup, title, FIELD_TEXT, PUBLIC),
	FIELD(setup, layout, FIELD_TEXT, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(setup, steps, FIELD_BOOL, SHOWN_FOR_JOINS | SHOWN_FOR_RUNS | PUBLIC),
	FIELD(setup, profiled, FIELD_BOOL, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(setup, searched, FIELD_BOOL, PUBLIC),
	FIELD(setup, extended, FIELD_BOOL, PUBLIC),
	FIELD(setup, experiment, FIELD_TEXT),
	FIELD(setup, machine, FIELD_TEXT),
	FIELD(setup, measures_noise, FIELD_BOOL, SHOWN_FOR_JOINS | SHOWN_FOR_RUNS | PUBLIC),
	FIELD(setup, variants, FIELD_RECORDS, SHOWN_FOR_JOINS | PUBLIC, &variant_facts_type),
	FIELD(setup, metrics, FIELD_STRINGS, PUBLIC),
	FIELD(setup, extra_metrics, FIELD_STRINGS, SHOWN_FOR_RUNS | PUBLIC),
	FIELD(setup, cells, FIELD_RECORDS, PUBLIC, &cell_facts_type),
	FIELD(setup, device_settings, FIELD_STRINGS),
	FIELD(setup, source_hash, FIELD_TEXT, PUBLIC),
	FIELD(setup, config_hash, FIELD_TEXT, PUBLIC),
	FIELD(setup, environment, FIELD_RECORD, PUBLIC, &environment_type),
	FIELD(setup, bisection, FIELD_TEXT),
	FIELD(setup, scan, FIELD_RECORD, 0, &scan_facts_type),
	FIELD(setup, conclusion, FIELD_TEXT, PUBLIC),
	FIELD(setup, warnings, FIELD_STRINGS, SHOWN_FOR_JOINS | SHOWN_FOR_IMPORTS | PUBLIC),
	FIELD(setup, conditions, FIELD_STRINGS),
	FIELD(setup, kernel_warnings, FIELD_STRINGS),
	FIELD(setup, lacks, FIELD_STRINGS, PUBLIC),
	FIELD(setup, lost, FIELD_STRINGS, PUBLIC),
	FIELD(setup, missing_shards, FIELD_INT, PUBLIC),
	FIELD(setup, stopped, FIELD_TEXT),
	{ 0 },
};
DEFINE_TYPE(setup);

struct setup *setup_from_text(const char *text)
{
	g_autoptr(json_t) object = json_loads(text, 0, NULL);

	return record_from_json(&setup_type, object) ?: setup_new();
}
