// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/file.h"
#include "model/cache.h"
#include "model/paths.h"
#include "lib/units.h"
#include "runner/machine/box/box.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define GREETING "patchbench-box "
#define MAX_AGENT_BYTES (64 * MIB)
#define MOST_BANNER_LINES 1000
#define LOGIN_SECONDS 60

/* ssh can only hand a line to a shell. These scripts are all of it; every word is quoted. */
#define AS_ROOT "test \"$(id -u)\" = 0 || set -- sudo -n -- \"$@\"; exec \"$@\""
#define ASK_FOR_AGENT \
	"set -e; umask 022; PATH=$PATH:/usr/sbin:/sbin; echo; echo " GREETING "$(uname -m)\n" \
	"read -r name size; agent=$1/$name\n" \
	"receive() { echo send; head -c \"$size\" >\"$1\"; test \"$(wc -c <\"$1\")\" -eq " \
	"\"$size\"; }\n"
#define START_AGENT \
	ASK_FOR_AGENT \
	"if test -x \"$agent\"; then echo have; else\n" \
	"  mkdir -p \"$1\"; receive \"$agent.$$\"\n" \
	"  chmod +x \"$agent.$$\"; sync \"$agent.$$\"; mv \"$agent.$$\" \"$agent\"\n" \
	"fi\n" \
	"mkdir -p -m 700 " BOX_RUN_DIR "; cd " BOX_RUN_DIR "; exec \"$agent\" serve " ROOT_JOURNAL
/* The copy loses its name before it is filled. /tmp may be mounted noexec. */
#define START_LOOKING_AGENT \
	ASK_FOR_AGENT \
	"if test -x \"$agent\"; then echo have; else\n" \
	"  agent=/proc/self/fd/3\n" \
	"  for folder in /tmp /var/tmp /var/lib; do\n" \
	"    copy=$(mktemp -p $folder) || continue\n" \
	"    exec 3<\"$copy\"; chmod +x \"$copy\"; rm \"$copy\"; test -x $agent && break\n" \
	"  done\n" \
	"  receive $agent\n" \
	"fi\n" \
	"exec \"$agent\" look " ROOT_JOURNAL

void box_state_clear(struct box_state *state)
{
	g_free(state->release);
	g_free(state->notes);
	g_free(state->cmdline);
	g_free(state->boot_id);
	*state = (struct box_state){ 0 };
}

void box_disconnect(struct box *box)
{
	g_clear_pointer(&box->agent, agent_free);
	process_clear(&box->link);
	if (box->link_errors >= 0)
		close(box->link_errors);
	box->link_errors = -1;
}

static Strings *ssh_command(const struct box *box, int patience_s)
{
	const char *script = box->only_looks ? START_LOOKING_AGENT : START_AGENT;
	g_autofree char *remote = argv_to_text(
		ARGV("sh", "-c", AS_ROOT, "sh", "sh", "-c", script, "sh", box->keys->dir));
	g_autofree char *config = box->keys->ssh_config ? ini_path(box->keys->ssh_config) : NULL;
	Strings *argv = strings_new();

	strings_add_all(argv, ARGV("ssh", "-T", config ? "-F" : NULL, config));
	/* For ssh the first value wins, so the user's come before ours. */
	strings_add_all(argv, ini_words(box->keys->ssh_options));
	strings_add(argv, "-oConnectTimeout=%d", patience_s);
	strings_add_all(argv,
			ARGV("-oBatchMode=yes", "-oControlMaster=no", "-oServerAliveInterval=3",
			     "-oServerAliveCountMax=10", "--", box->keys->host, remote));
	return argv;
}

static Strings *local_command(const struct box *box)
{
	g_autofree char *agent = agent_path();
	g_autofree char *own = path_join(g_get_user_runtime_dir(), "patchbench/journal");
	Strings *argv = strings_new();

	if (!box->only_looks)
		make_dirs(g_get_user_runtime_dir(), NULL);
	strings_add_all(argv, ARGV(agent, box->only_looks ? "look" : "serve",
				   geteuid() ? own : ROOT_JOURNAL));
	return argv;
}

static bool open_link(struct box *box, const Strings *argv, GError **error)
{
	int ends[2];
	bool started;

	box->link_errors = memfd_create("errors", MFD_CLOEXEC);
	if (box->link_errors < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_broken(error, "cannot make the agent's channels: %s",
				   g_strerror(errno));
	box->agent = agent_new(ends[0]);
	box->link = (struct process){ .argv = strings_vector(argv), .channel_fd = ends[1] };
	started = process_start(&box->link, box->link_errors, error);
	box->link.argv = NULL;
	close(ends[1]);
	return started;
}

static bool take_arch(struct box *box, const char *uname, GError **error)
{
	box->arch = arch_find(uname);
	if (!box->arch)
		return fail_input(error, "the box is %s; only x86_64 and arm64 are supported",
				  uname);
	if (box->keys->arch && !streq(box->keys->arch, box->arch->name))
		return fail_machine_key(
			box->spec, "arch", error,
			"arch = %s, but the box is %s; correct the key, or remove it",
			box->keys->arch, box->arch->name);
	return true;
}

static char *find_agent(const struct arch *arch, GError **error)
{
	g_autofree char *prefix = arch_tool_prefix(arch);
	g_autofree char *native = agent_path();
	g_autofree char *path = g_strconcat(native, *prefix ? "-" : NULL, arch->triplet, NULL);

	if (file_exists(path))
		return g_steal_pointer(&path);
	fail_input(error,
		   "the box is %s, and there is no agent for that (%s); build it with \"make agent "
		   "CROSS=%s\"",
		   arch->name, path, arch->triplet);
	return NULL;
}

/* A login may print anything before the script begins. */
static bool await_script(struct box *box, gint64 deadline, GError **error)
{
	for (int count = 0; count < MOST_BANNER_LINES; count++) {
		g_autofree char *line = agent_receive_line(box->agent, deadline, error);

		if (!line)
			return false;
		if (g_str_has_prefix(line, GREETING))
			return take_arch(box, line + strlen(GREETING), error);
	}
	return fail_broken(error, "the login does not lead to a shell; see that ssh can run a "
				  "command there without a question");
}

/* The box keeps an agent under the hash of its content, and says if it has this one. */
static bool offer_agent(struct agent *line, const char *path, gint64 deadline, GError **error)
{
	g_autoptr(GString) bytes = read_input(path, MAX_AGENT_BYTES, error);
	g_autofree char *hash = NULL;
	g_autofree char *offer = NULL;
	g_autofree char *answer = NULL;

	if (bytes)
		hash = cached_file_hash(path, error);
	if (!hash)
		return false;
	offer = g_strdup_printf("agent-%s %zu\n", hash, bytes->len);
	if (!agent_send(line, offer, strlen(offer), deadline, error))
		return false;
	answer = agent_receive_line(line, deadline, error);
	if (!answer)
		return false;
	return streq(answer, "have") || agent_send(line, bytes->str, bytes->len, deadline, error);
}

static bool send_agent(struct box *box, gint64 deadline, GError **error)
{
	g_autofree char *path = NULL;

	if (!await_script(box, deadline, error))
		return false;
	path = find_agent(box->arch, error);
	return path && offer_agent(box->agent, path, deadline, error);
}

static char *reservation_path(const struct box *box)
{
	return path_join(box->keys->dir, "reserved");
}

bool box_reserve(struct box *box, gint64 seconds, GError **error)
{
	g_autofree char *path = reservation_path(box);
	g_autofree char *text = g_strdup_printf("%s %" G_GINT64_FORMAT "\n", box->token,
						agent_time(box->agent) + seconds);

	return agent_put_text(box->agent, path, seconds ? text : "", false, error);
}

/* The agent's lock dies with each reboot; the reservation bridges that. */
static bool check_reservation(struct box *box, GError **error)
{
	g_autofree char *path = reservation_path(box);
	g_autofree char *text = NULL;
	g_auto(GStrv) words = NULL;
	gint64 until = 0;

	if (!agent_read(box->agent, path, &text, error))
		return false;
	words = split_words(text);
	if (!words[0])
		return true;
	if (!streq(words[0], box->token) && words[1] && parse_integer(words[1], &until) &&
	    until > agent_time(box->agent))
		return fail_broken(error,
				   "it is locked by another run, which is rebooting it; if that "
				   "run is dead, remove %s",
				   path);
	return box->only_looks || box_reserve(box, 0, error);
}

static bool read_state(struct box *box, GError **error)
{
	struct box_state *now = &box->now;

	box_state_clear(now);
	now->release = g_strdup(json_get_text(box->agent->hello, "release"));
	box->is_root = json_get_bool(box->agent->hello, "root");
	now->notes = agent_read_hex(box->agent, "/sys/kernel/notes", error);
	if (now->notes)
		now->cmdline = agent_read_value(box->agent, "/proc", "cmdline", error);
	if (now->cmdline)
		now->boot_id = agent_read_value(box->agent, "/proc/sys/kernel/random", "boot_id",
						error);
	return now->boot_id;
}

/* What ssh, sudo or the shell said is the real cause. */
static bool explain_failure(struct box *box, GError **error)
{
	char said[4096] = "";
	g_autofree char *quoted = NULL;

	if (box->agent && box->agent->lost && error && !error_is(*error, PB_ERROR_INTERRUPTED) &&
	    pread(box->link_errors, said, sizeof(said) - 1, 0) > 0) {
		quoted = quote_last_lines(said, 5);
		g_clear_error(error);
		fail_broken(error, "cannot start the agent%s:\n%s",
			    box->keys->host ?
				    " over ssh, as root or through sudo without a password" :
				    "",
			    quoted);
	}
	box_disconnect(box);
	return false;
}

bool box_connect(struct box *box, int patience_s, GError **error)
{
	bool is_remote = box->keys->host;
	g_autoptr(Strings) argv = is_remote ? ssh_command(box, patience_s) : local_command(box);
	gint64 patience_us = (patience_s + LOGIN_SECONDS) * G_TIME_SPAN_SECOND;
	g_autofree char *who = g_strdup_printf("%s on %s, process %d", g_get_user_name(),
					       g_get_host_name(), getpid());

	box_disconnect(box);
	if (open_link(box, argv, error) &&
	    (!is_remote || send_agent(box, g_get_monotonic_time() + patience_us, error)) &&
	    agent_greet(box->agent, box->token, who, patience_us, error) &&
	    (!is_remote || check_reservation(box, error)) && read_state(box, error))
		return true;
	return explain_failure(box, error);
}

bool box_check_undone(const struct box *box, GError **error)
{
	const char *failure = json_get_text(box->agent->hello, "undo_failure");

	return !failure || fail_broken(error, "%s", failure);
}
