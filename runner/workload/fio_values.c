// SPDX-License-Identifier: GPL-2.0-or-later
/* Values that fio would work out through a shell, or read otherwise than people mean them. */
#include "runner/workload/fio.h"

#include "lib/arithmetic.h"
#include "lib/file.h"
#include "lib/process.h"
#include "lib/units.h"

/* Of every x86-64 kernel, and of arm64's usual ones. */
#define PAGE_BYTES 4096

static void replace_variable(GString *text, const char *name, gint64 value)
{
	g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, value);

	g_string_replace(text, name, number, 0);
}

static void set_number(Ini *options, const struct ini_entry *option, gint64 number)
{
	g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, number);

	ini_set(options, "fio", option->key, text, option->origin);
}

bool fio_check_no_variable(const char *text, const char *origin, GError **error)
{
	g_autofree char *name = first_match("\\$\\{(\\w+)\\}", text);

	return !name ||
	       fail_input(
		       error,
		       "%s: the variable %s is not set; export it, or write its value in the file",
		       origin, name);
}

/* They are those of the machine under test. What is left of a $ is refused later. */
static bool work_out(Ini *options, const struct ini_entry *option,
		     const struct machine_spec *machine, GError **error)
{
	g_autoptr(GString) text = g_string_new(option->value);
	bool has_variable = strchr(option->value, '$');
	gint64 number;

	if (streq(option->key, "bs") && matches("0x[[:xdigit:]]{1,8}", option->value)) {
		set_number(options, option, g_ascii_strtoll(option->value, NULL, 16));
		return true;
	}
	if (streq(option->key, "numjobs") && matches("\\d{1,4}%", option->value)) {
		set_number(options, option,
			   MAX(machine->cpus * g_ascii_strtoll(option->value, NULL, 10) / 100, 1));
		return true;
	}
	if (!has_variable &&
	    !(*option->value == '(' && matches("numjobs|iodepth|bs|size|offset", option->key)))
		return true;
	if (!fio_check_no_variable(option->value, option->origin, error))
		return false;
	replace_variable(text, "$ncpus", machine->cpus);
	replace_variable(text, "$mb_memory", machine->memory / MIB);
	replace_variable(text, "$pagesize", PAGE_BYTES);
	if (evaluate_integer(text->str, &number)) {
		set_number(options, option, number);
		return true;
	}
	if (has_variable && !strchr(text->str, '$') && strpbrk(text->str, "+-*/"))
		return fail_input(
			error,
			"%s: %s = %s: this cannot be worked out; use whole numbers without "
			"units, with + - * / and brackets",
			option->origin, option->key, option->value);
	ini_set(options, "fio", option->key, text->str, option->origin);
	return true;
}

/* For fio, "k" is 1024 and "KiB" is 1000. */
static void restate_binary_units(struct job *job, const struct ini_entry *option)
{
	g_autoptr(GRegex) unit = NULL;
	g_autofree char *plain = NULL;

	if (!matches("(?i).*\\d[kmgtp]i.*", option->value) || matches(".*pattern", option->key))
		return;
	unit = g_regex_new("(?<=\\d)([kmgtp])ib?", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	plain = g_regex_replace(unit, option->value, -1, 0, "\\L\\1", 0, NULL);
	strings_add(job->notes,
		    "%s: %s = %s is given to fio as %s, since fio would take that unit "
		    "for a power of 1000",
		    option->origin, option->key, option->value, plain);
	ini_set(job->options, "fio", option->key, plain, option->origin);
}

bool fio_settle_values(struct job *job, const struct machine_spec *machine, GError **error)
{
	for (guint i = 0; i < job->options->len; i++) {
		if (!work_out(job->options, job->options->pdata[i], machine, error))
			return false;
		restate_binary_units(job, job->options->pdata[i]);
	}
	return true;
}

/* 0 if it is not set, or is a share of the device. */
static gint64 bytes_of(const struct job *job, const char *key)
{
	gint64 bytes;

	return parse_size(ini_value(job->options, "fio", key) ?: "", &bytes) ? bytes : 0;
}

static const char *key_of_block_size(const struct job *job)
{
	for (const char *const *key = ARGV("bssplit", "bsrange"); *key; key++)
		if (ini_find(job->options, "fio", *key))
			return *key;
	return "bs";
}

bool fio_check_fit(struct job *job, int clones, const struct device_spec *device, GError **error)
{
	gint64 offset = bytes_of(job, "offset"), step = bytes_of(job, "offset_increment");
	gint64 bytes = device->top.bytes, mib = bytes / MIB, room = bytes - job->largest_block;
	bool is_file = device->top.offer == OFFER_FILE;
	const char *what = is_file ? "file" : "disk";
	const char *size_key = is_file ? "file_size of the filesystem" : "size in [device]";
	const char *beyond = NULL;

	if (job->own_files.count || (device->is_given && !is_file))
		return true;
	if (room < 0)
		beyond = key_of_block_size(job);
	else if (offset > room)
		beyond = "offset";
	else if (clones > 1 && step > (room - offset) / (clones - 1))
		beyond = "offset_increment";
	if (beyond)
		return fail_job_key(job, beyond, error,
				    "with %s = %s, a job lies beyond the end of the %s, which "
				    "has %" G_GINT64_FORMAT "M; raise %s",
				    beyond, ini_value(job->options, "fio", beyond), what, mib,
				    size_key);
	if (bytes_of(job, "size") <= bytes * (job->spans_paths ? device->top.paths : 1) - offset)
		return true;
	/* fio would make the file longer. */
	if (is_file)
		return fail_job_key(job, "size", error,
				    "the job reaches past the file's %" G_GINT64_FORMAT
				    "M; raise %s",
				    mib, size_key);
	strings_add(job->notes,
		    "%s: the job's size reaches past the disk's %" G_GINT64_FORMAT
		    "M, so it uses only that; %s makes the disk larger",
		    setting_origin(job->options, "fio", "size"), mib, size_key);
	return true;
}
