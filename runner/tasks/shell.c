// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/tasks/shell.h"

#include "lib/interrupt.h"
#include "runner/bench/rig.h"
#include "runner/device/layer/stack.h"

#include <poll.h>
#include <unistd.h>

#define PROGRAM_TIMEOUT_S (24 * 3600)
#define KEYS_WAIT_MS 20
#define END_OF_INPUT "\004"

/* A guest has no programs but those that it is given. */
#define EVERYDAY_PROGRAMS \
	"sh", "cat", "ls", "grep", "head", "tail", "sed", "find", "sort", "wc", "sleep", "dd", \
		"mkdir", "rm", "uname", "dmesg", "ps", "lsblk", "lsmod", "mount", "umount", "stty"

static Strings *programs_for(const struct plan *plan, const char *const *program)
{
	Strings *programs = bench_programs(plan);

	for (const char *const *name = ARGV(EVERYDAY_PROGRAMS); *name; name++) {
		g_autofree char *path = find_program(*name);

		if (path)
			strings_add_once(programs, *name);
	}
	if (program)
		strings_add_once(programs, program[0]);
	return programs;
}

static void show_text(const struct terminal *terminal, int stream, const char *text)
{
	terminal->show(stream, text ?: "", strlen(text ?: ""));
}

static bool run_program(const struct rig *rig, const char *const *program,
			const struct terminal *terminal, int *status, GError **error)
{
	g_autoptr(Strings) argv = stack_expand_command(rig->device, program, NULL, error);
	g_autoptr(json_t) reply = argv ? agent_try(rig->host.boot->agent, strings_vector(argv),
						   PROGRAM_TIMEOUT_S, error) :
					 NULL;

	if (!reply || (json_get_bool(reply, "too_long") &&
		       !agent_check_status(reply, strings_vector(argv), error)))
		return false;
	show_text(terminal, STDOUT_FILENO, json_get_text(reply, "output"));
	show_text(terminal, STDERR_FILENO, json_get_text(reply, "errors"));
	*status = json_get_int(reply, "status");
	return true;
}

/* What was typed within a moment, as numbers. */
static json_t *read_keys(int input)
{
	struct pollfd wanted = { .fd = input, .events = POLLIN };
	unsigned char bytes[256];
	json_t *keys = json_array();
	ssize_t length;

	if (poll(&wanted, 1, KEYS_WAIT_MS) <= 0)
		return keys;
	length = read(input, bytes, sizeof(bytes));
	if (length <= 0) {
		pause_for(KEYS_WAIT_MS * G_TIME_SPAN_MILLISECOND, NULL);
		bytes[0] = *END_OF_INPUT;
		length = 1;
	}
	for (ssize_t i = 0; i < length; i++)
		json_array_append_new(keys, json_integer(bytes[i]));
	return keys;
}

static bool relay(struct agent *agent, const struct terminal *terminal, int *status, GError **error)
{
	for (bool is_first = true;; is_first = false) {
		json_t *request = json_pack("{ss so}", "verb", "terminal", "keys",
					    read_keys(terminal->input));
		g_autoptr(GByteArray) bytes = g_byte_array_new();
		g_autoptr(json_t) reply = NULL;

		if (is_first)
			json_object_update_new(request, json_pack("{s[s] si si}", "argv", "sh",
								  "rows", terminal->rows, "columns",
								  terminal->columns));
		reply = agent_call(agent, request, AGENT_CALL_TIMEOUT_US, error);
		if (!reply)
			return false;
		JSON_FOR_EACH(number, json_object_get(reply, "screen"))
			g_byte_array_append(bytes, &(guint8){ (guint8)json_integer_value(number) },
					    1);
		if (bytes->len)
			terminal->show(STDOUT_FILENO, (char *)bytes->data, bytes->len);
		if (json_object_get(reply, "status")) {
			*status = json_get_int(reply, "status");
			return true;
		}
	}
}

static bool work_on(struct rig *rig, const char *const *program, const struct terminal *terminal,
		    int *status, GError **error)
{
	const struct cell *cell = rig->plan->cells->pdata[0];
	g_autofree char *paths = NULL;
	g_autofree char *remark = NULL;
	bool worked;

	if (!rig_prepare(rig, cell, error))
		return false;
	paths = strings_join(rig->device->paths, " ");
	remark = g_strdup_printf("%s is running, and the cell %s is on %s", rig->variant->name,
				 cell->name, paths);
	terminal->begin(remark);
	if (program)
		worked = run_program(rig, program, terminal, status, error);
	else
		worked = relay(rig->host.boot->agent, terminal, status, error);
	terminal->end();
	return worked && rig_take_down(rig, error);
}

static bool boot_and_work(struct machine *machine, const char *const *program,
			  const struct terminal *terminal, int *status, GError **error)
{
	const struct cell *cell = machine->plan->cells->pdata[0];
	g_auto(Rig) rig = { machine->plan, machine->plan->variants->pdata[0] };
	bool worked = !machine->target ||
		      machine_start(machine->target, cell, rig.variant, &rig.target.boot, error);

	worked = worked && machine_start(machine, cell, rig.variant, &rig.host.boot, error) &&
		 work_on(&rig, program, terminal, status, error);
	if (!worked && rig.host.boot && !interrupt_signal())
		machine->ops->explain(rig.host.boot, *error);
	g_clear_pointer(&rig.host.boot, boot_stop);
	g_clear_pointer(&rig.target.boot, boot_stop);
	return worked;
}

bool session_shell(struct session *session, const char *const *program,
		   const struct terminal *terminal, int *status, GError **error)
{
	g_autoptr(Strings) programs = programs_for(session->plan, program);
	bool worked;

	interrupt_catch();
	worked = machine_prepare(session->machine, strings_vector(programs), error) &&
		 machine_build(session->machine, error) &&
		 boot_and_work(session->machine, program, terminal, status, error);
	return session_restore(session, worked, error);
}
