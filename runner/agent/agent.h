/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * The agent needs only libc and jansson, so that it links statically for any machine.
 * A request is one line of JSON with a "verb"; so is its reply, with "error" if it failed.
 * docs/code.md lists the verbs.
 */

#include "runner/agent/protocol.h"
#include "runner/preload/edges.h"
#include "runner/tally/marks.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/types.h>

#define NS_PER_MS 1000000LL
#define MAX_CPUS 8192

static inline void free_pointee(void *pointer)
{
	free(*(void **)pointer);
}
#define autofree __attribute__((cleanup(free_pointee)))

static inline const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static inline int64_t integer_of(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

/* main.c */
json_t *refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
int64_t now_ns(void);
/* Returns early once the controller has gone. */
void sleep_until(int64_t time_ns);
bool controller_has_gone(void);
/* How long to wait, at most until @time_ns, before asking that again. */
struct timespec next_wait(int64_t time_ns);
/* A line to the controller ahead of the reply. */
void announce(const char *event);
/* What followed the line of the request in hand, if that has "bytes"; else NULL. */
const char *request_payload(void);
/* When the request in hand must be answered. */
int64_t deadline_of(const json_t *request);

/* files.c */
json_t *ascii_string(char *bytes, size_t length);
#define MAX_TEXT_BYTES (64 << 20)
json_t *read_fd(int fd);
/* NULL if it cannot be read. */
json_t *read_file(const char *path);
/* One file's text, or for a pattern each file's after a "==> path <==" line. NULL if none. */
json_t *read_pattern(const char *pattern);
json_t *verb_read(const json_t *request);
json_t *verb_put(const json_t *request);
json_t *verb_log(const json_t *request);

/* inspect.c */
#define INODE_TEXT_SIZE 64
/* One text for a file or a block device, whatever its name. A block device has the inode 0. */
void format_inode(char text[INODE_TEXT_SIZE], dev_t device, uint64_t inode);
/* False if @path is neither of those. */
bool inode_at(int dir_fd, const char *path, char text[INODE_TEXT_SIZE]);
json_t *verb_inspect(const json_t *request);
json_t *verb_hold(const json_t *request);

/* users.c */
json_t *verb_loops(const json_t *request);
json_t *verb_openers(const json_t *request);

/* journal.c. Whoever holds the journal's lock has the machine. */
/* With @only_looks, nothing is created, locked or written. */
bool journal_open(const char *path, bool only_looks);
const char *journal_path(void);
/* NULL once we hold it; else the refusal. An agent with the same "token" is asked to give way. */
json_t *journal_claim(const json_t *request);
/* The refusal if another agent holds it; else NULL. */
json_t *journal_check_free(void);
bool journal_is_empty(void);
/* Its descriptor; -1 while another agent holds it. */
int journal_fd(void);

/* changes.c */
/* One step of a change or of an undo. Returns 0 or an errno. */
int perform_step(const json_t *step, json_t **answer);
json_t *verb_change(const json_t *request);
json_t *verb_confine(const json_t *request);

/* undo.c */
json_t *verb_undo(const json_t *request);

/* child.c */
struct child {
	pid_t pid;
	int status; /* the exit status, or 128 and the signal */
	int64_t started_ns;
	int input; /* our end of its standard input; it may answer there too */
	int output, errors;
	bool detached; /* it outlives its deadline, and us */
};

/*
 * @spec has "argv", and may have "cpus" (numbers), "urgent" (real-time priority), "gives_way" (idle
 * priority), "detach", "cgroup_procs" (that file of the cgroup to run in) and "terminal" (the path
 * of one to run on). With "joins_output" its errors go to its output. With "own_group", the verb
 * "run" also ends what the program has left running, and with "marks" it has the tally count it.
 */
bool child_start(struct child *child, const json_t *spec);
bool child_running(struct child *child);
/* Waits until @deadline_ns, then ends it. Gives status, output, errors, timed_out and elapsed_ns;
 * and too_long, if it printed more than can be kept.
 */
json_t *child_finish(struct child *child, int64_t deadline_ns);
void set_urgent(bool urgent);
bool pin_to(const json_t *cpus);
json_t *verb_run(const json_t *request);

/* edges.c */
struct edges {
	int64_t workers;
	int arrivals, releases[EDGES];
};
/* In a new child whose @spec has "preload". That may have "counted", and a number of "workers". */
void edges_preload(const json_t *spec);
void edges_start_child(struct edges *edges, struct child *child, const json_t *spec);
/* False unless all workers arrive at their next edge. */
bool edges_await(const struct edges *edges, int64_t deadline);
/* The same for the first of them, without being woken: that would take the CPU from it. */
bool edges_notice(const struct edges *edges, int64_t deadline);
/* Lets them pass all edges up to @last. */
void edges_release(struct edges *edges, int last);

/* For the tally to learn which CPU holds which cache line. */
#define WATCH_LEAD_NS (3 * NS_PER_MS)

/* measure.c */
json_t *verb_measure(const json_t *request);

/* terminal.c */
json_t *verb_terminal(const json_t *request);

/* init.c */
int become_init(void);

/* load.c */
int run_load(void);
