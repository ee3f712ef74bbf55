// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/box/box.h"

#include "lib/file.h"
#include "runner/machine/box/advice.h"
#include "runner/machine/box/modules.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONSOLE_BYTES_KEPT (256L * 1024)
#define CONNECT_PATIENCE_S 20

static bool survey(struct machine *machine, GError **error)
{
	struct box *box = g_new(struct box, 1);

	*box = (struct box){ .spec = machine->spec,
			     .keys = machine->spec->keys,
			     .progress = machine->progress,
			     .token = g_uuid_string_random(),
			     .only_looks = machine->only_looks,
			     .link_errors = -1,
			     .facts = environment_new(),
			     .swapped_modules = strings_new() };
	machine->state = box;
	return box_survey(machine, error);
}

static void free_state(void *state)
{
	struct box *box = state;

	box_disconnect(box);
	box_state_clear(&box->now);
	box_state_clear(&box->original);
	record_free(box->facts);
	g_ptr_array_unref(box->swapped_modules);
	g_free(box->token);
	g_free(box->config_path);
	g_free(box->config_text);
	g_free(box->expected_boot);
	g_free(box);
}

/* --config beats the machine file's, which beats the box's own. "guest" there is the shipped one.
 */
static bool choose_config(struct machine *machine, struct kconfig_choice *choice, GError **error)
{
	struct box *box = machine->state;
	const struct ini_entry *named = box->keys->config;

	choice->arch = box->arch;
	choice->use = box->spec->keeps_kernel ? KERNEL_FOR_MODULES : KERNEL_FOR_BOOTING_A_BOX;
	if (choice->path || (named && streq(named->value, "guest")))
		return true;
	if (named) {
		box->config_path = ini_path(named);
		choice->path = box->config_path;
		return true;
	}
	box->config_text = box_config(box, error);
	choice->text = box->config_text;
	return choice->text;
}

static bool is_lost(const struct boot *boot)
{
	const struct box *box = box_of(boot);

	return !box->agent || box->agent->lost || box->outage;
}

static gint64 console_size(const struct box *box)
{
	g_autofree char *path = box->keys->console ? ini_path(box->keys->console) : NULL;
	struct stat status;

	return path && !stat(path, &status) ? status.st_size : 0;
}

/* What the machine file's console log has gained since the last start. */
static char *read_console(const struct boot *boot)
{
	const struct box *box = box_of(boot);
	g_autofree char *path = box->keys->console ? ini_path(box->keys->console) : NULL;
	g_autofree char *bytes = g_malloc(CONSOLE_BYTES_KEPT);
	gint64 end = console_size(box);
	int fd = end ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	ssize_t length = pread(fd, bytes, CONSOLE_BYTES_KEPT,
			       MAX(end - CONSOLE_BYTES_KEPT, box->console_start));
	char *text = g_utf8_make_valid(bytes, MAX(length, 0));
	char *panic = strstr(text, "Kernel panic");
	char *restart = panic ? strstr(panic, "Rebooting in") : NULL;

	if (fd >= 0)
		close(fd);
	/* What the box said as it came back would hide its last words. */
	if (restart)
		*restart = '\0';
	return text;
}

/* A build can outlast the connection, and then nothing is amiss. */
static bool refresh_connection(struct box *box, GError **error)
{
	if (box->agent && !box->agent->lost && agent_undo(box->agent, NULL))
		return true;
	return box_connect(box, CONNECT_PATIENCE_S, error) && box_check_undone(box, error);
}

static bool check_kept_kernel(struct box *box, GError **error)
{
	if (strstr(box->now.cmdline, BOOT_MARK) && !box_boot_own_kernel(box, error))
		return false;
	return streq(box->now.notes, box->original.notes) ||
	       fail_broken(error,
			   "it has been rebooted into another kernel, %s; boot %s again, and use "
			   "--resume",
			   box->now.release, box->original.release);
}

static bool start(struct boot *boot, const char *arguments, GError **error)
{
	struct box *box = box_of(boot);
	g_autofree char *earlier_log = NULL;

	box->console_start = console_size(box);
	box->outage = NULL;
	if (!refresh_connection(box, error))
		return false;
	if (arguments && !box_boot_once(box, boot->kernel, arguments, error))
		return false;
	if (!arguments && !check_kept_kernel(box, error))
		return false;
	if (!box->spec->is_target && !box_send_own_programs(box, boot->machine->plan, error))
		return false;
	boot->agent = box->agent;
	g_free(box->expected_boot);
	box->expected_boot = g_strdup(box->now.boot_id);
	if (arguments)
		return boot_prove_kernel(boot, error);
	/* What a kernel that stays has said so far is not this variant's doing. */
	earlier_log = agent_take_log(box->agent, error);
	return earlier_log;
}

/* Gets a lost box back, and makes @error say how. */
static enum boot_failure recover(struct box *box, GError *error)
{
	g_autofree char *message = NULL;
	g_autoptr(GError) cause = NULL;
	bool kept_running;

	if (!box->is_given_up && (!box->agent || box->agent->lost))
		box_await(box, NULL, &cause);
	if (cause) {
		message = g_strdup_printf("%s; %s", error->message, cause->message);
		text_set(&error->message, message);
	}
	if (cause || box->is_given_up)
		return FAILURE_ENDS_RUN;
	kept_running = !box->outage && streq(box->now.boot_id, box->expected_boot);
	if (kept_running && error_is(error, PB_ERROR_TIMEOUT))
		return FAILURE_OF_VARIANT;
	if (kept_running) {
		text_set(&error->message, "the connection was cut; the box itself kept running");
		return FAILURE_OF_LINE;
	}
	message = g_strdup_printf("the kernel %s",
				  box->outage ?: "crashed, and the box restarted by itself");
	text_set(&error->message, message);
	box->outage = NULL;
	return FAILURE_OF_VARIANT;
}

static enum boot_failure explain(struct boot *boot, GError *error)
{
	struct box *box = box_of(boot);
	enum boot_failure failure = FAILURE_ENDS_RUN;
	g_autofree char *console = NULL;

	if (is_lost(boot)) {
		failure = recover(box, error);
		console = read_console(boot);
	}
	boot->agent = box->agent;
	if (console && console[strspn(console, "\r\n")])
		error_quote_console(error, console, "");
	return failure;
}

static bool restore(struct machine *machine, GError **error)
{
	struct box *box = machine->state;

	if (!box->original.release || box->only_looks)
		return true;
	if (box->is_given_up)
		return fail_broken(
			error,
			"it does not answer. Boots are one-shot, so any restart brings its own "
			"kernel back; the next run removes our files from /boot and /lib/modules");
	if ((!box->agent || box->agent->lost) && !box_await(box, NULL, error))
		return false;
	if (!box->is_altered)
		return agent_undo(box->agent, error) && box_remove_files(box, error);
	progress_note(box->progress, "putting machine '%s' back on its own kernel",
		      box->spec->name);
	return box_boot_own_kernel(box, error) && box_remove_files(box, error);
}

static void describe(const struct machine *machine, struct environment *environment)
{
	const struct box *box = machine->state;

	record_show(environment, SHOWN_FOR_BOXES);
	environment->is_virtual = box->facts->is_virtual;
	environment->arch = g_strdup(box->facts->arch);
	environment->drive = g_strdup(box->facts->drive);
	environment->nic = g_strdup(box->facts->nic);
	environment->perf = g_strdup(box->facts->perf);
	environment->boot = g_strdup(machine->kernels ? box->keys->boot : "none");
}

const struct machine_ops box_ops = {
	.survey = survey,
	.has_program = box_machine_has_program,
	.identify_program = box_identify_program,
	.check_plan = box_check_plan,
	.choose_config = choose_config,
	.check_kernels = box_check_kernels,
	.start = start,
	.renew_modules = box_swap_modules,
	.load_module = box_load_module,
	.has_built_in = box_module_is_built_in,
	.module_dir = BOX_RUN_DIR,
	.console = read_console,
	.explain = explain,
	.is_lost = is_lost,
	.restore = restore,
	.free_state = free_state,
	.describe = describe,
	.examine = box_examine,
};
