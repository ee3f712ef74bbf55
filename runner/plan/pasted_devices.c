// SPDX-License-Identifier: GPL-2.0-or-later
/* A file name in a pasted line says what kind of device was meant. It is never opened. */
#include "runner/plan/file_map.h"
#include "runner/plan/pasted.h"
#include "runner/plan/stack_spec.h"
#include "lib/process.h"

#include <string.h>

#define FILESYSTEMS ".*(ext4|xfs|btrfs|f2fs|tmpfs|fuse|nfs|overlay(fs)?)"
#define BARE "(cgroup)?"

/* The first that fits counts. Of the patch's cases, those serve whose stack matches @stacks. */
static const struct hint {
	const char *path, *stacks, *type, *stack;
} hints[] = {
	{ "/dev/nullb.*", BARE, "null_blk" },
	{ "/dev/(nvme|ng).*", BARE, "nvme-pci" },
	{ "/dev/s[dg].*", BARE, "scsi_debug" },
	{ "/dev/(ram|pmem).*", BARE, "brd" },
	{ "/dev/zram.*", BARE, "zram" },
	{ "/dev/ublk.*", BARE, "ublk" },
	{ "/dev/loop.*", ".*loop", NULL, "loop" },
	{ "/dev/md.*raid5.*", "raid5", NULL, "raid5" },
	{ "/dev/md.*", "raid.*", NULL, "raid1" },
	{ "/dev/(dm-|mapper/).*", "dm-.*", NULL, "dm-linear" },
	{ "/dev/(?!shm).*", "(?!" FILESYSTEMS ").*" },
	{ "\\$[^/]*", ".*" },
	{ ".*", FILESYSTEMS, NULL, "ext4" },
};

static const struct hint *hint_of(const struct posted_job *job)
{
	const char *path = posted_option(job, "directory") ? "" :
			   posted_option(job, "filename")  ?:
							     "";
	const struct hint *hint = hints;

	while (hint + 1 < hints + G_N_ELEMENTS(hints) && !matches(hint->path, path))
		hint++;
	return hint;
}

bool pasted_may_want_files(const struct posted_job *job)
{
	return streq(hint_of(job)->stack, "ext4");
}

/* A device, as the SECTION.KEY lines of a case. */
#define LINES "lines"

static void set_line(Ini *device, const char *key, const char *value)
{
	if (value)
		ini_set(device, LINES, key, value, PASTED_FLAG);
	else
		ini_remove(device, LINES, key);
}

static void add_what_jobs_need(Ini *device, const struct posted_line *line)
{
	const struct posted_job *first = line->jobs->pdata[0];
	g_auto(GStrv) paths = split_on(posted_option(first, "filename"), ":");
	g_autofree char *count = g_strdup_printf("%u", MIN(g_strv_length(paths), MAX_DISKS));
	bool trims = posted_line_has(line, "rw", ".*trim.*") ||
		     posted_line_has(line, "readwrite", ".*trim.*");

	if (posted_line_has(line, "zonemode", "zbd")) {
		set_line(device, "device.type", "null_blk");
		set_line(device, "device.zoned", "yes");
	} else if (trims &&
		   matches("null_blk|scsi_debug", ini_value(device, LINES, "device.type"))) {
		set_line(device, "device.discard", "yes");
	}
	if (posted_line_has(line, "ioengine", "io_uring_cmd") &&
	    !matches("nvme.*", ini_value(device, LINES, "device.type")))
		set_line(device, "device.type", "nvme-pci");
	if (posted_line_has(line, "hipri", "[^0].*") &&
	    !ini_find(device, LINES, "device.poll_queues"))
		set_line(device, "device.poll_queues", "1");
	if (g_strv_length(paths) > 1 && !ini_find(device, LINES, "device.stack"))
		set_line(device, "device.count", count);
}

/* NULL if the case is not of the kind that was hinted at. Without a @name, the hint's own. */
static Ini *device_of(const char *name, const struct hint *hint, const char *type)
{
	g_autofree char *section = g_strconcat(CASE_SECTION_PREFIX, name, NULL);
	g_autoptr(Ini) device = ini_new();
	const char *own_type;

	set_line(device, "device.type", "null_blk");
	set_line(device, "device.stack", name ? NULL : hint->stack);
	INI_FOR_EACH(line, file_map(NULL), section)
		if (matches("(device|layer|queue|module|kconfig)\\..*", line->key))
			set_line(device, line->key, line->raw);
	own_type = ini_value(device, LINES, "device.type");
	if (name && !matches(hint->stacks, ini_value(device, LINES, "device.stack") ?: ""))
		return NULL;
	/* null_blk only carries a case's layers, and each transport's disk is /dev/nvme. */
	if (type && streq(own_type, "null_blk"))
		set_line(device, "device.type", type);
	else if (type && !streq(own_type, type) &&
		 !(type == hint->type && matches("nvme.*", type) && matches("nvme.*", own_type)))
		return NULL;
	return g_steal_pointer(&device);
}

/* Each device that is measured, and the jobs that run on it. */
struct choice {
	Strings *names, *texts;
	StringLists *jobs;
};

static void add_case(struct plan *plan, const Ini *device, const char *name)
{
	g_autofree char *section = g_strconcat(CASE_SECTION_PREFIX, name, NULL);

	ini_set(plan->file, section, "device.stack", NO_LAYER, PASTED_FLAG);
	INI_FOR_EACH(line, device, LINES)
		if (g_str_has_prefix(line->key, "kconfig."))
			ini_set(plan->file, "kconfig", line->key + strlen("kconfig."), line->raw,
				line->origin);
		else
			ini_set(plan->file, section, line->key, line->raw, line->origin);
}

static void choose(struct plan *plan, struct choice *choice, Ini *device, const char *name,
		   const struct posted_line *line)
{
	g_autofree char *text = NULL;
	guint index = choice->texts->len;

	add_what_jobs_need(device, line);
	/* The machine file has given a drive, and nobody has asked for another. */
	if (plan->machine->path && !ini_find(plan->overrides, "device", "type"))
		for (const char *const *key = ARGV("device.type", "device.zoned", "device.discard",
						   "device.count", "device.poll_queues");
		     *key; key++)
			set_line(device, *key, NULL);
	text = ini_to_text(device);
	if (!g_ptr_array_find_with_equal_func(choice->texts, text, g_str_equal, &index)) {
		name = name						?:
			       ini_value(device, LINES, "device.stack") ?:
			       ini_value(device, LINES, "device.type")	?:
									  "drive";
		if (strings_have(choice->names, name))
			strings_add(choice->names, "%s-%u", name, index + 1);
		else
			strings_add(choice->names, "%s", name);
		strings_add(choice->texts, "%s", text);
		g_ptr_array_add(choice->jobs, strings_new());
		add_case(plan, device, choice->names->pdata[index]);
	}
	FOR_EACH(struct posted_job, job, line->jobs)
		strings_add_once(choice->jobs->pdata[index], job->name);
}

static void choose_for_line(struct plan *plan, struct choice *choice, const Strings *cases,
			    const struct posted_line *line)
{
	const struct hint *hint = hint_of(line->jobs->pdata[0]);
	const char *type = ini_value(plan->overrides, "device", "type") ?: hint->type;
	g_autoptr(Ini) usual = device_of(NULL, hint, type);
	bool has_one = false;

	FOR_EACH(char, name, cases) {
		g_autoptr(Ini) device = streq(name, CORE_CASE) || ini_find(plan->overrides,
									   "device", "stack") ?
						NULL :
						device_of(name, hint, type);

		if (device)
			choose(plan, choice, device, name, line);
		has_one |= device != NULL;
	}
	if (!has_one)
		choose(plan, choice, usual, NULL, line);
}

static void keep_other_jobs_off(struct plan *plan, const char *name, const Strings *own)
{
	g_autofree char *section = g_strconcat(CASE_SECTION_PREFIX, name, NULL);
	g_autoptr(GString) others = g_string_new(NULL);

	FOR_EACH(struct posted_line, line, plan->pasted)
		FOR_EACH(struct posted_job, job, line->jobs)
			if (!strings_have(own, job->name))
				list_append(others, ",", job->name);
	if (others->len)
		ini_set(plan->file, section, EXCEPT_KEY,
			g_string_prepend(others, JOB_FILE_KEY "=")->str, PASTED_FLAG);
}

void pasted_add_devices(struct plan *plan, const Strings *files)
{
	g_autoptr(Strings) cases = chosen_cases(files);
	g_autoptr(Strings) names = strings_new();
	g_autoptr(Strings) texts = strings_new();
	g_autoptr(StringLists) jobs =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	struct choice choice = { names, texts, jobs };
	g_autofree char *axis = NULL;

	FOR_EACH(struct posted_line, line, plan->pasted)
		choose_for_line(plan, &choice, cases, line);
	for (guint i = 0; i < names->len; i++)
		keep_other_jobs_off(plan, names->pdata[i], jobs->pdata[i]);
	axis = strings_join(names, " ");
	ini_set(plan->file, "matrix", names->len > 1 ? CASE_AXIS : COMMON_KEY, axis, PASTED_FLAG);
}
