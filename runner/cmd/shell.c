// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/request.h"
#include "runner/tasks/shell.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static struct termios usual_modes;
static bool is_raw;

/* From here on, the terminal on the machine echoes, and makes signals of keys. */
static void begin(const char *remark)
{
	struct termios raw;

	console_progress_end();
	print_remark("%s\n", remark);
	if (program_option || tcgetattr(STDIN_FILENO, &usual_modes))
		return;
	raw = usual_modes;
	cfmakeraw(&raw);
	is_raw = !tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
}

static void show(int stream, const char *bytes, size_t length)
{
	FILE *out = stream == STDERR_FILENO ? stderr : stdout;

	fwrite(bytes, 1, length, out);
	fflush(out);
}

static void end(void)
{
	if (is_raw)
		tcsetattr(STDIN_FILENO, TCSADRAIN, &usual_modes);
	is_raw = false;
}

static enum exit_status shell(const char *const *variants, GError **error)
{
	struct session_options options = options_for_session();
	struct winsize size = { 24, 80 };
	struct terminal terminal = {
		.input = STDIN_FILENO, .begin = begin, .show = show, .end = end
	};
	g_autoptr(Request) request = request_new();
	g_autoptr(Session) session = NULL;
	int status = 0;

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	terminal.rows = size.ws_row;
	terminal.columns = size.ws_col;
	request->gives_shell = true;
	strings_set(request->variants, *variants ? variants : ARGV(BASELINE_VARIANT));
	if (!request_take_options(request, error))
		return STATUS_BAD_INPUT;
	session = session_plan(request, NULL, &options, error);
	if (!session)
		return STATUS_BAD_INPUT;
	if (!session_shell(session, program_option, &terminal, &status, error))
		return STATUS_BROKEN;
	return (enum exit_status)status;
}

static const GOptionEntry options[] = {
	OPTIONS_OF_REQUEST,
	{ 0 },
};

const struct command shell_command = {
	.name = "shell",
	.arguments = "[VARIANT] [-- COMMAND...]",
	.summary = "boot a variant, set its first cell up, and give a shell or run a command",
	.example = "patchbench shell my-fix.patch --set device.stack=raid1 -- cat /proc/mdstat",
	.options = options,
	.most_arguments = 1,
	.takes_program = true,
	.run = shell,
};
