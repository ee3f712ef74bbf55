// SPDX-License-Identifier: GPL-2.0-or-later
/* patchbench-agent: does what the controller asks on the machine under test. */
#include "runner/agent/agent.h"

#include <errno.h>
#include <poll.h>
#include <glob.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/reboot.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#include <limits.h>

#define LOOK_EVERY_NS (250 * NS_PER_MS)
#define DEFAULT_TIMEOUT_MS 30000

static FILE *to_controller;
static bool only_looks;
static char *payload;
static char own_programs[PATH_MAX];
static volatile sig_atomic_t told_to_stop;

json_t *refuse(const char *format, ...)
{
	char message[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	return json_pack("{so}", "error", ascii_string(message, strlen(message)));
}

int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

bool controller_has_gone(void)
{
	struct pollfd line = { .fd = STDOUT_FILENO };

	return getpid() != 1 && (told_to_stop || poll(&line, 1, 0) > 0);
}

/* A guest ends with its controller, so its init need not wake up to look. */
struct timespec next_wait(int64_t time_ns)
{
	int64_t left = MAX(time_ns - now_ns(), 0);

	left = getpid() == 1 ? left : MIN(left, LOOK_EVERY_NS);
	return (struct timespec){ left / (1000 * NS_PER_MS), left % (1000 * NS_PER_MS) };
}

void sleep_until(int64_t time_ns)
{
	while (now_ns() < time_ns && !controller_has_gone()) {
		struct timespec wait = next_wait(time_ns);

		nanosleep(&wait, NULL);
	}
}

int64_t deadline_of(const json_t *request)
{
	return now_ns() + (integer_of(request, "timeout_ms") ?: DEFAULT_TIMEOUT_MS) * NS_PER_MS;
}

static json_t *hex_of_file(const char *path)
{
	FILE *file = fopen(path, "re");
	char hex[8193] = "";
	int byte;

	if (!file)
		return json_null();
	for (size_t at = 0; at + 2 < sizeof(hex) && (byte = fgetc(file)) != EOF; at += 2)
		snprintf(hex + at, 3, "%02x", (unsigned char)byte);
	fclose(file);
	return json_string(hex);
}

/* Undoes what an earlier controller left, and says what runs here. */
static json_t *verb_hello(const json_t *request)
{
	json_t *refusal = only_looks ? journal_check_free() : journal_claim(request);
	json_auto_t *undone = NULL;
	struct utsname system;

	if (refusal)
		return refusal;
	if (!only_looks)
		undone = verb_undo(request);
	uname(&system);
	return json_pack("{si ss ss sb sI sb ss?}", "protocol", PROTOCOL, "programs", own_programs,
			 "release", system.release, "root", !geteuid(), "time",
			 (json_int_t)time(NULL), "has_changes", !journal_is_empty(), "undo_failure",
			 text_of(undone, "error"));
}

static json_t *verb_read_hex(const json_t *request)
{
	return json_pack("{so}", "hex", hex_of_file(text_of(request, "path") ?: ""));
}

static const struct {
	const char *name;
	json_t *(*serve)(const json_t *request);
	bool writes;
} verbs[] = {
	{ "hello", verb_hello },
	{ "read", verb_read },
	{ "read_hex", verb_read_hex },
	{ "log", verb_log },
	{ "run", verb_run },
	{ "inspect", verb_inspect },
	{ "loops", verb_loops },
	{ "openers", verb_openers },
	{ "confine", verb_confine },
	{ "hold", verb_hold, .writes = true },
	{ "put", verb_put, .writes = true },
	{ "change", verb_change, .writes = true },
	{ "measure", verb_measure, .writes = true },
	{ "terminal", verb_terminal, .writes = true },
	{ "undo", verb_undo, .writes = true },
};

const char *request_payload(void)
{
	return payload;
}

/* As text, a module would take an emulated CPU seconds to decode. */
static void read_payload(const json_t *request, FILE *in)
{
	int64_t bytes = integer_of(request, "bytes");

	free(payload);
	payload = json_object_get(request, "bytes") && bytes >= 0 && bytes <= MAX_TEXT_BYTES ?
			  malloc(bytes + 1) :
			  NULL;
	if (!payload || fread(payload, 1, bytes, in) == (size_t)bytes)
		return;
	free(payload);
	payload = NULL;
}

static json_t *answer(const char *line, FILE *in)
{
	json_auto_t *request = json_loads(line, 0, NULL);
	const char *verb = text_of(request, "verb");

	read_payload(request, in);
	if (!verb)
		return refuse("a request is a JSON object with a verb");
	for (size_t i = 0; i < sizeof(verbs) / sizeof(*verbs); i++) {
		if (strcmp(verbs[i].name, verb) != 0)
			continue;
		if (only_looks && verbs[i].writes)
			return refuse("this agent only looks, and cannot '%s'", verb);
		return verbs[i].serve(request);
	}
	return refuse("unknown verb '%s'", verb);
}

static bool send_line(FILE *out, json_t *message)
{
	bool sent = !json_dumpf(message, out, JSON_COMPACT) && fputc('\n', out) != EOF &&
		    !fflush(out);

	json_decref(message);
	return sent;
}

void announce(const char *event)
{
	send_line(to_controller, json_pack("{ss}", "event", event));
}

static void stop_serving(int number)
{
	told_to_stop = true;
}

static void serve(FILE *in, FILE *out)
{
	static char buffer[32768];
	autofree char *line = NULL;
	size_t capacity = 0;
	bool listening;

	to_controller = out;
	setvbuf(out, buffer, _IOFBF, sizeof(buffer));
	listening = send_line(out, json_pack("{sb}", "ready", true));
	while (listening && !told_to_stop && getline(&line, &capacity, in) > 0)
		listening = send_line(out, answer(line, in));
}

/* The controller has gone, so a failure can only be left in the journal, and said here. */
static int undo_at_exit(void)
{
	json_auto_t *reply = verb_undo(NULL);

	if (!text_of(reply, "error"))
		return 0;
	fprintf(stderr, "patchbench-agent: %s\n", text_of(reply, "error"));
	return 1;
}

/* Any of them counts events on any kernel, ours included. One that the user built still wins. */
static void bypass_perf_wrapper(void)
{
	autofree char *path = NULL;
	glob_t found;

	if (!glob(PERF_BEHIND_WRAPPER, 0, NULL, &found) && access("/usr/local/bin/perf", X_OK) &&
	    asprintf(&path, "%s:%s", dirname(found.gl_pathv[found.gl_pathc - 1]),
		     getenv("PATH") ?: "/usr/bin:/bin") > 0)
		setenv("PATH", path, 1);
	globfree(&found);
}

/* The controller puts its other static programs there. */
static void add_own_programs_to_path(const char *agent)
{
	autofree char *path = NULL;

	snprintf(own_programs, sizeof(own_programs), "%s-programs", agent);
	if (asprintf(&path, "%s:%s", own_programs, getenv("PATH") ?: "/usr/bin:/bin") > 0)
		setenv("PATH", path, 1);
}

int main(int argc, char **argv)
{
	/* If it was inherited as ignored, the kernel would throw each child's exit status away. */
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	/* It comes if someone opens a file in the moment that we have a lease on it. */
	signal(SIGIO, SIG_IGN);
	if (getpid() == 1) {
		int port = become_init();

		if (port >= 0 && journal_open("/tmp/journal", false))
			serve(fdopen(port, "r"), fdopen(port, "w"));
		return reboot(RB_POWER_OFF);
	}
	bypass_perf_wrapper();
	if (argc == 2 && !strcmp(argv[1], "load"))
		return run_load();
	only_looks = argc == 3 && !strcmp(argv[1], "look");
	if (!only_looks && (argc != 3 || strcmp(argv[1], "serve") != 0)) {
		fputs("usage: patchbench-agent serve JOURNAL | look JOURNAL | load\n", stderr);
		return 2;
	}
	if (*argv[0] == '/')
		add_own_programs_to_path(argv[0]);
	if (!journal_open(argv[2], only_looks)) {
		perror(argv[2]);
		return 1;
	}
	sigaction(SIGTERM, &(struct sigaction){ .sa_handler = stop_serving }, NULL);
	sigaction(SIGHUP, &(struct sigaction){ .sa_handler = stop_serving }, NULL);
	serve(stdin, stdout);
	return only_looks ? 0 : undo_at_exit();
}
