// SPDX-License-Identifier: GPL-2.0-or-later
/* A job's own files, which fio lays out on the stack's filesystem and removes at its end. */
#include "collectors/fio_result.h"
#include "lib/units.h"
#include "runner/plan/stack_spec.h"
#include "runner/workload/fio.h"
#include "lib/process.h"

#include <errno.h>

/* Each operation of these is one file, so a file has one block. */
#define ENGINES_OF_NAMES "(file|dir)(create|stat|delete)"
/* They last 100 ms at 12 us each, and the usual ext4 has inodes for twice as many. */
#define USUAL_NAMES 8000
#define MOST_NAMES_IN_MEMORY 16000
#define MOST_FILES 10000000

struct keys {
	const char *files, *ioengine;
	int nrfiles;
	gint64 total_size;
};

static const struct setting settings[] = {
	SETTING(keys, files, SETTING_TEXT, .choices = "each shared"),
	SETTING(keys, ioengine, SETTING_TEXT),
	SETTING(keys, nrfiles, SETTING_INT, NULL, 1, MOST_FILES),
	SETTING(keys, total_size, SETTING_SIZE, NULL, 1, 1LL << 50),
	{ 0 },
};

bool fio_engine_moves_data(const char *engine)
{
	g_auto(GStrv) others = split_words(FIO_FILE_ENGINES);

	return !g_strv_contains((const char *const *)others, engine);
}

bool fio_is_from_job_file(const Ini *ini, const char *key)
{
	const struct ini_entry *mark = ini_find(ini, JOB_FILE_SECTION, key);

	return mark && streq(mark->origin, setting_origin(ini, "fio", key));
}

static void set_number(struct job *job, const char *key, gint64 number, const char *origin)
{
	g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, number);

	ini_set(job->options, "fio", key, text, origin);
}

/* Of a range, its upper end. 0 if it is not set, or is a share of a device. */
static gint64 most_bytes(const struct job *job, const char *key)
{
	g_autofree char *last = first_match("([^-:]*)\\z",
					    ini_value(job->options, "fio", key) ?: "");
	gint64 bytes;

	return last && parse_size(last, &bytes) ? MIN(bytes, 1LL << 50) : 0;
}

/* A job file may be meant for a filesystem, and be given a disk. */
static void leave_out_files(struct job *job, const Ini *ini)
{
	for (guint i = job->options->len; i--;) {
		const struct ini_entry *option = job->options->pdata[i];

		if (!matches(FIO_OPTIONS_OF_OWN_FILES, option->key) ||
		    !fio_is_from_job_file(ini, option->key))
			continue;
		strings_add(job->notes, "%s: %s is left out, since the device has no filesystem",
			    option->origin, option->key);
		g_ptr_array_remove_index(job->options, i);
	}
	if (ini_find(ini, JOB_FILE_SECTION, "directory"))
		strings_add(job->warnings,
			    "the job is meant for a filesystem, and runs on a bare disk; "
			    "--set device.stack=ext4 gives it one");
}

static void take_one_block_each(struct job *job, const struct keys *keys, const char *origin)
{
	if (ini_find(job->options, "fio", "filesize") &&
	    most_bytes(job, "filesize") != job->largest_block)
		strings_add(job->notes,
			    "%s: filesize is one block, so that an I/O stands for a name",
			    setting_origin(job->options, "fio", "filesize"));
	if (!keys->nrfiles)
		set_number(job, "nrfiles", job->own_files.count, origin);
	set_number(job, "filesize", job->largest_block, origin);
	ini_remove(job->options, "fio", "size");
	ini_remove(job->options, "fio", "io_size");
	/* In any other order, fio would go through all its files to find the one that is open. */
	set_number(job, "openfiles", 1, origin);
	ini_set(job->options, "fio", "file_service_type", "sequential", origin);
	if (g_str_has_suffix(keys->ioengine, "create"))
		set_number(job, "create_on_open", 1, origin);
	ini_set(job->options, "fio", "fallocate", "none", origin);
}

/* What one clone asks for; 0 if it does not say. */
static gint64 asked_bytes(const struct job *job)
{
	gint64 each = MIN(most_bytes(job, "filesize"), (1LL << 50) / job->own_files.count);

	if (!each && !most_bytes(job, "size"))
		return 0;
	return each ? each * job->own_files.count :
		      most_bytes(job, "size") + most_bytes(job, "offset") +
			       most_bytes(job, "offset_increment") * (job->clones - 1);
}

/* Makes the files of one clone take at most @room. */
static bool shrink(struct job *job, gint64 room, int most_files, const char *origin, GError **error)
{
	struct own_files *files = &job->own_files;
	bool has_slices = ini_find(job->options, "fio", "offset_increment") && files->shared_name;
	gint64 unit = job->largest_block * (has_slices ? job->clones : 1), each;

	if (room < unit || !most_files)
		return fail_input(error,
				  "%s: the filesystem has no room for a block of each job; raise "
				  "size in [device], and the machine's memory",
				  origin);
	files->count = (int)MIN(MIN(files->count, most_files), room / unit);
	each = room / files->count / unit * unit;
	for (const char *const *key = ARGV("size", "io_size", "offset", "offset_increment"); *key;
	     key++)
		ini_remove(job->options, "fio", *key);
	set_number(job, "nrfiles", files->count, origin);
	set_number(job, "filesize", each, origin);
	if (has_slices) {
		set_number(job, "size", each / job->clones, origin);
		set_number(job, "offset_increment", each / job->clones, origin);
	}
	return true;
}

/* Half of a disk in memory stays free, since a filesystem that is full takes other paths. */
static gint64 room_in_memory(const struct device_spec *device, const struct machine_spec *machine)
{
	gint64 memory = (machine->target ?: machine)->memory;

	return MIN(device->size / 2, memory / 4 / device->count) - device->top.bytes;
}

static bool fit_sizes(struct job *job, const Ini *ini, const struct device_spec *device,
		      const struct machine_spec *machine, const char *origin, GError **error)
{
	struct own_files *files = &job->own_files;
	int owners = files->shared_name ? 1 : job->clones, count = files->count;
	gint64 together = g_ascii_strtoll(ini_value(ini, JOB_FILE_SECTION, JOBS_TOGETHER) ?: "1",
					  NULL, 10);
	gint64 asked = asked_bytes(job), sharers = owners * MAX(together, 1);
	gint64 room = device->is_given ? asked ?: device->top.bytes :
					 room_in_memory(device, machine) / sharers;
	int most_files = device->is_given ? MOST_FILES : (int)(MOST_NAMES_IN_MEMORY / sharers);

	if ((!asked || asked > room || count > most_files) &&
	    !shrink(job, asked ? MIN(asked, room) : room, most_files, origin, error))
		return false;
	files->bytes = asked_bytes(job) * owners;
	if (asked != asked_bytes(job))
		strings_add(job->notes,
			    "%s: to fit the disk, %s %d file%s of %" G_GINT64_FORMAT
			    "k; --set device.size and machine.memory make room",
			    origin, files->shared_name ? "the jobs share" : "each job gets",
			    files->count, plural(files->count), most_bytes(job, "filesize") / 1024);
	return true;
}

static bool take_own_files(struct job *job, const struct keys *keys, const Ini *ini,
			   const struct device_spec *device, const struct machine_spec *machine,
			   GError **error)
{
	const char *origin = setting_origin(ini, "fio", keys->files ? FIO_FILES_KEY : "ioengine");
	bool is_of_names = matches(ENGINES_OF_NAMES, keys->ioengine);
	g_autofree char *hash = hash_of_text(ini_value(ini, JOB_FILE_SECTION, NAME_OF_FILE) ?: "");

	job->makes_files = true;
	job->direct &= fio_engine_moves_data(keys->ioengine);
	/* Those engines time only the completion. */
	job->takes_no_latency |= is_of_names;
	job->own_files.count = keys->nrfiles ?: is_of_names ? MAX(USUAL_NAMES / job->clones, 1) : 1;
	if (streq(keys->files, "shared") && !is_of_names) {
		job->own_files = (struct own_files){ g_strdup_printf("shared-%.8s", hash), 1 };
		ini_remove(job->options, "fio", "nrfiles");
	}
	if (is_of_names)
		take_one_block_each(job, keys, origin);
	else if (keys->total_size && !ini_find(job->options, "fio", "size"))
		set_number(job, "size", keys->total_size / job->clones, origin);
	return fit_sizes(job, ini, device, machine, origin, error);
}

bool fio_settle_files(struct job *job, const Ini *ini, const struct device_spec *device,
		      const struct machine_spec *machine, GError **error)
{
	/* Nothing may be made beside a file of the user's. */
	bool has_filesystem = device->top.offer == OFFER_FILE && stack_has_filesystem(device);
	g_autoptr(Ini) given = ini_new();
	struct keys keys = { 0 };
	bool needs_files;

	ini_overlay(given, job->options, NULL);
	ini_remove(job->options, "fio", FIO_FILES_KEY);
	ini_remove(job->options, "fio", FIO_TOTAL_SIZE_KEY);
	if (!settings_read_known(given, "fio", settings, &keys, error))
		return false;
	needs_files = !fio_engine_moves_data(keys.ioengine);
	if (has_filesystem && (keys.files || needs_files))
		return take_own_files(job, &keys, ini, device, machine, error);
	if (needs_files || (keys.files && !fio_is_from_job_file(ini, FIO_FILES_KEY)))
		return fail_input(
			error, "%s: this takes a filesystem; put one in stack in [device]",
			setting_origin(ini, "fio", needs_files ? "ioengine" : FIO_FILES_KEY));
	leave_out_files(job, ini);
	for (const char *const *key = ARGV("nrfiles", FIO_TOTAL_SIZE_KEY); *key; key++)
		if (ini_find(given, "fio", *key) && !fio_is_from_job_file(ini, *key))
			return fail_input(error,
					  "%s: fio's '%s' cannot be set without " FIO_FILES_KEY
					  " = each, on a filesystem",
					  setting_origin(ini, "fio", *key), *key);
	return true;
}

void fio_check_own_files(struct measurement *measurement, const json_t *result,
			 const struct job *job)
{
	const struct own_files *files = &job->own_files;
	const char *engine = files->count ? ini_value(job->options, "fio", "ioengine") : NULL;
	double with_ramp = (double)(job->ramp + job->runtime) / (double)job->runtime;
	double written = json_get_figure(json_object_get(result, "write"), "io_bytes");

	if (!files->count)
		return;
	/* fio would go on to open those that are there. */
	if (matches("(file|dir)(create|delete)", engine) &&
	    (json_get_int(result, "error") == ENOENT ||
	     with_ramp * fio_job_total(result, "total_ios") > files->count))
		measurement_invalidate(measurement,
				       "the job used up its %d names; raise nrfiles, or shorten "
				       "the runtime",
				       files->count);
	else if (!matches(ENGINES_OF_NAMES, engine) &&
		 with_ramp * written * job->clones > (double)files->bytes)
		measurement_observe(measurement, "the job's files", NULL, "written more than once");
}
