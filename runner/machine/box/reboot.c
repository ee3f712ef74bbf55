// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/file.h"
#include "lib/interrupt.h"
#include "runner/machine/box/box.h"
#include "runner/machine/box/grub.h"

/* A kernel in trouble restarts, and the next boot is the box's own again. */
#define SAFETY_ARGUMENTS "panic=5 oops=panic softlockup_panic=1 nmi_watchdog=panic"
#define RETRY_PAUSE_US (G_TIME_SPAN_SECOND / 2)
#define REPLY_PATIENCE_US (2 * G_TIME_SPAN_SECOND)
#define RESET_TIMEOUT_S 300
#define STEP_TIMEOUT_S 300

/* Short tries notice a box soon; a longer one now and then suits a slow way there. */
static bool await_answer(struct box *box, const char *stale_boot, GError **error)
{
	gint64 deadline = g_get_monotonic_time() + box->keys->boot_timeout;

	for (int attempt = 1;; attempt++) {
		g_autoptr(GError) cause = NULL;

		if (box_connect(box, attempt % 8 ? 2 : 10, &cause) &&
		    !streq(box->now.boot_id, stale_boot))
			return true;
		if (!cause)
			box_reserve(box, box->keys->boot_timeout / G_TIME_SPAN_SECOND, NULL);
		box_disconnect(box);
		if (g_get_monotonic_time() > deadline)
			return fail_with(error, PB_ERROR_TIMEOUT, "the box has not %s after %d s",
					 cause ? "come back" : "rebooted",
					 (int)(box->keys->boot_timeout / G_TIME_SPAN_SECOND));
		if (!pause_for(RETRY_PAUSE_US, error))
			return false;
	}
}

static bool reset(struct box *box, GError **error)
{
	const struct ini_entry *command = box->keys->reset_command;
	g_auto(Process) process = { .argv = ini_words(command), .timeout_s = RESET_TIMEOUT_S };

	progress_note(box->progress, "machine '%s' does not answer; running its reset_command",
		      box->spec->name);
	return process_check(&process, error) || fail_within(error, "%s: ", command->origin);
}

bool box_await(struct box *box, const char *stale_boot, GError **error)
{
	g_autofree char *stale = g_strdup(stale_boot);
	g_autoptr(GError) silence = NULL;

	progress_status(box->progress, NO_FORECAST, "waiting for machine '%s'", box->spec->name);
	if (await_answer(box, stale, &silence))
		return true;
	if (error_is(silence, PB_ERROR_INTERRUPTED))
		return fail_with(error, PB_ERROR_INTERRUPTED, "interrupted");
	if (box->keys->reset_command && reset(box, error) && await_answer(box, stale, error)) {
		box->outage = "hung, and the box was reset";
		return true;
	}
	box->is_given_up = !error || !error_is(*error, PB_ERROR_INTERRUPTED);
	return box->keys->reset_command ?
		       fail_within(error, "even with reset_command: ") :
		       fail_broken(error,
				   "%s, and its file has no reset_command; restart it by hand",
				   silence->message);
}

/* The command may take the connection with it, so only a refusal that comes at once is heard. */
static bool leave(struct box *box, const char *const *argv, GError **error)
{
	json_t *request = json_pack("{ss so sb si}", "verb", "run", "argv", json_texts(argv),
				    "detach", true, "timeout_ms", 1000);
	g_autoptr(json_t) reply = NULL;

	if (!box_reserve(box, 2 * box->keys->boot_timeout / G_TIME_SPAN_SECOND, error) ||
	    !agent_do(box->agent, ARGV("sync"), STEP_TIMEOUT_S, error)) {
		json_decref(request);
		return false;
	}
	reply = agent_call(box->agent, request, REPLY_PATIENCE_US, NULL);
	/* From 128 up it was ended by a signal: by the shutdown that it began. */
	if (reply && !json_get_bool(reply, "timed_out") && json_get_int(reply, "status") &&
	    json_get_int(reply, "status") < 128) {
		box_reserve(box, 0, NULL);
		return agent_check_status(reply, argv, error);
	}
	return box_await(box, box->now.boot_id, error);
}

static bool leave_by_kexec(struct box *box, const char *image, const char *initrd,
			   const char *cmdline, GError **error)
{
	g_autofree char *initrd_option = g_strconcat("--initrd=", initrd, NULL);
	g_autofree char *cmdline_option = g_strconcat("--command-line=", cmdline, NULL);

	if (!agent_do(box->agent, ARGV("kexec", "-l", image, initrd_option, cmdline_option),
		      STEP_TIMEOUT_S, error))
		return false;
	/* By itself, kexec jumps with the file systems still mounted. */
	if (agent_do(box->agent, ARGV("test", "-d", "/run/systemd/system"), 0, NULL))
		return leave(box, ARGV("systemctl", "kexec"), error);
	return leave(box, ARGV("kexec", "-e"), error);
}

/* The box's own, less what its boot loader adds. What follows "--" is for init, and stays last. */
static char *command_line_for(const struct box *box, const char *mark, const char *arguments)
{
	g_autoptr(GRegex) added = g_regex_new("(^| )(BOOT_IMAGE|initrd)=\\S*", 0, 0, NULL);
	g_autofree char *own = g_regex_replace_literal(added, box->original.cmdline, -1, 0, "", 0,
						       NULL);
	const char *for_init = strstr(own, " -- ") ?: own + strlen(own);

	return g_strstrip(g_strdup_printf("%.*s %s " SAFETY_ARGUMENTS " %s%s",
					  (int)(for_init - own), own, mark, arguments, for_init));
}

static bool leave_for(struct box *box, const struct kernel *kernel, const char *dir,
		      const char *cmdline, GError **error)
{
	g_autofree char *image = path_join(dir, "vmlinuz");
	g_autofree char *initrd = path_join(dir, "initrd");
	g_autoptr(Strings) argv = NULL;

	if (streq(box->keys->boot, "kexec"))
		return leave_by_kexec(box, image, initrd, cmdline, error);
	if (streq(box->keys->boot, "grub"))
		return grub_choose_once(box, image, initrd, cmdline, error) &&
		       leave(box, ARGV("reboot"), error) && grub_check_spent(box, error);
	argv = expand_words(ini_words(box->keys->boot_command),
			    ARGV("image", image, "initrd", initrd, "cmdline", cmdline, "release",
				 kernel->facts->release));
	return leave(box, strings_vector(argv), error);
}

bool box_boot_once(struct box *box, const struct kernel *kernel, const char *arguments,
		   GError **error)
{
	g_autofree char *mark = g_strdup_printf(BOOT_MARK "%08x", g_random_int());
	g_autofree char *cmdline = command_line_for(box, mark, arguments);
	g_autofree char *dir = NULL;

	g_free(box->expected_boot);
	box->expected_boot = g_strdup(box->now.boot_id);
	dir = box_install(box, kernel, error);
	if (!dir || !leave_for(box, kernel, dir, cmdline, error))
		return false;
	/* Variants can share an image with the box's own kernel, so the build ID is not enough. */
	if (strstr(box->now.cmdline, mark))
		return true;
	box->outage = box->outage ?: "did not come up, and the box restarted into its own";
	return fail_broken(error, "another kernel came up than the one that was started; the box's "
				  "console may say why");
}

bool box_boot_own_kernel(struct box *box, GError **error)
{
	g_autofree char *loaded = NULL;

	box->is_altered = true;
	agent_undo(box->agent, NULL);
	if (box->agent->lost && !box_await(box, NULL, error))
		return false;
	/* Only a reboot makes up for an undo that fails. */
	if (!strstr(box->now.cmdline, BOOT_MARK) && !agent_undo(box->agent, error))
		return false;
	loaded = agent_read_value(box->agent, "/sys/kernel", "kexec_loaded", NULL);
	/* An init system may prefer a loaded kernel to a real reboot. */
	if (streq(loaded, "1") && !agent_do(box->agent, ARGV("kexec", "-u"), 0, error))
		return false;
	if (!grub_remove_entry(box, error) ||
	    (strstr(box->now.cmdline, BOOT_MARK) && !leave(box, ARGV("reboot"), error)))
		return false;
	box->outage = NULL;
	if (strstr(box->now.cmdline, BOOT_MARK))
		return fail_broken(error, "it boots our kernel again, so its way of booting is not "
					  "one-shot; make boot_command start the kernel only once");
	return !box->original.notes || streq(box->now.notes, box->original.notes) ||
	       fail_broken(error,
			   "it began on %s, but by itself it boots another kernel, %s; reboot it "
			   "into its default kernel before a run",
			   box->original.release, box->now.release);
}
