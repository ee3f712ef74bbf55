/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The controller's end of the line to an agent. Every call has a deadline on this host's clock. */
#include "lib/json.h"
#include "lib/text.h"

struct agent {
	int fd;
	GString *received;
	bool lost; /* it went silent or away, as opposed to refusing a request */
};

struct agent *agent_new(int fd);
void agent_free(struct agent *agent);

/* Waits for its greeting, then says hello. */
bool agent_greet(struct agent *agent, gint64 timeout_us, GError **error);
/* Takes over @request. A reply with "error" is an error. */
json_t *agent_call(struct agent *agent, json_t *request, gint64 timeout_us, GError **error);

/* *@text is NULL if there is no such file. Patterns give what split_files() takes apart. */
bool agent_read(struct agent *agent, const char *path, char **text, GError **error);
/* A trimmed value from sysfs; that it is absent is an error. */
char *agent_read_value(struct agent *agent, const char *dir, const char *name, GError **error);
char *agent_read_hex(struct agent *agent, const char *path, GError **error);
/* Reads files that may take a moment to appear. With @open_only it only opens one. */
char *agent_await(struct agent *agent, const char *path, bool open_only, GError **error);
/* The kernel's log since the last call. */
char *agent_log(struct agent *agent, GError **error);
bool agent_put(struct agent *agent, const char *local_path, const char *path, GError **error);

/*
 * A change, with its undo journalled: "set" (the old value comes back), "mkdir", "link" (to
 * @value), or "write" (no undo of its own: it goes with a folder that we made).
 */
bool agent_change(struct agent *agent, const char *action, const char *path, const char *value,
		  GError **error);
/* Any action, with an undo of the caller's making, which it takes over. Gives what "ask" read. */
char *agent_change_undone_by(struct agent *agent, const char *action, const char *path,
			     const char *value, json_t *undo, GError **error);
/* Makes a configfs folder, then writes each NAME, VALUE pair of @attributes in it. */
bool agent_make_item(struct agent *agent, const char *dir, const char *const *attributes,
		     GError **error);
bool agent_undo(struct agent *agent, GError **error);
