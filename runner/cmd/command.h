/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/session/session.h"

#include <stdio.h>

/* Scripts depend on these. 4 beats 1, and 1 beats 3. */
enum exit_status {
	STATUS_DONE = 0,
	STATUS_REGRESSION = 1,
	STATUS_BAD_INPUT = 2,
	STATUS_INCONCLUSIVE = 3,
	STATUS_BROKEN = 4,
};

static inline enum exit_status status_of(bool succeeded)
{
	return succeeded ? STATUS_DONE : STATUS_BROKEN;
}

struct command {
	const char *name;
	const char *arguments; /* for the usage line */
	const char *summary;
	const char *example;
	const GOptionEntry *options;
	int least_arguments, most_arguments;
	bool takes_program; /* the words after "--" go to program_option */
	/* With *@error set, the status comes from that, and it is printed once. */
	enum exit_status (*run)(const char *const *arguments, GError **error);
};

extern const struct command run_command, report_command, gate_command, list_command, show_command,
	export_command, import_command, topo_command, doctor_command, fetch_command, bisect_command,
	explain_command, compare_command, history_command, merge_command, label_command,
	delete_command, derive_command, clean_command, build_command, shell_command, pack_command,
	coverage_command, scan_command;

int command_dispatch(const struct command *const *commands, int argc, char **argv);

/* Text is taken as bytes, whatever the locale. */
#define OPTION_TEXT(name, target, value, help) \
	{ \
		name, 0, 0, G_OPTION_ARG_FILENAME, target, help, value \
	}
#define OPTION_TEXTS(name, target, value, help) \
	{ \
		name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, target, help, value \
	}
#define OPTION_FLAG(name, target, help) \
	{ \
		name, 0, 0, G_OPTION_ARG_NONE, target, help, NULL \
	}

/* NULL if there is none. */
extern const char *const *program_option;

extern char *database_option;
#define OPTION_DATABASE \
	OPTION_TEXT("db", &database_option, "FILE", \
		    "the results database (else $PATCHBENCH_DB, else results.db)")

extern char *label_option;
#define OPTION_LABEL OPTION_TEXT("label", &label_option, "LABEL", "a name for the run")
const char *database_path(void);
/* The run that @name stands for, with its database in *@db. That has to be closed even on failure.
 */
struct run *open_run(const char *name, struct db **db, GError **error);
struct session_options options_for_session(void);
/* A flag's value as a number from 1 up. *@count stays 0 if @text is NULL. */
bool parse_count(const char *flag, const char *text, int *count, GError **error);

/* Progress on standard error: a bar with the figures so far on a terminal, and a few plain lines in
 * a log. */
struct progress *console_progress(void);
/* As printf() and fprintf() to standard error, for text that has names from users' files in it. */
void print_text(const char *format, ...) G_GNUC_PRINTF(1, 2);
void print_remark(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* For what a program may read: it stays exact, unless it goes to a terminal. */
void print_data(const char *text);
void console_progress_end(void);
