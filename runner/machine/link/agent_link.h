/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#define AGENT_CALL_TIMEOUT_US (60 * G_TIME_SPAN_SECOND)
/* On a real machine: for the journal, and modules on their way in. It does not outlive a boot. */
#define BOX_RUN_DIR "/run/patchbench"
#define ROOT_JOURNAL BOX_RUN_DIR "/journal"

/* The controller's end of the line to an agent. Every call has a deadline on this host's clock. */
#include "lib/json.h"
#include "lib/text.h"
#include "runner/agent/protocol.h"

struct agent {
	int fd;
	GString *received;
	bool lost; /* it went silent or away, as opposed to refusing a request */
	json_t *hello;
	gint64 hello_time;
	GString *log; /* all that agent_log() has read since agent_take_log() */
};

struct agent *agent_new(int fd);
void agent_free(struct agent *agent);

/* Waits for its greeting, then says hello, which locks the machine for the run with this @token. */
bool agent_greet(struct agent *agent, const char *token, const char *who, gint64 timeout_us,
		 GError **error);
/* Seconds since 1970, on the machine's clock. */
gint64 agent_time(const struct agent *agent);

/* The bare line, for what comes before the agent on it. */
bool agent_send(struct agent *agent, const char *bytes, size_t length, gint64 deadline,
		GError **error);
char *agent_receive_line(struct agent *agent, gint64 deadline, GError **error);

/* Takes over @request. A reply with "error" is an error. With NULL, it waits for a further reply.
 */
json_t *agent_call(struct agent *agent, json_t *request, gint64 timeout_us, GError **error);

/* Runs a program there, and gives its status, output and errors. A @timeout_s of 0 is a minute. */
json_t *agent_try(struct agent *agent, const char *const *argv, int timeout_s, GError **error);
/* The same, with the further keys of @request, which it takes over. */
json_t *agent_try_with(struct agent *agent, const char *const *argv, int timeout_s, json_t *request,
		       GError **error);
/* Makes a status other than 0 an error that quotes the program. */
bool agent_check_status(const json_t *reply, const char *const *argv, GError **error);
/* Both of those. Gives the output. */
char *agent_run(struct agent *agent, const char *const *argv, int timeout_s, GError **error);
bool agent_do(struct agent *agent, const char *const *argv, int timeout_s, GError **error);

/* *@text is NULL if there is no such file. Patterns give what split_files() takes apart. */
bool agent_read(struct agent *agent, const char *path, char **text, GError **error);
/* Path to text, for one file or a pattern. Empty if there is none. */
json_t *agent_read_files(struct agent *agent, const char *pattern, GError **error);
/* A trimmed value from sysfs; that it is absent is an error. */
char *agent_read_value(struct agent *agent, const char *dir, const char *name, GError **error);
char *agent_read_hex(struct agent *agent, const char *path, GError **error);
/* Reads files that may take a moment to appear. With @open_only it only opens one. */
char *agent_await(struct agent *agent, const char *path, bool open_only, GError **error);
/* The kernel's log since it was last read. *@text is NULL if the agent may not read it. */
bool agent_read_log(struct agent *agent, char **text, GError **error);
/* The same, with "" for that. */
char *agent_log(struct agent *agent, GError **error);
/* The log since the last call of this, whoever else has read it meanwhile. */
char *agent_take_log(struct agent *agent, GError **error);
/* "block", "busy", "path", "sysfs", "inode", "birth" and "size" of a block device or a file. */
json_t *agent_inspect(struct agent *agent, const char *path, GError **error);
/* For each loop device its "node", and where they can be told the "inode" and "path" under it. */
json_t *agent_list_loops(struct agent *agent, GError **error);
bool agent_put(struct agent *agent, const char *local_path, const char *path, GError **error);
bool agent_put_text(struct agent *agent, const char *path, const char *text, bool append,
		    GError **error);

/* Refuses a pattern if one of its matches, with every link resolved, lies outside @folder. */
bool agent_confine(struct agent *agent, const char *pattern, const char *folder, GError **error);
/* Sets a file that has to lie in @folder. Its old value comes back. */
bool agent_set(struct agent *agent, const char *folder, const char *path, const char *value,
	       GError **error);
/*
 * A change, with its undo journalled: "mkdir", "link" (to @value), or "write" (no undo of its own:
 * it goes with a folder that we made).
 */
bool agent_change(struct agent *agent, const char *action, const char *path, const char *value,
		  GError **error);
/* Any action, with an undo of the caller's making, which it takes over. Gives what "ask" read. */
char *agent_change_undone_by(struct agent *agent, const char *action, const char *path,
			     const char *value, json_t *undo, GError **error);
/*
 * Only journals an undo, which it takes over. An undo is an object with these keys:
 *   action, path, value   "write", "remove", "unload" (a module), or "run" with "argv" and perhaps
 *                         "timeout_ms". Older steps on the same path wait for one that has failed.
 *   if_exists, unless_exists   a path that decides whether there is anything to undo
 *   if_any                the same for "files", a pattern, of which one is "holding" a line
 *   if_mounted            the same for a folder, on which something has to be mounted
 *   retry                 a program is tried for some seconds, as while udev has its disk open
 *   may_fail              its failure is not reported, and it is not tried again
 * It may be run for a change that never happened, or twice. A program that fails then, as umount
 * does, would stay in the journal, so give it a condition.
 */
bool agent_journal(struct agent *agent, json_t *undo, GError **error);
/* Makes a configfs folder, then writes each NAME, VALUE pair of @attributes in it. */
bool agent_make_item(struct agent *agent, const char *dir, const char *const *attributes,
		     GError **error);
bool agent_undo(struct agent *agent, GError **error);
/* A module that is loaded again has to be translated again by an emulator, which takes long. */
bool agent_undo_but_modules(struct agent *agent, GError **error);
