// SPDX-License-Identifier: GPL-2.0-or-later
/* fio's options: their spellings, those that are refused, and those that a plan understands. */
#include "runner/workload/fio.h"

#include "lib/process.h"
#include "lib/settings.h"
#include "lib/units.h"

static const struct alias {
	const char *name, *section, *key, *value_prefix;
} aliases[] = {
	{ "qd", "fio", "iodepth" },
	{ "batch", "fio", "iodepth_batch_submit" },
	{ "batch", "fio", "iodepth_batch_complete_min" },
	{ "jobs", "fio", "numjobs" },
	{ "engine", "fio", "ioengine" },
	{ "pattern", "fio", "rw" },
	{ "readwrite", "fio", "rw" },
	{ "blocksize", "fio", "bs" },
	{ "blocksize_range", "fio", "bsrange" },
	{ "timeout", "fio", "runtime" },
	{ "nr_files", "fio", "nrfiles" },
	{ "iodepth_batch", "fio", "iodepth_batch_submit" },
	{ "iodepth_batch_complete", "fio", "iodepth_batch_complete_min" },
	{ "cpus_allowed", "placement", "fio", "cpu:" },
	{ "numa_cpu_nodes", "placement", "fio", "node:" },
	{ "numa_mem_policy", "placement", "mem" },
};

static const struct refusal {
	const char *pattern, *reason;
} refusals[] = {
	{ "filename|filename_format|directory|opendir|name|allow_file_create|allow_mounted_"
	  "write|unlink.*",
	  "patchbench chooses what fio opens; say it in [device]" },
	{ "read_iolog|replay_redirect", "a log names files of its own, so it cannot be replayed" },
	{ "exec_prerun|exec_postrun|profile|include", "it runs programs of its own; use [hooks]" },
	{ "create_only", "the job would do no I/O; remove it" },
	{ "ioscheduler", "say it with scheduler in [queue]" },
	{ "write_.*log", "it writes files beside the device; remove it" },
	{ "cgroup.*|merge_blktrace_.*|verify_dump|verify_state_.*",
	  "it writes files beside the device; remove it" },
	{ "cpumask", "say it with cpus_allowed or in [placement]" },
	{ "unified_rw_reporting|stats|stonewall|wait_for|wait_for_previous|kb_base",
	  "patchbench could not read the result; remove it" },
};

#define PASSTHROUGH_ENGINE "io_uring_cmd"
/* Any other name fio would try to load as a library, or it would not touch the device. */
#define QUEUEING_ENGINES "io_uring libaio posixaio " PASSTHROUGH_ENGINE
#define SYNCHRONOUS_ENGINES "sync psync vsync pvsync pvsync2 mmap splice " FIO_FILE_ENGINES

/* The options that patchbench has to understand too. */
struct known {
	const char *ioengine;
	gint64 runtime, ramp_time, startdelay;
	int iodepth, iodepth_batch_submit, iodepth_batch_complete_min, numjobs;
	bool hipri, direct, buffered, time_based, gtod_reduce, disable_lat;
};

static const struct setting settings[] = {
	SETTING(known, ioengine, SETTING_TEXT, .choices = QUEUEING_ENGINES " " SYNCHRONOUS_ENGINES),
	SETTING(known, runtime, SETTING_DURATION, NULL, 20 * G_TIME_SPAN_MILLISECOND,
		7 * G_TIME_SPAN_DAY),
	SETTING(known, ramp_time, SETTING_DURATION, NULL, 0, G_TIME_SPAN_DAY),
	SETTING(known, startdelay, SETTING_DURATION, NULL, 0, G_TIME_SPAN_DAY),
	SETTING(known, iodepth, SETTING_INT, "1", 1, 32768),
	SETTING(known, iodepth_batch_submit, SETTING_INT, NULL, 0, 32768),
	SETTING(known, iodepth_batch_complete_min, SETTING_INT, NULL, 0, 32768),
	SETTING(known, numjobs, SETTING_INT, NULL, 1, 1024),
	SETTING(known, hipri, SETTING_BOOL),
	SETTING(known, direct, SETTING_BOOL),
	SETTING(known, buffered, SETTING_BOOL),
	SETTING(known, time_based, SETTING_BOOL),
	SETTING(known, gtod_reduce, SETTING_BOOL),
	SETTING(known, disable_lat, SETTING_BOOL),
	{ 0 },
};

/* The engine is first: on a command line its own options have to follow it. */
static const char *const defaults[][2] = {
	{ "ioengine", "io_uring" }, { "direct", "1" },	    { "rw", "randread" }, { "bs", "4k" },
	{ "runtime", "1s" },	    { "time_based", NULL },
};

static const char *const precondition_defaults[][2] = {
	{ "ioengine", "libaio" }, { "direct", "1" },   { "rw", "write" },
	{ "bs", "128k" },	  { "iodepth", "32" },
};

/* fio reads "1.5s" as 1 s, and knows fewer units; whole milliseconds are safe. */
char *fio_duration(gint64 microseconds)
{
	if (microseconds % G_TIME_SPAN_SECOND)
		return g_strdup_printf("%" G_GINT64_FORMAT "ms",
				       microseconds / G_TIME_SPAN_MILLISECOND);
	return g_strdup_printf("%" G_GINT64_FORMAT "s", microseconds / G_TIME_SPAN_SECOND);
}

void fio_set_option(Ini *ini, const char *key, const char *raw, const char *origin)
{
	bool aliased = false;

	for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++) {
		g_autofree char *value = NULL;

		if (!streq(aliases[i].name, key))
			continue;
		value = g_strconcat(aliases[i].value_prefix ?: "", raw ?: "1", NULL);
		ini_set(ini, aliases[i].section, aliases[i].key, value, origin);
		aliased = true;
	}
	if (!aliased)
		ini_set(ini, "fio", key, raw, origin);
}

/* The first of each pair would lose to the second, or share a setting with it. */
static const char *const rivals[][2] = {
	{ "rwmixread", "rwmixwrite" }, { "rwmixwrite", "rwmixread" }, { "direct", "buffered" },
	{ "buffered", "direct" },      { "bs", "bssplit" },	      { "bs", "bsrange" },
	{ "bsrange", "bssplit" },
};

void fio_remove_rivals(Ini *ini, const char *key)
{
	for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
		if (streq(rivals[i][0], key))
			ini_remove(ini, "fio", rivals[i][1]);
}

static bool check_allowed(const struct ini_entry *option, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
		g_autofree char *whole = g_strdup_printf("^(%s)$", refusals[i].pattern);

		if (g_regex_match_simple(whole, option->key, 0, 0))
			return fail_input(error, "%s: fio's '%s' cannot be set: %s", option->origin,
					  option->key, refusals[i].reason);
	}
	if (!g_regex_match_simple("^[a-z][a-z0-9_-]*$", option->key, 0, 0))
		return fail_input(error, "%s: '%s' is no fio option; \"fio --cmdhelp\" lists them",
				  option->origin, option->key);
	if (!*option->value)
		return fail_input(error, "%s: %s has no value; give it one, or remove the line",
				  option->origin, option->key);
	/* fio would create and write the file that it maps. */
	if (matches("(io)?mem", option->key) && strchr(option->value, ':'))
		return fail_input(error,
				  "%s: %s: fio's buffers cannot be in a file; choose a kind of "
				  "memory that names none, such as malloc",
				  option->origin, option->key);
	/* fio takes "4q" for 4. */
	if (g_regex_match_simple("^(?!0x)\\d++(?!([kmgtp]i?)?b?$|[um]?s(ec)?$|[hdz]$)[a-z]+$",
				 option->value, G_REGEX_CASELESS, 0))
		return fail_input(
			error,
			"%s: %s = %s: unknown unit; expected a duration, such as 200ms or 30s",
			option->origin, option->key, option->value);
	/* fio hands such values to a shell. */
	if (strchr(option->value, '$'))
		return fail_input(error,
				  "%s: %s: of fio's $variables, only $ncpus, $mb_memory and "
				  "$pagesize are known; write the value itself",
				  option->origin, option->key);
	return true;
}

static bool read_known(struct job *job, struct known *known, GError **error)
{
	const char *pattern = ini_value(job->options, "fio", "rw");

	if (!settings_read_known(job->options, "fio", settings, known, error))
		return false;
	job->runtime = known->runtime;
	job->ramp = known->ramp_time;
	job->delay = known->startdelay;
	job->depth = known->iodepth;
	job->clones = MAX(known->numjobs, 1);
	job->hipri = known->hipri;
	job->takes_no_latency = known->gtod_reduce || known->disable_lat;
	job->passes_through = streq(known->ioengine, PASSTHROUGH_ENGINE);
	job->direct = ini_find(job->options, "fio", "buffered") ? !known->buffered : known->direct;
	job->writes = !g_regex_match_simple("^(rand)?read(:|$)", pattern, 0, 0);
	return true;
}

/* fio checks these itself. What follows a slash is a percentage. */
static void note_mixed_sizes(struct job *job, const char *key)
{
	g_auto(GStrv) sizes = split_on(ini_value(job->options, "fio", key), ",:-");

	for (char **size = sizes; *size; size++) {
		gint64 bytes;

		job->mixes_blocks = true;
		(*size)[strcspn(*size, "/")] = '\0';
		if (parse_size(*size, &bytes))
			job->largest_block = MAX(job->largest_block, bytes);
	}
}

static bool read_block_sizes(struct job *job, GError **error)
{
	const char *listed = ini_value(job->options, "fio", "bs") ?: "4k";
	g_auto(GStrv) sizes = split_on(listed, ",:");

	/* To fio, a KiB is 1000 bytes. */
	job->mixes_blocks = strpbrk(listed, ",:iI");
	note_mixed_sizes(job, "bssplit");
	note_mixed_sizes(job, "bsrange");
	for (char **size = sizes; *size; size++) {
		gint64 bytes;

		if (!parse_size(*size, &bytes) || !bytes || (job->direct && bytes % 512))
			return fail_job_key(
				job, "bs", error,
				"bs = %s: expected a size such as 4k, a multiple of 512 "
				"for direct I/O",
				*size);
		job->largest_block = MAX(job->largest_block, bytes);
	}
	return true;
}

static bool queues_io(const char *engine)
{
	g_auto(GStrv) queueing = split_words(QUEUEING_ENGINES);

	return g_strv_contains((const char *const *)queueing, engine);
}

static bool check_engine(const struct job *job, GError **error)
{
	const struct ini_entry *engine = ini_find(job->options, "fio", "ioengine");
	g_auto(GStrv) engines = split_words(QUEUEING_ENGINES " " SYNCHRONOUS_ENGINES);
	g_autofree char *advice = NULL;

	if (g_strv_contains((const char *const *)engines, engine->value))
		return true;
	advice = suggest_name(engine->value, (const char *const *)engines);
	return fio_check_no_variable(engine->value, engine->origin, error) &&
	       fail_input(error,
			  "%s: ioengine = %s: unknown value, or an engine that does not read "
			  "and write the kernel's block device; %s",
			  engine->origin, engine->value, advice);
}

/* fio runs such a job file at a depth of 1, and so do we. Only the label would be wrong. */
static void drop_idle_depth(struct job *job, const Ini *ini, const char *engine)
{
	if (queues_io(engine) || !fio_is_from_job_file(ini, "iodepth") ||
	    streq(ini_value(ini, "fio", "iodepth"), "1"))
		return;
	strings_add(job->notes,
		    "%s: iodepth is left out, since the %s engine has one I/O in flight",
		    setting_origin(ini, "fio", "iodepth"), engine);
	for (const char *const *key =
		     ARGV("iodepth", "iodepth_batch_submit", "iodepth_batch_complete_min");
	     *key; key++)
		if (fio_is_from_job_file(ini, *key))
			ini_remove(job->options, "fio", *key);
}

static void warn_of_surprises(struct job *job, const struct known *known)
{
	const char *verify = ini_value(job->options, "fio", "verify");
	bool only_writes = matches("(rand)?write(:.*)?", ini_value(job->options, "fio", "rw"));

	if (!job->direct && job->depth > 1 && streq(known->ioengine, "libaio"))
		strings_add(job->warnings,
			    "buffered libaio blocks as it submits, so one I/O is in flight "
			    "whatever iodepth says; direct = 1 or io_uring would queue");
	if (verify && !streq(verify, "0") && only_writes &&
	    !ini_find(job->options, "fio", "verify_backlog"))
		strings_add(job->warnings,
			    "a measurement is time_based, so verify's read-back never "
			    "starts; verify_backlog would read as it goes");
}

/* fio quietly lowers each of these, and the table would carry the number that was asked. */
static bool check_depth(const struct job *job, const struct known *known, GError **error)
{
	const char *too_large = NULL;

	if (job->depth > 1 && !queues_io(known->ioengine))
		return fail_job_key(
			job, "iodepth", error,
			"the %s engine has one I/O in flight, never %d; use io_uring or libaio",
			known->ioengine, job->depth);
	if (known->iodepth_batch_submit > job->depth)
		too_large = "iodepth_batch_submit";
	else if (known->iodepth_batch_complete_min > job->depth)
		too_large = "iodepth_batch_complete_min";
	if (too_large)
		return fail_job_key(
			job, too_large, error,
			"a batch cannot be larger than the depth of %d; lower it, or raise qd",
			job->depth);
	return true;
}

static bool check_polling(const struct job *job, const struct known *known, GError **error)
{
	if (!job->hipri)
		return true;
	if (!streq(known->ioengine, "io_uring") && !job->passes_through)
		return fail_job_key(job, "hipri", error,
				    "hipri with %s does not poll; only io_uring does",
				    known->ioengine);
	if (!job->direct)
		return fail_job_key(job, "hipri", error,
				    "hipri polls only with direct = 1; set that");
	if (ini_find(job->options, "fio", "bssplit") || ini_find(job->options, "fio", "bsrange") ||
	    strstr(ini_value(job->options, "fio", "rw"), "trim"))
		return fail_job_key(job, "hipri", error,
				    "hipri cannot be shown to poll with bssplit, bsrange or trims; "
				    "use one bs, and reads or writes");
	return true;
}

static bool check_passthrough(struct job *job, const struct device_spec *device, GError **error)
{
	const char *obstacle = NULL;

	if (!job->passes_through)
		return true;
	/* What is checked and held of such a drive is its block device. */
	if (device->is_given)
		obstacle = "is not offered on a drive of yours";
	else if (!device->kind->takes_passthrough || device->layers->len)
		obstacle = "takes a type of NVMe, with no stack on it";
	else if (!job->direct)
		obstacle = "has no buffered I/O";
	if (obstacle)
		return fail_job_key(job, "ioengine", error, PASSTHROUGH_ENGINE " %s; use io_uring",
				    obstacle);
	/* A character device refuses O_DIRECT. */
	ini_remove(job->options, "fio", "direct");
	return true;
}

/* fio's helper threads have CPU options of their own. */
static bool check_helper_cpus(const struct job *job, const struct landmarks *landmarks,
			      GError **error)
{
	for (const char *const *key = ARGV("sqthread_poll_cpu", "gtod_cpu", "verify_async_cpus");
	     *key; key++) {
		const struct ini_entry *option = ini_find(job->options, "fio", *key);
		g_autofree char *words = NULL;
		g_autoptr(Cpuset) cpus = NULL;

		if (!option)
			continue;
		words = g_strconcat("cpu:", option->value, NULL);
		cpus = location_cpus(landmarks, words, error);
		if (!cpus)
			return fail_within(error, "%s: %s: ", option->origin, *key);
	}
	return true;
}

/* A counted job waits at both ends of its window, and its clock has to stand still meanwhile. */
static bool check_can_hold(const struct job *job, const struct machine_spec *machine,
			   GError **error)
{
	static const char *const usual[][2] = { { "clocksource", "clock_gettime" },
						{ "io_submit_mode", "inline" },
						{ "gtod_cpu", NULL } };

	for (size_t i = 0; machine->counts_instructions && i < G_N_ELEMENTS(usual); i++) {
		const char *value = ini_value(job->options, "fio", usual[i][0]);

		if (value && !streq(value, usual[i][1]))
			return fail_job_key(job, usual[i][0], error,
					    "%s = %s cannot be measured on the counted clock; "
					    "remove it, or use --machine qemu",
					    usual[i][0], value);
	}
	return true;
}

static void restate_duration(Ini *options, const char *key, gint64 microseconds)
{
	const struct ini_entry *entry = ini_find(options, "fio", key);
	g_autofree char *text = fio_duration(microseconds);

	if (entry)
		ini_set(options, "fio", key, text, entry->origin);
}

bool fio_read_job(struct job *job, const Ini *ini, const struct device_spec *device,
		  const struct machine_spec *machine, GError **error)
{
	struct landmarks landmarks = placement_landmarks(device, machine);
	struct known known = { 0 };

	job->options = ini_new();
	for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
		ini_set(job->options, "fio", defaults[i][0], defaults[i][1], "[fio]");
	/* fio has the same default, and it would only mislead beside these. */
	if (ini_find(ini, "fio", "bssplit") || ini_find(ini, "fio", "bsrange"))
		ini_remove(job->options, "fio", "bs");
	if (ini_find(ini, "fio", "buffered"))
		ini_remove(job->options, "fio", "direct");
	/* Otherwise fio writes where a zone takes nothing, and does not read a zone that is empty.
	 */
	if (device->top.offer == OFFER_ZONED_DISK) {
		ini_set(job->options, "fio", "zonemode", "zbd", "[device]");
		ini_set(job->options, "fio", "read_beyond_wp", "1", "[device]");
	}
	ini_overlay(job->options, ini, "fio");
	/* Another engine has options of its own, and those are not to blame. */
	if (!check_engine(job, error) || !fio_settle_values(job, machine, error))
		return false;
	drop_idle_depth(job, ini, ini_value(job->options, "fio", "ioengine"));
	INI_FOR_EACH(option, job->options, "fio")
		if (!check_allowed(option, error))
			return false;
	if (!read_known(job, &known, error) || !read_block_sizes(job, error) ||
	    !check_depth(job, &known, error) || !check_polling(job, &known, error) ||
	    !check_passthrough(job, device, error) || !check_helper_cpus(job, &landmarks, error) ||
	    !check_can_hold(job, machine, error) ||
	    !fio_settle_files(job, ini, device, machine, error) ||
	    !fio_check_fit(job, known.numjobs, device, error))
		return false;
	if (!known.time_based)
		return fail_job_key(
			job, "time_based", error,
			"a measurement always runs for its runtime; remove time_based = 0");
	warn_of_surprises(job, &known);
	restate_duration(job->options, "runtime", job->runtime);
	restate_duration(job->options, "ramp_time", job->ramp);
	restate_duration(job->options, "startdelay", job->delay);
	/* Engines that cannot poll refuse even hipri=0. */
	if (!job->hipri)
		ini_remove(job->options, "fio", "hipri");
	return true;
}

/* With no keys, the drive is written once from end to end. */
bool fio_read_precondition(struct job *job, const Ini *keys, GError **error)
{
	g_autoptr(Jobs) jobs = g_ptr_array_new();
	struct known known = { 0 };

	job->options = ini_new();
	for (size_t i = 0; i < G_N_ELEMENTS(precondition_defaults); i++)
		ini_set(job->options, "fio", precondition_defaults[i][0],
			precondition_defaults[i][1], "[precondition]");
	FOR_EACH(struct ini_entry, entry, keys)
		fio_set_option(job->options, entry->key, entry->raw, entry->origin);
	FOR_EACH(struct ini_entry, option, job->options) {
		if (!streq(option->section, "fio"))
			return fail_input(
				error, "%s: only the measured job has a placement; remove this key",
				option->origin);
		if (!check_allowed(option, error))
			return false;
	}
	job->writes = true;
	g_ptr_array_add(jobs, job);
	return settings_read_known(job->options, "fio", settings, &known, error) &&
	       fio_check_options(jobs, error);
}
