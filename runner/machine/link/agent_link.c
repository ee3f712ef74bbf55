// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/link/agent_link.h"

#include "collectors/proc_text.h"
#include "lib/file.h"
#include "lib/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define UNDO_TIMEOUT_US (300 * G_TIME_SPAN_SECOND)
#define PUT_PIECE_BYTES (4 * MIB)
#define APPEAR_TIMEOUT_MS 20000
#define MAX_REPLY_BYTES (256 * MIB)

struct agent *agent_new(int fd)
{
	struct agent *agent = g_new(struct agent, 1);

	*agent = (struct agent){ .fd = fd,
				 .received = g_string_new(NULL),
				 .log = g_string_new(NULL) };
	return agent;
}

void agent_free(struct agent *agent)
{
	close(agent->fd);
	json_decref(agent->hello);
	g_string_free(agent->received, TRUE);
	g_string_free(agent->log, TRUE);
	g_free(agent);
}

static bool lose(struct agent *agent)
{
	agent->lost = true;
	return false;
}

bool agent_send(struct agent *agent, const char *bytes, size_t length, gint64 deadline,
		GError **error)
{
	while (length) {
		ssize_t sent;

		if (!wait_for_fd(agent->fd, POLLOUT, deadline, error))
			return lose(agent);
		sent = send(agent->fd, bytes, length, MSG_NOSIGNAL | MSG_DONTWAIT);
		if (sent < 0 && errno != EAGAIN)
			return fail_broken(error, "the machine stopped") || lose(agent);
		bytes += MAX(sent, 0);
		length -= MAX(sent, 0);
	}
	return true;
}

static bool receive_more(struct agent *agent, gint64 deadline, GError **error)
{
	char buffer[65536];
	ssize_t length;

	if (!wait_for_fd(agent->fd, POLLIN, deadline, error))
		return false;
	length = read(agent->fd, buffer, sizeof(buffer));
	if (length <= 0)
		return fail_broken(error, "the machine stopped");
	if (agent->received->len > MAX_REPLY_BYTES)
		return fail_broken(error, "the agent's reply is too long");
	g_string_append_len(agent->received, buffer, length);
	return true;
}

char *agent_receive_line(struct agent *agent, gint64 deadline, GError **error)
{
	GString *received = agent->received;
	const char *newline;
	char *line;

	for (size_t searched = 0;
	     !(newline = memchr(received->str + searched, '\n', received->len - searched));) {
		searched = received->len;
		if (!receive_more(agent, deadline, error)) {
			lose(agent);
			return NULL;
		}
	}
	line = g_strndup(received->str, newline - received->str);
	g_string_erase(received, 0, newline + 1 - received->str);
	return line;
}

json_t *agent_call(struct agent *agent, json_t *request, gint64 timeout_us, GError **error)
{
	gint64 deadline = g_get_monotonic_time() + timeout_us;
	g_autoptr(json_t) owned = request;
	g_autofree char *text = owned ? json_to_text(owned, JSON_COMPACT) : NULL;
	g_autofree char *line = g_strconcat(text ?: "", text ? "\n" : "", NULL);
	g_autofree char *answer = NULL;
	g_autoptr(GError) cause = NULL;
	g_autoptr(json_t) reply = NULL;

	/* A late answer to an earlier request must not pass for this one's. */
	if (agent->lost)
		fail_broken(&cause, "the machine stopped");
	else if (agent_send(agent, line, strlen(line), deadline, &cause))
		answer = agent_receive_line(agent, deadline, &cause);
	reply = answer ? json_loads(answer, 0, NULL) : NULL;
	if (error_is(cause, PB_ERROR_TIMEOUT))
		fail_with(error, PB_ERROR_TIMEOUT, "the machine hangs: no answer for %d s",
			  (int)(timeout_us / G_TIME_SPAN_SECOND));
	else if (cause)
		g_propagate_error(error, g_steal_pointer(&cause));
	else if (!reply)
		agent->lost = !fail_broken(error, "the agent's reply is not JSON");
	else if (json_get_text(reply, "error"))
		fail_broken(error, "%s", json_get_text(reply, "error"));
	else
		return g_steal_pointer(&reply);
	return NULL;
}

json_t *agent_try_with(struct agent *agent, const char *const *argv, int timeout_s, json_t *request,
		       GError **error)
{
	gint64 timeout_us = timeout_s ? timeout_s * G_TIME_SPAN_SECOND : AGENT_CALL_TIMEOUT_US;

	json_object_update_new(request,
			       json_pack("{ss so sI}", "verb", "run", "argv", json_texts(argv),
					 "timeout_ms", (json_int_t)timeout_us / 1000));
	return agent_call(agent, request, timeout_us + AGENT_CALL_TIMEOUT_US, error);
}

json_t *agent_try(struct agent *agent, const char *const *argv, int timeout_s, GError **error)
{
	return agent_try_with(agent, argv, timeout_s, json_object(), error);
}

bool agent_check_status(const json_t *reply, const char *const *argv, GError **error)
{
	const char *errors = json_get_text(reply, "errors") ?: "";
	int status = json_get_int(reply, "status");
	g_autofree char *said = complaint_in(*errors ? errors : json_get_text(reply, "output"));

	if (json_get_bool(reply, "timed_out"))
		return fail_broken(error, "%s did not end in time", argv[0]);
	if (json_get_bool(reply, "too_long"))
		return fail_broken(error, "%s printed more than the limit of 64 MiB", argv[0]);
	if (!status)
		return true;

	return fail_broken(error, "%s exited with status %d: %s", argv[0], status, said);
}

char *agent_run(struct agent *agent, const char *const *argv, int timeout_s, GError **error)
{
	g_autoptr(json_t) reply = agent_try(agent, argv, timeout_s, error);

	return reply && agent_check_status(reply, argv, error) ?
		       g_strdup(json_get_text(reply, "output") ?: "") :
		       NULL;
}

bool agent_do(struct agent *agent, const char *const *argv, int timeout_s, GError **error)
{
	g_autofree char *output = agent_run(agent, argv, timeout_s, error);

	return output;
}

static bool call(struct agent *agent, json_t *request, const char *key, char **text, GError **error)
{
	g_autoptr(json_t) reply = agent_call(agent, request, AGENT_CALL_TIMEOUT_US, error);

	if (text)
		*text = g_strdup(json_get_text(reply, key));
	return reply;
}

/* The reply's text under @key, or "" where it has none. */
static char *call_for_text(struct agent *agent, json_t *request, const char *key, GError **error)
{
	char *text = NULL;

	if (!call(agent, request, key, &text, error))
		return NULL;
	return text ?: g_strdup("");
}

bool agent_greet(struct agent *agent, const char *token, const char *who, gint64 timeout_us,
		 GError **error)
{
	g_autoptr(json_t) greeting = agent_call(agent, NULL, timeout_us, error);

	if (!greeting)
		return false;
	agent->hello = agent_call(agent,
				  json_pack("{ss so so}", "verb", "hello", "token",
					    json_text(token), "who", json_text(who)),
				  UNDO_TIMEOUT_US, error);
	agent->hello_time = g_get_monotonic_time();
	return agent->hello &&
	       (json_get_int(agent->hello, "protocol") == PROTOCOL ||
		fail_broken(error, "the agent is from another release of patchbench; build or "
				   "install the two together"));
}

gint64 agent_time(const struct agent *agent)
{
	return json_integer_value(json_object_get(agent->hello, "time")) +
	       (g_get_monotonic_time() - agent->hello_time) / G_TIME_SPAN_SECOND;
}

bool agent_read(struct agent *agent, const char *path, char **text, GError **error)
{
	return call(agent, json_pack("{ss ss}", "verb", "read", "path", path), "text", text, error);
}

json_t *agent_read_files(struct agent *agent, const char *pattern, GError **error)
{
	g_autofree char *text = NULL;

	if (!agent_read(agent, pattern, &text, error))
		return NULL;
	return text && !strpbrk(pattern, "*[{") ? json_pack("{ss}", pattern, text) :
						  split_files(text);
}

char *agent_read_value(struct agent *agent, const char *dir, const char *name, GError **error)
{
	g_autofree char *path = path_join(dir, name);
	char *text = NULL;

	if (agent_read(agent, path, &text, error) && !text)
		fail_broken(error, "the machine has no %s", path);
	return text ? g_strstrip(text) : NULL;
}

char *agent_read_hex(struct agent *agent, const char *path, GError **error)
{
	return call_for_text(agent, json_pack("{ss ss}", "verb", "read_hex", "path", path), "hex",
			     error);
}

char *agent_await(struct agent *agent, const char *path, bool open_only, GError **error)
{
	json_t *request = json_pack("{ss ss sb sb si}", "verb", "read", "path", path, "wait", true,
				    "open_only", open_only, "timeout_ms", APPEAR_TIMEOUT_MS);
	char *text = NULL;

	if (call(agent, request, "text", &text, error) && !text)
		fail_broken(error, "%s did not appear; the kernel's log may say why", path);
	return text;
}

bool agent_read_log(struct agent *agent, char **text, GError **error)
{
	if (!call(agent, json_pack("{ss}", "verb", "log"), "text", text, error))
		return false;
	g_string_append(agent->log, *text ?: "");
	return true;
}

char *agent_log(struct agent *agent, GError **error)
{
	char *text = NULL;

	if (!agent_read_log(agent, &text, error))
		return NULL;
	return text ?: g_strdup("");
}

char *agent_take_log(struct agent *agent, GError **error)
{
	g_autofree char *latest = agent_log(agent, error);
	char *all = latest ? g_strdup(agent->log->str) : NULL;

	g_string_truncate(agent->log, 0);
	return all;
}

json_t *agent_inspect(struct agent *agent, const char *path, GError **error)
{
	g_autoptr(json_t) facts =
		agent_call(agent, json_pack("{ss so}", "verb", "inspect", "path", json_text(path)),
			   AGENT_CALL_TIMEOUT_US, error);
	bool is_known = json_get_text(facts, "inode") &&
			(!json_get_bool(facts, "block") || json_get_text(facts, "sysfs"));

	if (!facts || (is_known && !json_get_text(facts, "problem")))
		return g_steal_pointer(&facts);
	fail_input(error, "%s: %s", path,
		   json_get_text(facts, "problem") ?: "there is no telling what it is");
	return NULL;
}

json_t *agent_list_loops(struct agent *agent, GError **error)
{
	g_autoptr(json_t) reply = agent_call(agent, json_pack("{ss}", "verb", "loops"),
					     AGENT_CALL_TIMEOUT_US, error);
	json_t *loops = json_object_get(reply, "loops");

	if (json_is_array(loops))
		return json_incref(loops);
	if (reply)
		fail_broken(error, "the agent's reply lists no loop devices");
	return NULL;
}

bool agent_confine(struct agent *agent, const char *pattern, const char *folder, GError **error)
{
	json_t *request = json_pack("{ss so so}", "verb", "confine", "pattern", json_text(pattern),
				    "under", json_text(folder));

	if (call(agent, request, NULL, NULL, error))
		return true;
	if (error && !agent->lost)
		(*error)->code = PB_ERROR_INPUT;
	return fail_within(error, "refusing to write %s: ", pattern);
}

bool agent_set(struct agent *agent, const char *folder, const char *path, const char *value,
	       GError **error)
{
	json_t *request = json_pack("{ss ss so so so}", "verb", "change", "action", "set", "under",
				    json_text(folder), "path", json_text(path), "value",
				    json_text(value));

	return call(agent, request, NULL, NULL, error);
}

static bool put_bytes(struct agent *agent, const char *path, const char *bytes, size_t length,
		      bool append, GError **error)
{
	g_autoptr(json_t) request = json_pack("{ss ss sI sb}", "verb", "put", "path", path, "bytes",
					      (json_int_t)length, "append", append);
	g_autofree char *text = json_to_text(request, JSON_COMPACT);
	g_autofree char *line = g_strconcat(text, "\n", NULL);
	gint64 deadline = g_get_monotonic_time() + AGENT_CALL_TIMEOUT_US;

	if (agent->lost)
		return fail_broken(error, "the machine stopped");
	return agent_send(agent, line, strlen(line), deadline, error) &&
	       agent_send(agent, bytes, length, deadline, error) &&
	       call(agent, NULL, NULL, NULL, error);
}

bool agent_put(struct agent *agent, const char *local_path, const char *path, GError **error)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(local_path, FALSE, error);
	size_t length = file ? g_mapped_file_get_length(file) : 0;

	for (size_t done = 0; done < length; done += PUT_PIECE_BYTES)
		if (!put_bytes(agent, path, g_mapped_file_get_contents(file) + done,
			       MIN(length - done, PUT_PIECE_BYTES), done, error))
			return false;
	return file;
}

bool agent_put_text(struct agent *agent, const char *path, const char *text, bool append,
		    GError **error)
{
	return put_bytes(agent, path, text, strlen(text), append, error);
}

char *agent_change_undone_by(struct agent *agent, const char *action, const char *path,
			     const char *value, json_t *undo, GError **error)
{
	return call_for_text(agent,
			     json_pack("{ss ss ss ss* so*}", "verb", "change", "action", action,
				       "path", path, "value", value, "undo", undo),
			     "text", error);
}

bool agent_change(struct agent *agent, const char *action, const char *path, const char *value,
		  GError **error)
{
	g_autofree char *answer = agent_change_undone_by(agent, action, path, value, NULL, error);

	return answer;
}

bool agent_journal(struct agent *agent, json_t *undo, GError **error)
{
	g_autofree char *answer = agent_change_undone_by(agent, "nothing", "", NULL, undo, error);

	return answer;
}

bool agent_make_item(struct agent *agent, const char *dir, const char *const *attributes,
		     GError **error)
{
	if (!agent_change(agent, "mkdir", dir, NULL, error))
		return false;
	for (; attributes[0]; attributes += 2) {
		g_autofree char *path = path_join(dir, attributes[0]);

		if (!agent_change(agent, "write", path, attributes[1], error))
			return false;
	}
	return true;
}

bool agent_undo(struct agent *agent, GError **error)
{
	g_autoptr(json_t) reply = agent_call(agent, json_pack("{ss}", "verb", "undo"),
					     UNDO_TIMEOUT_US, error);

	return reply;
}

bool agent_undo_but_modules(struct agent *agent, GError **error)
{
	g_autoptr(json_t) reply =
		agent_call(agent, json_pack("{ss sb}", "verb", "undo", "keeps_modules", true),
			   UNDO_TIMEOUT_US, error);

	return reply;
}
