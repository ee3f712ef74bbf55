// SPDX-License-Identifier: GPL-2.0-or-later
/* fio reads its options with getopt_long_only(): after one dash or two, and cut short. */
#include "runner/posted/fio_help.h"
#include "runner/posted/line.h"
#include "lib/process.h"

#include <string.h>

/* They are the program's and no job's, and only say how it prints or how much it may take. */
#define OPTIONS_OF_PROGRAM \
	"output output-format minimal append-terse terse-version eta eta-interval eta-newline " \
	"status-interval bandwidth-log debug readonly max-jobs alloc-size warnings-fatal aux-path"
/* fio's help lacks these second names. */
#define SECOND_NAMES \
	"readwrite blocksize blocksize_range blockalign iodepth_batch iodepth_batch_complete " \
	"timeout nr_files mem iomem mem_align io_limit fileoffset wait_for_previous"
/* A script's variable in one of these is no loss: we choose the length, and may the CPUs. */
#define CAN_GO_WITHOUT "runtime|ramp_time|loops|cpus_allowed|cpumask|numa_\\w+|size|filesize"
#define ONLY_HINTS "name|description|filename|filename_format|directory|write_\\w+_log"

static char *engine_among(const char *const *words)
{
	g_autofree char *line = g_strjoinv(" ", (char **)words);

	return first_match("-ioe\\w*[= ](\\w+)", line);
}

/* One that fio does not know stays as it is, and is refused with the rest of the job. */
static char *whole_name(const char *name, const Strings *known, GError **error)
{
	g_autoptr(Strings) candidates = strings_new();
	g_autofree char *list = NULL;

	FOR_EACH(char, option, known)
		if (g_str_has_prefix(option, name))
			strings_add_once(candidates, option);
	if (!candidates->len || strings_have(candidates, name))
		return g_strdup(name);
	if (candidates->len == 1)
		return g_strdup(candidates->pdata[0]);
	list = strings_join(candidates, ", ");
	fail_input(error, PASTED_FLAG ": --%s could be any of %.200s; write it out", name, list);
	return NULL;
}

static bool set_option(Ini *options, const char *key, const char *given, Strings *notes,
		       GError **error)
{
	g_autofree char *value = given ? expand_environment(given) : NULL;
	bool has_variable = matches("(?s).*(\\$[{(]|`).*", value);

	if (matches(ONLY_HINTS, key) && value)
		g_strdelimit(value, "\n\r;#", '_');
	else if (has_variable && matches(CAN_GO_WITHOUT, key))
		strings_add(notes,
			    PASTED_FLAG ": %s=%s is left out, since only a shell could fill it in",
			    key, value);
	else if (has_variable)
		return fail_input(error,
				  PASTED_FLAG ": %s=%s: no shell reads this; write the value, or "
					      "export the variable",
				  key, value);
	else if (value && strpbrk(value, "\n\r;#"))
		return fail_input(error,
				  PASTED_FLAG ": the value of %s has a ';', a '#' or several lines",
				  key);
	if (!has_variable || matches(ONLY_HINTS, key))
		ini_set(options, "fio", key, value, PASTED_FLAG);
	return true;
}

static bool is_job_file(const char *word)
{
	return matches(".*\\.(fio|job|ini|cfg|conf)", word);
}

static bool refuse_word(const char *word, GError **error)
{
	return fail_input(error, PASTED_FLAG ": '%.60s' is no option; %s", word,
			  *word == '$' ? "write what the variable stands for" :
					 "for a job file, use --set fio.job=FILE");
}

bool fio_line_read(struct posted_line *line, const char *const *words, Ini *global, Strings *notes,
		   GError **error)
{
	g_autofree char *engine = engine_among(words);
	g_autoptr(Strings) known = fio_help_options(engine);
	g_auto(GStrv) of_program = split_words(OPTIONS_OF_PROGRAM);
	g_auto(GStrv) second_names = split_words(SECOND_NAMES);
	Ini *options = global;
	bool only_reads = false;

	if (known->len) {
		strings_add_all(known, (const char *const *)of_program);
		strings_add_all(known, (const char *const *)second_names);
	}
	for (; *words; words++) {
		g_autofree char *written = first_match("\\A--?([a-z][\\w-]*)(?:=|\\z)", *words);
		g_autofree char *key = written ? whole_name(written, known, error) : NULL;
		const char *value = strchr(*words, '=');

		if (!key)
			return written ? false : refuse_word(*words, error);
		if (value)
			value++;
		else if (words[1] && *words[1] != '-' && !is_job_file(words[1]))
			value = *++words;
		only_reads |= streq(key, "readonly");
		if (streq(key, "name") && streq(value, "global"))
			options = global;
		else if (streq(key, "name"))
			options = posted_line_add_job(line, value ?: "job", global)->options;
		else if (!g_strv_contains((const char *const *)of_program, key) &&
			 !set_option(options, key, value, notes, error))
			return false;
	}
	if (!line->jobs->len)
		posted_line_add_job(line, "job", global);
	for (const char *const *key = ARGV("rw", "readwrite"); only_reads && *key; key++)
		if (posted_line_has(line, *key, "(?!(rand)?read(:|$)).*"))
			return fail_input(
				error, PASTED_FLAG
				": it says --readonly, and a job writes; remove one of the two");
	return true;
}
