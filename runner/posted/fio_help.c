// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/posted/fio_help.h"

#include "lib/process.h"

static void add_names(Strings *names, const char *flag, const char *pattern)
{
	g_auto(Process) fio = { .argv = ARGV("fio", flag), .dir = "/proc" };
	g_auto(GStrv) lines = process_run(&fio, NULL) ? split_lines(fio.output->str) : NULL;

	for (char **line = lines; line && *line; line++) {
		g_autofree char *name = first_match(pattern, *line);

		if (name)
			strings_add_once(names, name);
	}
}

Strings *fio_help_engines(void)
{
	Strings *names = strings_new();

	add_names(names, "--enghelp", "\\A\\t(\\S+)");
	return names;
}

Strings *fio_help_options(const char *engine)
{
	const char *pattern = "\\A\\s*([a-z][\\w-]*)\\s*: ";
	g_autofree char *of_engine = g_strconcat("--enghelp=", engine, NULL);
	Strings *names = strings_new();

	add_names(names, "--cmdhelp", pattern);
	/* fio would try to load any other name as a library. */
	if (matches("libaio|io_uring(_cmd)?|pvsync2", engine))
		add_names(names, of_engine, pattern);
	return names;
}
