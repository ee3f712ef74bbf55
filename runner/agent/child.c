// SPDX-License-Identifier: GPL-2.0-or-later
/* Programs that the agent runs. Their output goes to memory files, so nothing wakes to read it. */
#include "runner/agent/agent.h"
#include "runner/tally/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define GRACE_NS (3000 * NS_PER_MS)

/* Without the right to it, snapshots are merely less punctual. */
void set_urgent(bool urgent)
{
	struct sched_param priority = { .sched_priority = urgent };

	sched_setscheduler(0, (urgent ? SCHED_FIFO : SCHED_OTHER) | SCHED_RESET_ON_FORK, &priority);
}

bool pin_to(const json_t *cpus)
{
	cpu_set_t set[MAX_CPUS / CPU_SETSIZE] = { 0 };

	for (size_t i = 0; i < json_array_size(cpus); i++)
		CPU_SET_S(json_integer_value(json_array_get(cpus, i)), sizeof(set), set);
	return !json_array_size(cpus) || !sched_setaffinity(0, sizeof(set), set);
}

static bool names_held_file(const json_t *spec)
{
	const json_t *words = json_object_get(spec, "argv");

	for (size_t i = 0; i < json_array_size(words); i++)
		if (strstr(json_string_value(json_array_get(words, i)) ?: "", HELD_PATH))
			return true;
	return false;
}

static bool join_cgroup(const char *procs_file)
{
	int fd = procs_file ? open(procs_file, O_WRONLY | O_CLOEXEC) : -1;

	return !procs_file || (fd >= 0 && write(fd, "0", 1) == 1);
}

/* The first terminal that a new session opens becomes its own. */
static void take_terminal(const char *path)
{
	int fd = setsid() < 0 ? -1 : open(path, O_RDWR | O_CLOEXEC);

	for (int stream = STDIN_FILENO; fd >= 0 && stream <= STDERR_FILENO; stream++)
		dup2(fd, stream);
}

static _Noreturn void become(const json_t *spec, const struct child *child, int input)
{
	const json_t *words = json_object_get(spec, "argv");
	const char **argv = calloc(json_array_size(words) + 1, sizeof(*argv));
	sigset_t none;

	for (size_t i = 0; argv && i < json_array_size(words); i++)
		argv[i] = json_string_value(json_array_get(words, i));
	dup2(input, STDIN_FILENO);
	dup2(child->output, STDOUT_FILENO);
	dup2(json_is_true(json_object_get(spec, "joins_output")) ? child->output : child->errors,
	     STDERR_FILENO);
	if (text_of(spec, "terminal"))
		take_terminal(text_of(spec, "terminal"));
	if (names_held_file(spec))
		fcntl(HELD_FD, F_SETFD, 0);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGIO, SIG_DFL);
	if (child->detached)
		setsid();
	else
		prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (json_is_true(json_object_get(spec, "own_group")))
		setpgid(0, 0);
	setenv("LC_ALL", "C", 1);
	edges_preload(spec);
	if (json_is_true(json_object_get(spec, "urgent")))
		set_urgent(true);
	if (json_is_true(json_object_get(spec, "gives_way")))
		sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 });
	if (argv && argv[0] && pin_to(json_object_get(spec, "cpus")) &&
	    join_cgroup(text_of(spec, "cgroup_procs")))
		execvp(argv[0], (char **)argv);
	dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv && argv[0] ? argv[0] : "nothing",
		strerror(errno));
	_exit(127);
}

static sigset_t child_signal(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	return signals;
}

bool child_start(struct child *child, const json_t *spec)
{
	sigset_t signals = child_signal();
	int ends[2] = { -1, -1 };

	sigprocmask(SIG_BLOCK, &signals, NULL);
	*child = (struct child){ .status = 127,
				 .started_ns = now_ns(),
				 .detached = json_is_true(json_object_get(spec, "detach")),
				 .output = memfd_create("output", MFD_CLOEXEC),
				 .errors = memfd_create("errors", MFD_CLOEXEC) };
	if (child->output >= 0 && child->errors >= 0 &&
	    !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		pid_t pid = fork();

		if (!pid)
			become(spec, child, ends[1]);
		child->pid = pid > 0 ? pid : 0;
		close(ends[1]);
	}
	if (names_held_file(spec))
		close(HELD_FD);
	child->input = ends[0];
	return child->pid;
}

bool child_running(struct child *child)
{
	int status = 0;
	pid_t reaped;

	if (!child->pid)
		return false;
	reaped = waitpid(child->pid, &status, WNOHANG);
	if (!reaped)
		return true;
	/* A status that was lost must not pass for success. */
	if (reaped < 0)
		child->status = -1;
	else if (WIFEXITED(status))
		child->status = WEXITSTATUS(status);
	else
		child->status = 128 + WTERMSIG(status);
	child->pid = 0;
	return false;
}

static bool ends_by(struct child *child, int64_t deadline_ns, bool patient)
{
	sigset_t signals = child_signal();

	while (child_running(child)) {
		struct timespec wait = next_wait(deadline_ns);

		if (now_ns() >= deadline_ns || (!patient && controller_has_gone()))
			return false;
		sigtimedwait(&signals, NULL, &wait);
	}
	return true;
}

static bool is_too_long(int fd)
{
	return lseek(fd, 0, SEEK_END) >= MAX_TEXT_BYTES;
}

static json_t *take_output(int fd)
{
	json_t *text = is_too_long(fd) || lseek(fd, 0, SEEK_SET) ? json_string("") : read_fd(fd);

	close(fd);
	return text;
}

json_t *child_finish(struct child *child, int64_t deadline_ns)
{
	bool timed_out = !ends_by(child, deadline_ns, child->detached);
	int64_t elapsed_ns = now_ns() - child->started_ns;
	bool too_long;

	/* SIGTERM to the parent: fio's jobs have sessions of their own, and only it can end them.
	 */
	if (timed_out && !child->detached && !kill(child->pid, SIGTERM) &&
	    !ends_by(child, now_ns() + GRACE_NS, true)) {
		kill(child->pid, SIGKILL);
		ends_by(child, now_ns() + GRACE_NS, true);
	}
	close(child->input);
	too_long = is_too_long(child->output) || is_too_long(child->errors);
	return json_pack("{si sb sb sI so so}", "status", child->status, "timed_out", timed_out,
			 "too_long", too_long, "elapsed_ns", (json_int_t)elapsed_ns, "output",
			 take_output(child->output), "errors", take_output(child->errors));
}

json_t *verb_run(const json_t *request)
{
	struct child child;
	json_t *reply;
	pid_t group;
	bool marks = json_is_true(json_object_get(request, "marks"));

	if (marks) {
		mark_tally(TALLY_WATCH);
		sleep_until(now_ns() + WATCH_LEAD_NS);
		mark_tally(TALLY_OPEN);
	}
	child_start(&child, request);
	group = json_is_true(json_object_get(request, "own_group")) ? child.pid : 0;
	shutdown(child.input, SHUT_WR);
	reply = child_finish(&child, deadline_of(request));
	if (marks)
		mark_tally(TALLY_CLOSE);
	if (group)
		kill(-group, SIGKILL);
	return reply;
}
