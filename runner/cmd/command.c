// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/command.h"

#include "lib/interrupt.h"
#include "lib/units.h"
#include "model/cache.h"
#include "runner/stored/patchwork_check.h"
#include "runner/stored/stored_runs.h"

#include <errno.h>
#include <signal.h>

char *database_option, *label_option;
const char *const *program_option;
static char *typed;

const char *database_path(void)
{
	const char *chosen = database_option ?: g_getenv("PATCHBENCH_DB");

	return chosen && *chosen ? chosen : "results.db";
}

struct run *open_run(const char *name, struct db **db, GError **error)
{
	*db = db_open(database_path(), false, error);
	return *db ? find_run(*db, name, error) : NULL;
}

struct session_options options_for_session(void)
{
	cache_begin_use();
	return (struct session_options){ .progress = console_progress(),
					 .db_path = database_path(),
					 .command_line = typed,
					 .label = label_option };
}

bool parse_count(const char *flag, const char *text, int *count, GError **error)
{
	gint64 number = 0;

	if (text && (!parse_integer(text, &number) || number < 1 || number > G_MAXINT))
		return fail_input(error, "%s %s: expected a whole number from 1 up", flag, text);
	*count = (int)number;
	return true;
}

static void print_commands(FILE *out, const struct command *const *commands)
{
	fputs("usage: patchbench COMMAND [OPTIONS]\n\nMeasures what a kernel patch does to I/O "
	      "performance.\n\n",
	      out);
	for (; *commands; commands++)
		fprintf(out, "  %-9s%s\n", (*commands)->name, (*commands)->summary);
	fputs("\n\"patchbench COMMAND --help\" shows a command's options and an example.\n", out);
}

static void print_help(const struct command *command)
{
	print_text("usage: patchbench %s [OPTIONS] %s\n\n%s\n\n", command->name, command->arguments,
		   command->summary);
	for (const GOptionEntry *option = command->options; option->long_name; option++) {
		g_autofree char *flag = g_strconcat(option->long_name, " ", option->arg_description,
						    NULL);

		print_text("  --%-22s%s\n", flag, option->description);
	}
	print_text("%sexample: %s\n", command->options->long_name ? "\n" : "", command->example);
}

static void cut_program_off(char **words)
{
	for (; *words; words++) {
		if (!streq(*words, "--"))
			continue;
		*words = NULL;
		program_option = words[1] ? (const char *const *)words + 1 : NULL;
		return;
	}
}

static enum exit_status run_with_options(const struct command *command, char **words,
					 GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_auto(GStrv) arguments = NULL;
	g_autoptr(GError) cause = NULL;
	const char *const *rest;
	int count;

	if (command->takes_program)
		cut_program_off(words);
	arguments = g_strdupv(words);
	if (g_strv_contains((const char *const *)words, "--help") ||
	    g_strv_contains((const char *const *)words, "-h")) {
		print_help(command);
		return STATUS_DONE;
	}
	g_option_context_set_help_enabled(context, FALSE);
	g_option_context_add_main_entries(context, command->options, NULL);
	if (!g_option_context_parse_strv(context, &arguments, &cause))
		return fail_input(error, "%s; see \"patchbench %s --help\"", cause->message,
				  command->name);
	rest = (const char *const *)arguments + 1 + streq(arguments[1], "--");
	count = (int)g_strv_length((char **)rest);
	if (count < command->least_arguments || count > command->most_arguments)
		return fail_input(error, "usage: patchbench %s [OPTIONS] %s", command->name,
				  command->arguments);
	return command->run(rest, error);
}

static enum exit_status find_and_run(const struct command *const *commands, char **words,
				     GError **error)
{
	g_autoptr(Strings) names = strings_new();
	g_autofree char *advice = NULL;
	bool wants_help = g_strv_contains(ARGV("help", "--help", "-h"), words[0]);

	if (streq(words[0], "--version")) {
		puts("patchbench " PATCHBENCH_VERSION);
		return STATUS_DONE;
	}
	if (wants_help && !words[1]) {
		print_commands(stdout, commands);
		return STATUS_DONE;
	}
	for (; *commands; commands++) {
		bool is_meant = streq((*commands)->name, words[wants_help]);

		if (is_meant && wants_help) {
			print_help(*commands);
			return STATUS_DONE;
		}
		if (is_meant)
			return run_with_options(*commands, words, error);
		strings_add(names, "%s", (*commands)->name);
	}
	advice = suggest_name(words[wants_help], strings_vector(names));
	return fail_input(error, "unknown command '%s'; %s", words[wants_help], advice);
}

int command_dispatch(const struct command *const *commands, int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	enum exit_status status;

	if (argc < 2) {
		print_commands(stderr, commands);
		return STATUS_BAD_INPUT;
	}
	/* If it was inherited as ignored, the kernel would throw each child's exit status away. */
	signal(SIGCHLD, SIG_DFL);
	check_take_token();
	argv[0] = "patchbench";
	typed = argv_to_text((const char *const *)argv);
	status = find_and_run(commands, argv + 1, &error);
	console_progress_end();
	if ((fflush(stdout) || ferror(stdout)) && !error)
		fail_broken(&error, "cannot write the output: %s", g_strerror(errno));
	if (error) {
		print_remark("patchbench: %s\n", error->message);
		status = error_is(error, PB_ERROR_INPUT) || error_is(error, PB_ERROR_UNKNOWN_KEY) ?
				 STATUS_BAD_INPUT :
				 STATUS_BROKEN;
	}
	/* Dying by the signal tells a shell's loop to stop too. */
	if (interrupt_signal()) {
		signal(interrupt_signal(), SIG_DFL);
		raise(interrupt_signal());
	}
	return (int)status;
}
