// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/agent_link.h"

#include "lib/file.h"
#include "lib/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#define PROTOCOL 1
#define CALL_TIMEOUT_US (60 * G_TIME_SPAN_SECOND)
#define APPEAR_TIMEOUT_MS 20000
#define MAX_REPLY_BYTES (256 * MIB)

struct agent *agent_new(int fd)
{
	struct agent *agent = g_new(struct agent, 1);

	*agent = (struct agent){ fd, g_string_new(NULL) };
	return agent;
}

void agent_free(struct agent *agent)
{
	close(agent->fd);
	g_string_free(agent->received, TRUE);
	g_free(agent);
}

static bool send_text(struct agent *agent, const char *text, gint64 deadline, GError **error)
{
	for (size_t left = strlen(text); left;) {
		ssize_t sent;

		if (!wait_for_fd(agent->fd, POLLOUT, deadline, error))
			return false;
		sent = send(agent->fd, text, left, MSG_NOSIGNAL | MSG_DONTWAIT);
		if (sent < 0 && errno != EAGAIN)
			return fail_broken(error, "the machine stopped");
		text += MAX(sent, 0);
		left -= MAX(sent, 0);
	}
	return true;
}

static bool receive(struct agent *agent, gint64 deadline, json_t **message, GError **error)
{
	GString *received = agent->received;
	const char *newline = memchr(received->str, '\n', received->len);

	while (!newline) {
		char buffer[65536];
		ssize_t length;

		if (!wait_for_fd(agent->fd, POLLIN, deadline, error))
			return false;
		length = read(agent->fd, buffer, sizeof(buffer));
		if (length <= 0)
			return fail_broken(error, "the machine stopped");
		if (received->len > MAX_REPLY_BYTES)
			return fail_broken(error, "the agent's reply is too long");
		g_string_append_len(received, buffer, length);
		newline = memchr(received->str + received->len - length, '\n', length);
	}
	*message = json_loadb(received->str, newline - received->str, 0, NULL);
	g_string_erase(received, 0, newline + 1 - received->str);
	return *message || fail_broken(error, "the agent's reply is not JSON");
}

static json_t *exchange(struct agent *agent, const char *line, gint64 timeout_us, GError **error)
{
	gint64 deadline = g_get_monotonic_time() + timeout_us;
	g_autoptr(GError) cause = NULL;
	g_autoptr(json_t) reply = NULL;

	if (send_text(agent, line, deadline, &cause) && receive(agent, deadline, &reply, &cause)) {
		if (!json_get_text(reply, "error"))
			return g_steal_pointer(&reply);
		fail_broken(error, "%s", json_get_text(reply, "error"));
		return NULL;
	}
	agent->lost = true;
	if (error_is(cause, PB_ERROR_TIMEOUT))
		fail_with(error, PB_ERROR_TIMEOUT, "the machine hangs: no answer for %d s",
			  (int)(timeout_us / G_TIME_SPAN_SECOND));
	else
		g_propagate_error(error, g_steal_pointer(&cause));
	return NULL;
}

json_t *agent_call(struct agent *agent, json_t *request, gint64 timeout_us, GError **error)
{
	g_autoptr(json_t) owned = request;
	g_autofree char *text = json_to_text(owned, JSON_COMPACT);
	g_autofree char *line = g_strconcat(text, "\n", NULL);

	return exchange(agent, line, timeout_us, error);
}

static bool call(struct agent *agent, json_t *request, const char *key, char **text, GError **error)
{
	g_autoptr(json_t) reply = agent_call(agent, request, CALL_TIMEOUT_US, error);

	if (text)
		*text = g_strdup(json_get_text(reply, key));
	return reply;
}

/* The reply's text under @key, or "" where it has none. */
static char *call_for_text(struct agent *agent, json_t *request, const char *key, GError **error)
{
	char *text = NULL;

	return call(agent, request, key, &text, error) ? text ?: g_strdup("") : NULL;
}

bool agent_greet(struct agent *agent, gint64 timeout_us, GError **error)
{
	g_autoptr(json_t) greeting = exchange(agent, "", timeout_us, error);
	g_autoptr(json_t) hello = greeting ? agent_call(agent, json_pack("{ss}", "verb", "hello"),
							CALL_TIMEOUT_US, error) :
					     NULL;

	return hello && (json_get_int(hello, "protocol") == PROTOCOL ||
			 fail_broken(error, "the agent is from another release of patchbench"));
}

bool agent_read(struct agent *agent, const char *path, char **text, GError **error)
{
	return call(agent, json_pack("{ss ss}", "verb", "read", "path", path), "text", text, error);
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
		fail_broken(error, "%s did not appear", path);
	return text;
}

char *agent_log(struct agent *agent, GError **error)
{
	return call_for_text(agent, json_pack("{ss}", "verb", "log"), "text", error);
}

bool agent_put(struct agent *agent, const char *local_path, const char *path, GError **error)
{
	g_autoptr(GString) bytes = read_input(local_path, MAX_REPLY_BYTES, error);
	g_autofree char *base64 = bytes ? g_base64_encode((const guchar *)bytes->str, bytes->len) :
					  NULL;

	return base64 &&
	       call(agent, json_pack("{ss ss ss}", "verb", "put", "path", path, "base64", base64),
		    NULL, NULL, error);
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
	return call(agent, json_pack("{ss}", "verb", "undo"), NULL, NULL, error);
}
