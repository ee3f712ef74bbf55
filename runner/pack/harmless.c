// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/pack/harmless.h"

#include "runner/plan/needs.h"

#define PLAIN "[\\w%:,.=^+ -]*"

/*
 * A real machine runs all this as root, so it takes only the keys that are here, with such values.
 * A section and its key are matched as "SECTION.KEY".
 */
static const struct {
	const char *keys, *values;
} known_harmless[] = {
	{ "(device|placement|queue)\\.[\\w/]+", PLAIN },
	{ "fio\\.(ioengine|rw|rw_sequencer|rwmix(read|write)|bs|bsrange|bssplit|bs_unaligned|ba|"
	  "blockalign|"
	  "direct|buffered|sync|fsync|fdatasync|end_fsync|fsync_on_close|invalidate|fadvise_hint|"
	  "overwrite|"
	  "iodepth(_low|_batch_submit|_batch_complete_(min|max))?|numjobs|thread|cpus_allowed_"
	  "policy|"
	  "files|total_size|nrfiles|openfiles|filesize|file_service_type|fallocate|create_on_open|"
	  "pre_read|"
	  "runtime|ramp_time|startdelay|time_based|size|io_size|offset|offset_increment|loops|"
	  "hipri|fixedbufs|registerfiles|sqthread_poll(_cpu)?|nonvectored|force_async|nowait|cmd_"
	  "type|userspace_reap|"
	  "norandommap|randrepeat|randseed|random_(generator|distribution)|percentage_random|"
	  "rate(_iops|_process)?|thinktime(_blocks|_spin)?|flow|prio|prioclass|cmdprio_percentage|"
	  "gtod_reduce|disable_(lat|clat|slat|bw)|(lat|clat|slat)_percentiles|percentile_list|"
	  "refill_buffers|scramble_buffers|zero_buffers|buffer_compress_(percentage|chunk)|dedupe_"
	  "percentage|"
	  "verify|do_verify|verify_(backlog|interval|fatal)|zonemode|read_beyond_wp|max_open_"
	  "zones)",
	  "[\\w%:,./-]*" },
	{ "fio\\.(buffer|verify)_pattern", "0x[[:xdigit:]]+|\\d+" },
	{ "layer \\w+\\.mount", "((defaults|rw|(no|rel|strict)atime|nodiratime|lazytime|sync|"
				"dirsync|(no)?(discard|barrier|delalloc|ssd)|"
				"dioread_(no)?lock|nodata(cow|sum)|inode64|(data|discard|commit|"
				"logbufs|logbsize|compress(-force)?|space_cache)=[\\w:]+)(,|$))+" },
	/* The layer knows which options are safe to give; this one would have an error stop the
	   machine. */
	{ "layer \\w+\\.mkfs", "(?!.*panic)" PLAIN },
	{ "layer [\\w-]+\\.(?!mount|mkfs)\\w+", PLAIN },
	/* These modules make the disks of a run, and no others. */
	{ "module\\.(null_blk|brd|scsi_debug)\\.\\w+", "\\w+" },
	{ "counters\\.(collect|threads)", ".*" },
	{ "counters\\.perf_events", "[\\w: -]*" },
	{ "(workload\\.(type|name|files|jobs|runtime)|kconfig\\..*|" JOB_FILE_SECTION "\\..*)",
	  ".*" },
};

static bool is_known_harmless(const struct ini_entry *entry)
{
	g_autofree char *key = g_strconcat(entry->section, ".", entry->key, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(known_harmless); i++)
		if (matches(known_harmless[i].keys, key))
			return matches(known_harmless[i].values, entry->value);
	return false;
}

struct inspection {
	const Ini *chosen;
	bool is_guest;
};

/* fio reads the file of a pattern on this host too, when it checks a guest's options. */
static bool check_entry(const struct inspection *inspection, const struct ini_entry *entry,
			GError **error)
{
	if (!entry->key || ini_find(inspection->chosen, entry->section, entry->key) ||
	    (inspection->is_guest && !g_str_has_suffix(entry->key, "_pattern")) ||
	    is_known_harmless(entry))
		return true;
	return fail_input(
		error,
		"it would set %s.%s = %.60s on your machine, which is not known to be harmless",
		entry->section, entry->key, entry->value);
}

static bool check_entries(const struct inspection *inspection, const Ini *ini, const char *section,
			  GError **error)
{
	FOR_EACH(struct ini_entry, entry, ini)
		if ((!section || streq(entry->section, section)) &&
		    !check_entry(inspection, entry, error))
			return false;
	return true;
}

static bool check_settings(const struct inspection *inspection, const struct plan *plan,
			   GError **error)
{
	const struct job *precondition = plan->hooks.precondition;

	FOR_EACH(struct variant, variant, plan->variants)
		if (!check_entries(inspection, variant->settings, NULL, error))
			return false;
	FOR_EACH(struct cell, cell, plan->cells) {
		const Jobs *companions = cell->job.companions;

		if (!check_entries(inspection, cell->settings, NULL, error))
			return false;
		for (guint i = 0; companions && i < companions->len; i++)
			if (!check_entries(inspection,
					   ((struct job *)companions->pdata[i])->options, NULL,
					   error))
				return false;
	}
	return check_entries(inspection, plan->settings, "counters", error) &&
	       (!precondition || check_entries(inspection, precondition->options, NULL, error));
}

/* A guest gets this host's copy of each program. */
static bool check_programs(const struct plan *plan, bool is_guest, GError **error)
{
	g_autoptr(Strings) programs = plan_own_programs(plan);

	FOR_EACH(char, program, programs)
		if (!is_guest || strchr(program, '/'))
			return fail_input(error, "it would run '%s' of yours", program);
	return true;
}

/* Make and its shell get the texts of a config as they are. */
static bool check_config(const struct builder *builder, const struct variant *variant,
			 GError **error)
{
	g_autofree char *lines = config_asked_lines(builder, variant);
	g_autofree char *symbol =
		first_match("^\\s*(CONFIG_(?:INITRAMFS_SOURCE|EXTRA_FIRMWARE)(?==(?!\"\"\\s*$))|"
			    "CONFIG_\\w+(?==(?!\"?[\\w ./,:=+()~%-]*\"?\\s*$)))",
			    lines);

	return !symbol ||
	       fail_input(error,
			  "its %s would put files of yours into the kernel, or run a command",
			  symbol);
}

bool pack_check_harmless(const struct machine *machine, const Ini *chosen, GError **error)
{
	const struct plan *plan = machine->plan;
	struct inspection inspection = { chosen, plan->machine->is_guest && !plan->machine->pci };

	FOR_EACH_SIDE(side, machine)
		FOR_EACH(struct variant, variant, plan->variants)
			if (side->builder && !check_config(side->builder, variant, error))
				return false;
	return check_programs(plan, inspection.is_guest, error) &&
	       check_settings(&inspection, plan, error);
}
