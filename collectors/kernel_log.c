// SPDX-License-Identifier: GPL-2.0-or-later
/* What the kernel said while fio ran. */
#include "collectors/kernel_log.h"

#include "collectors/collector.h"

#define TROUBLE_WORDS \
	"WARNING:|BUG:|Oops|soft lockup|blocked for more than|timeout|timed out|resetting " \
	"controller|error recovery|I/O error"

char *kernel_log_trouble(const char *log)
{
	/* A record starts with its priority: 0 to 3 are errors and worse. */
	return first_match("^(?:[0-3],[^;\\n]*;|[4-7],[^;\\n]*;(?=.*(?:" TROUBLE_WORDS ")))(.*)$",
			   log);
}

static void derive(const struct derivation *from)
{
	const char *log = evidence_text(from->measurement, "kernel", "log");
	g_auto(GStrv) lines = split_lines(log);
	int records = 0;

	for (char **line = lines; *line; line++)
		records += g_ascii_isdigit(**line);
	measurement_add(from->measurement, "kernel_log_lines", records,
			log ? NULL : "the kernel log cannot be read");
}

const struct collector kernel_log_collector = { "kernel_log", NULL, derive, .always = true };
