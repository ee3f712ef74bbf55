// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/setup.h"

#include "lib/text.h"
#include "model/setup_json.h"

static void *new_for_run(const struct record_type *type)
{
	void *record = record_new(type);

	record_show(record, SHOWN_FOR_RUNS);
	return record;
}

struct setup *setup_new(void)
{
	return record_new(&setup_type);
}

struct kernel_facts *kernel_facts_new(void)
{
	return new_for_run(&kernel_facts_type);
}

struct variant_facts *variant_facts_new(void)
{
	return new_for_run(&variant_facts_type);
}

struct change_facts *change_facts_new(void)
{
	return new_for_run(&change_facts_type);
}

struct diff_line *diff_line_new(void)
{
	return record_new(&diff_line_type);
}

struct function_facts *function_facts_new(void)
{
	return record_new(&function_facts_type);
}

struct cell_facts *cell_facts_new(void)
{
	return new_for_run(&cell_facts_type);
}

struct environment *environment_new(void)
{
	return new_for_run(&environment_type);
}

struct gate_rules *gate_rules_new(void)
{
	return record_new(&gate_rules_type);
}

struct metric_threshold *metric_threshold_new(void)
{
	return new_for_run(&metric_threshold_type);
}

struct run_part *setup_add_part(struct setup *setup, const char *uid)
{
	struct run_part *part = record_new(&run_part_type);

	part->uid = g_strdup(uid);
	g_ptr_array_add(setup->parts, part);
	return part;
}

struct variant_facts *setup_find_variant(const struct setup *setup, const char *name)
{
	FOR_EACH(struct variant_facts, variant, setup->variants)
		if (streq(variant->name, name))
			return variant;
	return NULL;
}

struct cell_facts *setup_find_cell(const struct setup *setup, const char *name)
{
	FOR_EACH(struct cell_facts, cell, setup->cells)
		if (streq(cell->name, name))
			return cell;
	return NULL;
}

CellKeys *setup_cell_keys(const struct setup *setup, const char *name)
{
	const struct cell_facts *cell = setup_find_cell(setup, name);

	return cell && cell->keys->len ? cell_keys_copy(cell->keys) : cell_keys_from_label(name);
}

int setup_missing_shards(const struct setup *setup)
{
	return setup->missing_shards + MAX(setup->shards - (int)setup->parts->len, 0);
}

const char *kernel_facts_commit(const struct kernel_facts *kernel)
{
	if (!kernel->source || !g_str_has_prefix(kernel->source, SOURCE_COMMIT_PREFIX))
		return NULL;
	return kernel->source + strlen(SOURCE_COMMIT_PREFIX);
}

char *function_facts_full_name(const struct function_facts *function)
{
	return g_strdup_printf("%s [%s]", function->name, function->binary);
}
