// SPDX-License-Identifier: GPL-2.0-or-later
/* The flags of t/io_uring, as the keys of fio that mean the same. */
#include "runner/posted/line.h"

#include "lib/process.h"

#include <string.h>

/* With its defaults. */
static const struct flag {
	char letter;
	const char *key, *usual;
} flags[] = {
	{ 'd', "iodepth", "128" },
	{ 's', "iodepth_batch_submit", "32" },
	{ 'c', "iodepth_batch_complete_min", "32" },
	{ 'b', "bs", "4096" },
	{ 'p', "hipri", "1" },
	{ 'B', "fixedbufs", "1" },
	{ 'F', "registerfiles", "1" },
	{ 'O', "direct", "1" },
	{ 'n', "numjobs", "1" },
	{ 'r', "runtime" },
};

/* Each of these makes it do other I/O. */
#define OTHER_MODES "aNSu"

static bool take_flag(Ini *options, char letter, const char *value, Strings *notes, GError **error)
{
	if (!matches("\\d{1,9}", value))
		return fail_input(error, PASTED_FLAG ": t/io_uring's -%c takes a number", letter);
	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
		if (flags[i].letter != letter)
			continue;
		ini_set(options, "fio", flags[i].key, value, PASTED_FLAG);
		return true;
	}
	if (letter == 'R')
		ini_set(options, "fio", "rw", streq(value, "0") ? "read" : "randread", PASTED_FLAG);
	else if (strchr(OTHER_MODES, letter) && !streq(value, "0"))
		return fail_input(error,
				  PASTED_FLAG
				  ": t/io_uring's -%c%s cannot be measured; write that job for fio",
				  letter, value);
	else if (!strchr(OTHER_MODES, letter))
		strings_add(notes, PASTED_FLAG ": t/io_uring's -%c%s is left out", letter, value);
	return true;
}

/* It lowers a batch to the depth by itself. */
static void fit_batches(Ini *options)
{
	const char *depth = ini_value(options, "fio", "iodepth");

	for (const char *const *key = ARGV("iodepth_batch_submit", "iodepth_batch_complete_min");
	     *key; key++)
		if (g_ascii_strtoll(ini_value(options, "fio", *key), NULL, 10) >
		    g_ascii_strtoll(depth, NULL, 10))
			ini_set(options, "fio", *key, depth, PASTED_FLAG);
}

bool io_uring_line_read(struct posted_line *line, const char *const *words, Ini *global,
			Strings *notes, GError **error)
{
	Ini *options = posted_line_add_job(line, "t-io_uring", global)->options;
	g_autoptr(GString) paths = g_string_new(NULL);

	ini_set(options, "fio", "ioengine", "io_uring", PASTED_FLAG);
	ini_set(options, "fio", "rw", "randread", PASTED_FLAG);
	ini_set(options, "fio", "time_based", NULL, PASTED_FLAG);
	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
		if (flags[i].usual)
			ini_set(options, "fio", flags[i].key, flags[i].usual, PASTED_FLAG);
	for (; *words; words++) {
		const char *word = *words;

		if (!matches("-[a-zA-Z].*", word))
			list_append(paths, ":", word);
		else if (!take_flag(options, word[1], word[2] || !words[1] ? word + 2 : *++words,
				    notes, error))
			return false;
	}
	fit_batches(options);
	ini_set(options, "fio", "filename",
		paths->len ? g_strdelimit(paths->str, "\n\r;#", '_') : "/dev/nullb0", PASTED_FLAG);
	return true;
}
