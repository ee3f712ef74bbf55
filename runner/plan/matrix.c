// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/matrix.h"

#include "lib/process.h"
#include "lib/units.h"
#include "runner/plan/cell_selection.h"
#include "runner/plan/config_file.h"
#include "runner/plan/matrices.h"
#include "runner/plan/stack_spec.h"

#define MAX_CELLS 4096
#define MAX_KEYS_OF_CELL 256

/* A matrix while it is being expanded. */
struct expansion {
	const struct matrix_source *source;
	Strings *sections; /* those that a cell is made of */
	Ini *merged; /* the experiment, with the flags over it */
	Ini *base, *flags; /* the keys of those sections, from each */
	const char *matrix; /* the section that is being expanded */
	guint points; /* of that */
};

static void expansion_clear(struct expansion *expansion)
{
	g_ptr_array_unref(expansion->sections);
	g_ptr_array_unref(expansion->merged);
	g_ptr_array_unref(expansion->base);
	g_ptr_array_unref(expansion->flags);
}

typedef struct expansion Expansion;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Expansion, expansion_clear)

static void cell_free(void *pointer)
{
	struct cell *cell = pointer;

	g_free(cell->name);
	g_ptr_array_unref(cell->keys);
	device_spec_clear(&cell->device);
	job_clear(&cell->job);
	placement_clear(&cell->placement);
	g_ptr_array_unref(cell->settings);
	g_ptr_array_unref(cell->point);
	g_free(cell);
}

char *cell_drive_serial(const struct cell *cell, int index, bool keeps_data)
{
	const struct device_spec *device = &cell->device;
	g_autofree char *traits = g_strdup_printf(
		"%d %d %d %d %d %d %d %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
		index, keeps_data, device->io_queues + device->write_queues, device->poll_queues,
		device->node, !cell->placement.irq, device->max_iops, device->size, device->latency,
		device->irq_gap);

	return hash_of_text(traits);
}

bool cell_has_nic(const struct cell *cell, const struct machine_spec *machine)
{
	if (!machine->is_guest)
		return machine->target;
	return cell->device.kind->uses_network && (machine->nodes > 1 || cell->placement.irq);
}

/* A case may name another kind than the experiment's. */
static const struct workload_kind *workload_of(const struct expansion *expansion, const Ini *point)
{
	FOR_EACH_KIND(workload_kind, kind, expansion->source->kinds->workloads)
		if (streq(kind->name, ini_value(point, "workload", "type")))
			return kind;
	return expansion->source->workload;
}

static void set_key(const struct expansion *expansion, Ini *ini, const char *section,
		    const char *key, const char *raw, const char *origin)
{
	const struct workload_kind *workload = expansion->source->workload;

	if (streq(section, workload->section))
		job_set_key(workload, ini, key, raw, origin);
	else
		config_set(ini, section, key, raw, origin);
}

static const struct ini_entry *find_job_file(const struct workload_kind *workload, const Ini *ini)
{
	return workload->read_jobs ? ini_find(ini, workload->section, JOB_FILE_KEY) : NULL;
}

/* Adds the keys that a cell is made of, under their main names. Two spellings of one are refused.
 */
static bool gather_keys(const struct expansion *expansion, Ini *keys, const Ini *from,
			GError **error)
{
	const struct ini_entry *job_file = find_job_file(expansion->source->workload, from);
	bool are_flags = from == expansion->source->overrides;

	FOR_EACH(struct ini_entry, entry, from) {
		g_autoptr(Ini) renamed = ini_new();

		if (!entry->key || !strings_have(expansion->sections, entry->section) ||
		    (are_flags && is_machine_key(entry)) || entry == job_file)
			continue;
		set_key(expansion, renamed, entry->section, entry->key, entry->raw, entry->origin);
		FOR_EACH(struct ini_entry, key, renamed) {
			const struct ini_entry *earlier = ini_find(keys, key->section, key->key);

			if (earlier)
				return fail_input(
					error,
					"%s: '%s' sets what %s has set already; remove one of them",
					entry->origin, entry->key, earlier->origin);
		}
		ini_overlay(keys, renamed, NULL);
		if (keys->len > MAX_KEYS_OF_CELL)
			return fail_input(error, "%s: a cell has more than the limit of %d keys",
					  entry->origin, MAX_KEYS_OF_CELL);
	}
	return true;
}

/* A value of the placement axis names a [placement NAME] section, or else says where fio runs. */
static void set_placement(Ini *point, const Ini *experiment, const char *value, const char *origin)
{
	g_autofree char *section = g_strconcat("placement ", value, NULL);
	bool named = ini_find(experiment, section, NULL);

	INI_FOR_EACH(entry, experiment, section) {
		ini_set(point, "placement", entry->key, entry->raw, entry->origin);
		named = true;
	}
	if (!named)
		ini_set(point, "placement", "fio", value, origin);
}

/* @key is SECTION.KEY, or a key of the workload. */
static bool set_varied_key(const struct expansion *expansion, Ini *point, const char *key,
			   const char *value, const char *origin, GError **error)
{
	g_auto(GStrv) parts = config_split_key(key);
	g_autofree char *advice = NULL;

	if (!parts[1]) {
		job_set_key(expansion->source->workload, point, key, value, origin);
		return true;
	}
	if (strings_have(expansion->sections, parts[0]) || streq(parts[0], "machine")) {
		set_key(expansion, point, parts[0], parts[1], value, origin);
		return true;
	}
	advice = suggest_name(parts[0], strings_vector(expansion->sections));
	return fail_input(error, "%s: [%s] cannot vary in a matrix; %s", origin, parts[0], advice);
}

static bool set_case(const struct expansion *expansion, Ini *point, const char *name,
		     const char *origin, GError **error)
{
	g_autofree char *section = g_strconcat(CASE_SECTION_PREFIX, name, NULL);

	if (!ini_find(expansion->merged, section, NULL) && !ini_first(expansion->merged, section))
		return fail_input(error,
				  "%s: there is no section [%s]; add it, or take '%s' off the axis",
				  origin, section, name);
	INI_FOR_EACH(entry, expansion->merged, section)
		if (!streq(entry->key, EXCEPT_KEY) &&
		    !set_varied_key(expansion, point, entry->key, entry->raw, entry->origin, error))
			return false;
	return true;
}

static bool set_axis_key(const struct expansion *expansion, Ini *point, const char *key,
			 const char *value, const char *origin, GError **error)
{
	if (!*key || !*value || strchr(value, ';'))
		return fail_input(error,
				  "%s: a key or a value of the matrix is empty, or has a ';'; "
				  "write a line such as qd = 1 32",
				  origin);
	if (streq(key, CASE_AXIS))
		return set_case(expansion, point, value, origin, error);
	if (!streq(key, "placement"))
		return set_varied_key(expansion, point, key, value, origin, error);
	set_placement(point, expansion->merged, value, origin);
	return true;
}

/* Adds one value of an axis to the cell, unless a flag has set that key: then the flag names it. */
static bool add_axis_value(const struct expansion *expansion, struct cell *cell,
			   const struct ini_entry *axis, const char *word, GError **error)
{
	g_auto(GStrv) keys = g_strsplit(axis->key, "/", -1);
	g_auto(GStrv) values = g_strsplit(word, "/", keys[1] ? -1 : 1);

	if (g_strv_length(keys) != g_strv_length(values))
		return fail_input(error,
				  "%s: '%s' does not have a part for each of %s; separate the "
				  "parts with /, as in 32/8",
				  axis->origin, word, axis->key);
	for (int i = 0; keys[i]; i++) {
		const struct workload_kind *workload = workload_of(expansion, cell->point);
		bool is_of_other_workload = workload != expansion->source->workload &&
					    !matches(".*\\..*|placement|" CASE_AXIS, keys[i]);
		g_autofree char *key = is_of_other_workload ?
					       g_strjoin(".", workload->section, keys[i], NULL) :
					       g_strdup(keys[i]);
		g_autoptr(Ini) added = ini_new();
		const char *value = values[i];

		if (!set_axis_key(expansion, added, key, value, axis->origin, error))
			return false;
		FOR_EACH(struct ini_entry, entry, added) {
			const struct ini_entry *flag = ini_find(expansion->flags, entry->section,
								entry->key);

			if (ini_find(cell->point, entry->section, entry->key))
				return fail_input(error,
						  "%s: %s.%s is on two axes; take it off one",
						  axis->origin, entry->section, entry->key);
			/* A case keeps its name, and the flag goes over its line. */
			if (streq(keys[i], CASE_AXIS))
				continue;
			if (flag && (keys[1] || added->len > 1))
				return fail_input(
					error, "%s: the matrix sets that; use --set matrix.%s=...",
					flag->origin, axis->key);
			if (flag)
				value = flag->value;
		}
		ini_overlay(cell->point, added, NULL);
		cell_keys_add(cell->keys, keys[i], value);
	}
	return true;
}

static bool count_cells(struct expansion *expansion, guint groups, GError **error)
{
	guint *count = &expansion->points;

	*count = 1;
	INI_FOR_EACH(axis, expansion->merged, expansion->matrix) {
		if (streq(axis->key, COMMON_KEY))
			continue;
		if (!axis->words[0])
			return fail_input(
				error,
				"%s: the axis %s has no values; list some, or remove the line",
				axis->origin, axis->key);
		*count *= MIN(g_strv_length(axis->words), MAX_CELLS + 1);
		if (*count * groups > MAX_CELLS)
			return fail_input(error,
					  "%s: the matrix has more than the limit of %d cells; "
					  "shorten an axis",
					  axis->origin, MAX_CELLS);
		for (char **word = axis->words; *word; word++)
			if (g_strv_contains((const char *const *)word + 1, *word))
				return fail_input(
					error,
					"%s: '%s' is repeated on this axis; list each value once",
					axis->origin, *word);
	}
	return true;
}

/* @group is NULL unless there are several. */
static bool choose_point(const struct expansion *expansion, struct cell *cell, guint index,
			 const char *group, GError **error)
{
	guint stride = expansion->points;

	if (group)
		cell_keys_add(cell->keys, JOB_FILE_KEY, group);
	INI_FOR_EACH(axis, expansion->merged, expansion->matrix) {
		guint length = g_strv_length(axis->words);

		if (streq(axis->key, COMMON_KEY))
			continue;
		stride /= length;
		if (!add_axis_value(expansion, cell, axis, axis->words[index / stride % length],
				    error))
			return false;
	}
	if (!cell->keys->len)
		cell_keys_add(cell->keys, NULL, "default");
	cell->name = cell_keys_name(cell->keys);
	return true;
}

/* Under the cell's own values. */
static bool add_common_case(const struct expansion *expansion, struct cell *cell, GError **error)
{
	const struct ini_entry *name = ini_find(expansion->merged, expansion->matrix, COMMON_KEY);
	g_autoptr(Ini) lines = ini_new();

	if (name && !set_case(expansion, lines, name->value, name->origin, error))
		return false;
	FOR_EACH(struct ini_entry, line, lines)
		if (!ini_find(cell->point, line->section, line->key))
			ini_set(cell->point, line->section, line->key, line->raw, line->origin);
	return true;
}

static void lay_settings(const struct expansion *expansion, Ini *settings, const Ini *from_job_file,
			 const struct cell *cell)
{
	const Ini *layers[] = { from_job_file, expansion->base, cell->point, expansion->flags };

	for (size_t i = 0; i < G_N_ELEMENTS(layers); i++)
		job_overlay(expansion->source->workload, settings, layers[i]);
	/* The experiment's keys for its own workload mean nothing to another. */
	for (guint i = settings->len; i--;) {
		const struct ini_entry *entry = settings->pdata[i];

		if (streq(entry->section, expansion->source->workload->section) &&
		    !streq(entry->section, workload_of(expansion, cell->point)->section))
			g_ptr_array_remove_index(settings, i);
	}
}

static bool check_same_placement(const Ini *companion, const Ini *first, GError **error)
{
	if (!streq(ini_value(companion, "queue", "scheduler"),
		   ini_value(first, "queue", "scheduler")))
		return fail_input(
			error, "%s: jobs that run together have one scheduler; set it in [global]",
			setting_origin(ini_find(companion, "queue", "scheduler") ? companion :
										   first,
				       "queue", "scheduler"));
	for (const char *const *key = ARGV("fio", "mem"); *key; key++) {
		const struct ini_entry *entry = ini_find(companion, "placement", *key) ?:
							ini_find(first, "placement", *key);

		if (!streq(ini_value(companion, "placement", *key),
			   ini_value(first, "placement", *key)))
			return fail_input(
				error,
				"%s: jobs that run together have one placement; set it in [global]",
				entry->origin);
	}
	return true;
}

static bool add_companions(const struct expansion *expansion, struct cell *cell,
			   const struct job_group *group, GError **error)
{
	for (guint i = 1; i < group->jobs->len; i++) {
		g_autoptr(Ini) settings = ini_new();

		lay_settings(expansion, settings, group->jobs->pdata[i], cell);
		if (!check_same_placement(settings, cell->settings, error) ||
		    !job_add_companion(&cell->job, settings, &cell->device, cell->machine, error))
			return false;
	}
	return true;
}

static bool resolve_cell(const struct expansion *expansion, struct cell *cell, GError **error)
{
	const struct job_group *group = g_steal_pointer(&cell->group);
	const struct matrix_source *source = expansion->source;
	const struct machine_spec *machine = machine_spec_vary(source->machine, source->kinds,
							       cell->point, error);

	if (!machine)
		return false;
	if (machine->shares_clock && source->no_turns)
		return fail_broken(error,
				   "several counted CPUs cannot be measured, since %s; Debian's "
				   "QEMU 7.2, 10.0 and 11.1 pass it",
				   source->no_turns);
	cell->machine = machine;
	cell->job.kind = workload_of(expansion, cell->point);
	if (!streq(ini_value(cell->point, "workload", "type") ?: cell->job.kind->name,
		   cell->job.kind->name))
		return fail_input(error, "%s: there is no such type of workload",
				  setting_origin(cell->point, "workload", "type"));
	if (!device_spec_read(&cell->device, source->kinds, cell->settings, machine, error) ||
	    !job_read(&cell->job, cell->settings, &cell->device, machine, error))
		return false;
	strings_add_all(cell->job.notes, strings_vector(group->notes));
	return job_check_poll_queues(&cell->job, &cell->device, error) &&
	       placement_read(&cell->placement, cell->settings, &cell->device, machine,
			      hwloc_bitmap_first(machine->topology->cpus), error) &&
	       add_companions(expansion, cell, group, error);
}

static bool is_excepted(const struct expansion *expansion, const struct cell *cell)
{
	g_autofree char *section = g_strconcat(CASE_SECTION_PREFIX,
					       cell_keys_value(cell->keys, CASE_AXIS), NULL);
	const char *excepted = ini_value(expansion->merged, section, EXCEPT_KEY);
	g_autoptr(CellKeys) keys = excepted ? cell_keys_wanted(excepted) : NULL;

	return keys && cell_keys_match(cell->keys, keys);
}

static bool add_cells(struct expansion *expansion, Cells *cells, const struct job_group *group,
		      bool names_group, GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	FOR_EACH(struct cell, earlier, cells)
		g_hash_table_add(names, earlier->name);
	for (guint index = 0; index < expansion->points; index++) {
		struct cell *cell = g_new(struct cell, 1);

		*cell = (struct cell){ cell_keys_new(), .group = group, .settings = ini_new(),
				       .point = ini_new() };
		g_ptr_array_add(cells, cell);
		if (!choose_point(expansion, cell, index,
				  names_group ? group->names->pdata[0] : NULL, error) ||
		    !add_common_case(expansion, cell, error))
			return false;
		/* A flag can make several values of an axis into one. */
		if (is_excepted(expansion, cell) || g_hash_table_contains(names, cell->name) ||
		    (expansion->source->names &&
		     !g_strv_contains(expansion->source->names, cell->name))) {
			g_ptr_array_remove_index(cells, cells->len - 1);
			continue;
		}
		g_hash_table_add(names, cell->name);
		lay_settings(expansion, cell->settings, group->jobs->pdata[0], cell);
	}
	return true;
}

static bool check_jobs(const struct workload_kind *workload, const Cells *cells, GError **error)
{
	g_autoptr(Jobs) jobs = g_ptr_array_new();

	FOR_EACH(struct cell, cell, cells) {
		if (cell->job.kind == workload)
			g_ptr_array_add(jobs, &cell->job);
		if (cell->job.companions)
			g_ptr_array_extend(jobs, cell->job.companions, NULL, NULL);
	}
	return !workload->check_jobs || !jobs->len || workload->check_jobs(jobs, error);
}

static bool add_matrix(struct expansion *expansion, Cells *cells, const JobGroups *groups,
		       GError **error)
{
	if (!count_cells(expansion, groups->len, error))
		return false;
	FOR_EACH(struct job_group, group, groups)
		if (!add_cells(expansion, cells, group, groups->len > 1, error))
			return false;
	return cells->len <= MAX_CELLS ||
	       fail_input(error,
			  "with [%s] there are more than the limit of %d cells; shorten an axis",
			  expansion->matrix, MAX_CELLS);
}

/* Where only some cells have several CPUs, the others can still show a loss. */
static void leave_out_several_cpus(const struct matrix_source *source, Cells *cells)
{
	g_autoptr(Cells) several = g_ptr_array_new();
	g_autofree char *lack = NULL;

	FOR_EACH(struct cell, cell, cells)
		if (!streq(ini_value(cell->point, "machine", "cpus") ?: "1", "1"))
			g_ptr_array_add(several, cell);
	if (!several->len || several->len == cells->len)
		return;
	lack = g_strconcat("the cells on several CPUs were not measured, since ", source->no_turns,
			   NULL);
	strings_add_once(source->lacks, lack);
	FOR_EACH(struct cell, cell, several)
		g_ptr_array_remove(cells, cell);
}

static bool expand(struct expansion *expansion, const JobGroups *groups, Cells *cells,
		   GError **error)
{
	const struct matrix_source *source = expansion->source;
	g_autoptr(Strings) matrices = matrices_in_force(expansion->merged, source->overrides,
							source->machine);

	if (!gather_keys(expansion, expansion->base, source->experiment, error) ||
	    !gather_keys(expansion, expansion->flags, source->overrides, error))
		return false;
	if (source->matrix)
		strings_set(matrices, ARGV(source->matrix));
	FOR_EACH(char, matrix, matrices) {
		expansion->matrix = matrix;
		if (!add_matrix(expansion, cells, groups, error))
			return false;
	}
	if (!cells->len && source->names)
		return fail_input(error, "the experiment has none of the cells that its key "
					 "\"cells\" names; remove that key");
	if (!cells->len)
		return fail_input(error,
				  "the " EXCEPT_KEY " lines of the cases leave no cell; give "
				  "the matrix other values");
	if (source->wanted && !cells_select(cells, source->wanted, source->workload, error))
		return false;
	if (source->no_turns)
		leave_out_several_cpus(source, cells);
	FOR_EACH(struct cell, cell, cells)
		if (!resolve_cell(expansion, cell, error))
			return false;
	return check_jobs(source->workload, cells, error);
}

Cells *matrix_expand(const struct matrix_source *source, GError **error)
{
	g_autoptr(Cells) cells = g_ptr_array_new_with_free_func(cell_free);
	g_autoptr(JobGroups) without_file = job_groups_new();
	g_auto(Expansion) expansion = {
		.source = source, .merged = ini_new(), .base = ini_new(), .flags = ini_new()
	};

	expansion.sections = strings_of(ARGV(source->workload->section, "workload", "device",
					     "placement", TUNING_SECTIONS));
	FOR_EACH_KIND(layer_kind, layer, source->kinds->layers)
		strings_add(expansion.sections, LAYER_SECTION_PREFIX "%s", layer->name);
	ini_overlay(expansion.merged, source->experiment, NULL);
	g_ptr_array_add(job_groups_add(without_file)->jobs, ini_new());
	return expand(&expansion, source->groups ?: without_file, cells, error) ?
		       g_steal_pointer(&cells) :
		       NULL;
}
