/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "db/db.h"
#include "lib/process.h"
#include "lib/progress.h"

/* Scripts depend on these. 4 beats 1, and 1 beats 3. */
enum exit_status {
	STATUS_DONE = 0,
	STATUS_REGRESSION = 1,
	STATUS_BAD_INPUT = 2,
	STATUS_INCONCLUSIVE = 3,
	STATUS_BROKEN = 4,
};

struct command {
	const char *name;
	const char *arguments; /* for the usage line */
	const char *summary;
	const char *example;
	const GOptionEntry *options;
	int least_arguments, most_arguments;
	/* With *@error set, the status comes from that, and it is printed once. */
	enum exit_status (*run)(const char *const *arguments, GError **error);
};

extern const struct command run_command, report_command, gate_command, list_command, show_command,
	export_command, import_command, topo_command, doctor_command, fetch_command, bisect_command,
	explain_command, compare_command, history_command, merge_command, label_command,
	delete_command, derive_command, clean_command;

int command_dispatch(const struct command *const *commands, int argc, char **argv);
/* This call as it was typed, program name included. */
const char *command_line(void);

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

extern char *database_option;
#define OPTION_DATABASE \
	OPTION_TEXT("db", &database_option, "FILE", \
		    "the results database (else $PATCHBENCH_DB, else results.db)")

extern char *label_option;
#define OPTION_LABEL OPTION_TEXT("label", &label_option, "LABEL", "a name for the run")
/* Gives it that label, if there is one, and the mark by which a merge knows it. */
bool label_new_run(struct run *run, GError **error);

struct db *open_database(bool create, GError **error);
/* The run that @argument numbers, or the latest with that label; the latest if it is NULL. */
struct run *load_run(struct db *db, const char *argument, GError **error);
/* A flag's value as a number from 1 up. *@count stays 0 if @text is NULL. */
bool parse_count(const char *flag, const char *text, int *count, GError **error);

/* Progress on standard error: one changing line on a terminal, plain lines in a log. */
struct progress *console_progress(void);
void console_progress_end(void);
