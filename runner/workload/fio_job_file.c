// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/workload/fio.h"

#include "lib/file.h"
#include "lib/process.h"

#define MAX_JOB_FILE_BYTES MIB
#define MAX_INCLUDE_DEPTH 8
#define MAX_LINES 10000
#define MAX_JOBS 256
/* These say nothing that a table does not. */
#define LABELS "name|description|new_group|group_reporting"
/* The experiment or the machine file chooses what fio opens. */
#define OPTIONS_OF_FILES \
	"filename|filename_format|unique_filename|directory|opendir|unlink(_each_loop)?|" \
	"allow_file_create|allow_mounted_write"
#define OPTIONS_OF_LOGS \
	"write_\\w*log|log_\\w+|per_job_logs|verify_dump|verify_state_(save|load)|unified_rw_" \
	"reporting|" \
	"stats"

struct reading {
	Ini *global, *section;
	Strings *names;
	Inis *jobs;
	Strings *notes;
	int lines;
};

static bool open_section(struct reading *reading, const char *line, const char *origin,
			 GError **error)
{
	g_autofree char *name = first_match("\\A\\[\\s*(.*?)\\s*\\]\\z", line);

	if (!name)
		return fail_input(error, "%s: expected a section name in brackets", origin);
	if (reading->jobs->len == MAX_JOBS)
		return fail_input(error, "%s: more than the limit of %d jobs", origin, MAX_JOBS);
	reading->section = streq(name, "global") ? reading->global : ini_new();
	if (reading->section == reading->global)
		return true;
	ini_overlay(reading->section, reading->global, NULL);
	g_ptr_array_add(reading->jobs, reading->section);
	/* Two sections may have one name, and two cells may not. */
	if (strings_have(reading->names, name))
		strings_add(reading->names, "%s-%u", name, reading->jobs->len);
	else
		strings_add(reading->names, "%s", name);
	return true;
}

/* Why an option has no place in a measurement, and is harmless to leave out; else NULL. */
static const char *why_left_out(const char *key)
{
	if (matches(OPTIONS_OF_FILES, key))
		return "the experiment names the device";
	if (matches(OPTIONS_OF_LOGS, key))
		return "patchbench keeps fio's whole result";
	return NULL;
}

static void set_cpu_mask(Ini *section, const char *mask, const char *origin)
{
	g_autoptr(Strings) cpus = strings_new();
	guint64 bits = g_ascii_strtoull(mask ?: "", NULL,
					g_str_has_prefix(mask ?: "", "0x") ? 16 : 10);
	g_autofree char *list = NULL;

	for (int cpu = 0; bits; cpu++, bits >>= 1)
		if (bits & 1)
			strings_add(cpus, "%d", cpu);
	list = strings_join(cpus, ",");
	fio_set_option(section, "cpus_allowed", list, origin);
}

static void set_option(Ini *section, const char *key, const char *value, const char *origin)
{
	if (matches(LABELS, key) || (streq(key, "kb_base") && streq(value, "1024")))
		return;
	/* Of the two names for one setting, fio takes the later. A bssplit holds wherever it
	 * stands. */
	if (!g_str_has_prefix(key, "bs"))
		fio_remove_rivals(section, key);
	if (matches("time_based|runtime", key) && streq(value, "0"))
		ini_remove(section, "fio", key);
	else if (streq(key, "ioengine") && matches("(linux)?aio", value))
		fio_set_option(section, key, "libaio", origin);
	else if (streq(key, "ioscheduler"))
		ini_set(section, "queue", "scheduler", value, origin);
	else if (streq(key, "cpumask"))
		set_cpu_mask(section, value, origin);
	else
		fio_set_option(section, key, value, origin);
}

static bool read_file(struct reading *reading, const char *path, int depth, GError **error);

static bool read_line(struct reading *reading, const char *line, const char *origin, int depth,
		      GError **error)
{
	g_autofree char *included = first_match("\\Ainclude\\s+(.+)\\z", line);
	g_auto(GStrv) sides = g_strsplit(line, "=", 2);

	if ((included || *line == '[') && !fio_check_no_variable(line, origin, error))
		return false;
	if (included) {
		g_autofree char *path = ini_path(
			&(struct ini_entry){ .value = included, .origin = (char *)origin });

		if (depth == MAX_INCLUDE_DEPTH)
			return fail_input(error, "%s: includes nest deeper than the limit of %d",
					  origin, MAX_INCLUDE_DEPTH);
		return read_file(reading, path, depth + 1, error);
	}
	if (*line == '[')
		return open_section(reading, line, origin, error);
	if (!reading->section && matches("(.*[\\s/])?fio\\s+-.*|--?\\w+=.*", line))
		return fail_input(error,
				  "%s: this is a command line, and no job file; give its text to "
				  "--fio, in quotes",
				  origin);
	if (!reading->section)
		return fail_input(error,
				  "%s: '%.60s' stands before any [section]; put [global] or a "
				  "job's name above it",
				  origin, line);
	set_option(reading->section, g_strstrip(sides[0]), sides[1] ? g_strstrip(sides[1]) : NULL,
		   origin);
	return true;
}

/* Of where its files were, only this much is kept. */
static void mark_place(Ini *section, const char *key, const char *line, const char *origin)
{
	g_autofree char *value = first_match("=\\s*([^\\s;#]*)", line);
	g_autofree char *name = hash_of_text(value ?: "");

	if (streq(key, "filename"))
		ini_set(section, JOB_FILE_SECTION, NAME_OF_FILE, name, origin);
	else if (matches("directory|filename_format", key))
		ini_set(section, JOB_FILE_SECTION, "directory", NULL, origin);
}

/* Without a @path, each line is said to be from @flag. */
static bool read_lines(struct reading *reading, const char *text, const char *path,
		       const char *flag, int depth, GError **error)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	for (int i = 0; lines[i]; i++) {
		g_autofree char *origin = path ? g_strdup_printf("%s:%d", path, i + 1) :
						 g_strdup(flag);
		g_autofree char *key = first_match("^\\s*(\\w+)\\s*(?:[=;#]|$)", lines[i]);
		g_autofree char *line = NULL;

		if (++reading->lines > MAX_LINES)
			return fail_input(error, "%s: more than the limit of %d lines", origin,
					  MAX_LINES);
		if (key && why_left_out(key)) {
			if (reading->section)
				mark_place(reading->section, key, lines[i], origin);
			if (path || !matches("filename|directory", key))
				strings_add(reading->notes, "%s: %s is left out, since %s", origin,
					    key, why_left_out(key));
			continue;
		}
		lines[i][strcspn(lines[i], ";#")] = '\0';
		line = expand_environment(lines[i]);
		if (*g_strstrip(line) && !read_line(reading, line, origin, depth, error))
			return false;
	}
	return true;
}

static bool read_file(struct reading *reading, const char *path, int depth, GError **error)
{
	g_autofree char *text = read_text_input(path, MAX_JOB_FILE_BYTES, error);

	return text && read_lines(reading, text, path, NULL, depth, error);
}

/* Whether fio would make files for the job, and not take one that is there. */
static void choose_files(Ini *job)
{
	bool names_file = ini_find(job, JOB_FILE_SECTION, NAME_OF_FILE);
	const struct ini_entry *sign = ini_find(job, JOB_FILE_SECTION, "directory");

	INI_FOR_EACH(option, job, "fio")
		if (matches(FIO_OPTIONS_OF_OWN_FILES, option->key) ||
		    (!names_file && streq(option->key, "size")))
			sign = sign ?: option;
	if (sign && !ini_find(job, "fio", FIO_FILES_KEY))
		ini_set(job, "fio", FIO_FILES_KEY, names_file ? "shared" : "each", sign->origin);
}

static void mark_origins(Ini *job)
{
	g_autoptr(Ini) marks = ini_new();

	INI_FOR_EACH(option, job, "fio")
		ini_set(marks, JOB_FILE_SECTION, option->key, NULL, option->origin);
	ini_overlay(job, marks, NULL);
}

static void note_timing(Strings *notes, const Inis *jobs, const char *path)
{
	FOR_EACH(Ini, job, jobs) {
		if (ini_find(job, "fio", "time_based"))
			continue;
		strings_add(notes,
			    "%s: each job is made time_based, so it runs for its runtime, and not "
			    "until it has done its size",
			    path);
		return;
	}
}

JobGroups *fio_read_jobs(const char *text, const char *path, bool is_file, GError **error)
{
	g_autofree char *defaults_origin = g_strconcat(path, " (fio's default)", NULL);
	g_autoptr(Ini) global = ini_new();
	g_autoptr(Strings) names = strings_new();
	g_autoptr(Inis) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(Strings) notes = strings_new();
	struct reading reading = { .global = global, .names = names, .jobs = jobs, .notes = notes };
	JobGroups *groups;

	/* Where the file is silent, fio's defaults hold rather than ours. */
	fio_set_option(global, "ioengine", "psync", defaults_origin);
	fio_set_option(global, "rw", "read", defaults_origin);
	fio_set_option(global, "direct", "0", defaults_origin);
	if (!read_lines(&reading, text, is_file ? path : NULL, path, 0, error))
		return NULL;
	if (!jobs->len) {
		fail_input(error, "%s: there is no job in it; add a section other than [global]",
			   path);
		return NULL;
	}
	note_timing(notes, jobs, path);
	FOR_EACH(Ini, job, jobs) {
		choose_files(job);
		mark_origins(job);
	}
	groups = fio_group_jobs(names, jobs, error);
	if (!groups)
		return NULL;
	FOR_EACH(struct job_group, group, groups)
		strings_add_all(group->notes, strings_vector(notes));
	return groups;
}
