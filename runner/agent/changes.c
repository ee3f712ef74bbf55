// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Changes to the machine. Each one's undo goes into the journal before the change is made, so a
 * step may be undone that never happened, or twice: every undo has to bear that.
 */
#include "runner/agent/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <dirent.h>

#define BUSY_TIMEOUT_NS (5000 * NS_PER_MS)

static bool journal_add(json_t *step)
{
	autofree char *line = json_dumps(step, JSON_COMPACT | JSON_ENSURE_ASCII);

	json_decref(step);
	return line && dprintf(journal_fd(), "%s\n", line) > 0 && !fdatasync(journal_fd());
}

/* Where @answer is given, it is read from the same descriptor. Returns 0 or an errno. */
static int write_value(const char *path, const char *value, json_t **answer)
{
	int fd = open(path, (answer ? O_RDWR : O_WRONLY | O_TRUNC) | O_CLOEXEC);
	int problem = fd < 0 || write(fd, value, strlen(value)) < 0 ? errno : 0;

	if (answer && !problem)
		*answer = read_fd(fd);
	if (fd >= 0)
		close(fd);
	return problem;
}

static int load_module(const char *path, const char *parameters)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int problem = fd < 0 || syscall(SYS_finit_module, fd, parameters, 0) ? errno : 0;

	if (fd >= 0)
		close(fd);
	return problem;
}

static bool holds_line(const char *path, const char *wanted)
{
	json_auto_t *text = read_pattern(path);
	const char *line = json_string_value(text) ?: "";

	return strcspn(line, "\n") == strlen(wanted) && !strncmp(line, wanted, strlen(wanted));
}

/* A live module that is refused as busy has no way out, as bsg has none. Nothing can be done. */
static bool is_permanent(const char *name, int refusal)
{
	char state[PATH_MAX];

	snprintf(state, sizeof(state), "/sys/module/%s/initstate", name);
	return refusal == EBUSY && holds_line(state, "live");
}

/* The kernel loads some by itself, such as a checksum's driver. They came after ours, and go with
 * it. */
static void unload_idle_holders(const char *name)
{
	char path[PATH_MAX];
	DIR *holders;

	snprintf(path, sizeof(path), "/sys/module/%s/holders", name);
	holders = opendir(path);
	for (const struct dirent *holder; holders && (holder = readdir(holders));)
		if (*holder->d_name != '.')
			syscall(SYS_delete_module, holder->d_name, O_NONBLOCK);
	if (holders)
		closedir(holders);
}

/* The last user of a module often lets go of it a moment later, from a worker. */
static int unload_module(const char *name)
{
	int64_t deadline = now_ns() + BUSY_TIMEOUT_NS;

	while (syscall(SYS_delete_module, name, O_NONBLOCK)) {
		int refusal = errno;

		if (refusal != EAGAIN || now_ns() > deadline)
			return is_permanent(name, refusal) ? 0 : refusal;
		unload_idle_holders(name);
		usleep(10000);
	}
	return 0;
}

/* By the table, since a mount whose server has died cannot be looked into. */
static bool is_mounted(const char *dir)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	bool found = false;

	if (!table)
		return false;
	for (const struct mntent *mount; !found && (mount = getmntent(table));)
		found = !strcmp(mount->mnt_dir, dir);
	endmntent(table);
	return found;
}

/* Whether one of the "files" is "holding" a given line. */
static bool any_holds(const json_t *search)
{
	bool holds = false;
	glob_t found;

	glob(text_of(search, "files") ?: "", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		holds |= holds_line(found.gl_pathv[i], text_of(search, "holding") ?: "");
	globfree(&found);
	return holds;
}

/* Writes the file @name in each folder where one of the "files" is "holding" a given line. */
static int write_beside(const json_t *beside, const char *name, const char *value)
{
	int problem = 0;
	glob_t found;

	glob(text_of(beside, "files") ?: "", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		autofree char *path = NULL;

		if (!holds_line(found.gl_pathv[i], text_of(beside, "holding") ?: ""))
			continue;
		if (asprintf(&path, "%s/%s", dirname(found.gl_pathv[i]), name) < 0)
			abort();
		problem = write_value(path, value, NULL) ?: problem;
	}
	globfree(&found);
	return problem;
}

/* Detached, because an undo has to finish even when the controller has gone. */
static int run_step(const json_t *step)
{
	json_auto_t *request = json_deep_copy(step);
	int64_t deadline = now_ns() + BUSY_TIMEOUT_NS;

	json_object_set_new(request, "detach", json_true());
	for (;; usleep(100000)) {
		json_auto_t *reply = verb_run(request);

		if (!integer_of(reply, "status"))
			return 0;
		if (!json_is_true(json_object_get(step, "retry")) || now_ns() > deadline)
			return EIO;
	}
}

/* A file such as a disk's scheduler shows all the choices, with the one in force in brackets. */
static json_t *present_value(const char *path)
{
	json_auto_t *text = read_file(path);
	const char *open = strchr(json_string_value(text) ?: "", '['),
		   *close = open ? strchr(open, ']') : NULL;

	return close ? json_stringn(open + 1, close - open - 1) : json_incref(text);
}

int perform_step(const json_t *step, json_t **answer)
{
	const char *action = text_of(step, "action") ?: "", *path = text_of(step, "path") ?: "";
	const char *value = text_of(step, "value") ?: "";
	const char *unless = text_of(step, "unless_exists");
	const char *only_if = text_of(step, "if_exists");

	if ((unless && !access(unless, F_OK)) || (only_if && access(only_if, F_OK)))
		return 0;
	if (text_of(step, "if_mounted") && !is_mounted(text_of(step, "if_mounted")))
		return 0;
	if (json_object_get(step, "if_any") && !any_holds(json_object_get(step, "if_any")))
		return 0;
	if (!strcmp(action, "write") && json_object_get(step, "beside"))
		return write_beside(json_object_get(step, "beside"), path, value);
	if (!strcmp(action, "write") || !strcmp(action, "set"))
		return write_value(path, value, NULL);
	if (!strcmp(action, "nothing"))
		return 0;
	if (!strcmp(action, "run"))
		return run_step(step);
	if (!strcmp(action, "ask"))
		return write_value(path, value, answer);
	if (!strcmp(action, "mkdir"))
		return mkdir(path, 0755) ? errno : 0;
	if (!strcmp(action, "link"))
		return symlink(value, path) ? errno : 0;
	if (!strcmp(action, "remove"))
		return remove(path) ? errno : 0;
	if (!strcmp(action, "load"))
		return load_module(path, value);
	if (!strcmp(action, "unload"))
		return unload_module(path);
	return EINVAL;
}

/* NULL where the step has no undo of its own: removing the folder around it covers it. */
static json_t *undo_of(const json_t *step)
{
	const char *action = text_of(step, "action"), *path = text_of(step, "path");

	if (!strcmp(action, "set"))
		return json_pack("{ss ss so}", "action", "write", "path", path, "value",
				 present_value(path));
	if (!strcmp(action, "mkdir") || !strcmp(action, "link"))
		return json_pack("{ss ss}", "action", "remove", "path", path);
	return json_incref(json_object_get(step, "undo"));
}

static json_t *make_change(const json_t *step)
{
	const char *action = text_of(step, "action"), *path = text_of(step, "path");
	int journal = journal_fd();
	off_t mark = lseek(journal, 0, SEEK_END);
	json_t *answer = NULL, *undo;
	int problem;

	if (!action || !path)
		return refuse("change needs action and path");
	if (journal < 0)
		return refuse("another run has this machine; try again when that has ended");
	undo = undo_of(step);
	if (!undo && !strcmp(action, "set"))
		return refuse("cannot read %s: %s", path, strerror(errno));
	if (undo && !journal_add(undo))
		return refuse("cannot write the journal: %s", strerror(errno));
	problem = perform_step(step, &answer);
	if (!problem)
		return json_pack("{so?}", "text", answer);
	/* What was there before, such as a folder of someone else's, is not ours to undo. */
	if (ftruncate(journal, mark))
		return refuse("cannot shorten the journal: %s", strerror(errno));
	if (text_of(step, "value"))
		return refuse("cannot %s %s (%s): %s", action, path, text_of(step, "value"),
			      strerror(problem));
	return refuse("cannot %s %s: %s", action, path, strerror(problem));
}

static bool is_under(const char *real_path, const char *folder)
{
	size_t length = strlen(folder);

	return length && !strncmp(real_path, folder, length) && real_path[length] == '/';
}

/* With "under", the path is resolved first, and has to lie in that folder. */
json_t *verb_change(const json_t *request)
{
	const char *path = text_of(request, "path") ?: "", *folder = text_of(request, "under");
	json_auto_t *resolved = NULL;
	autofree char *real = NULL;

	if (!folder)
		return make_change(request);
	real = realpath(path, NULL);
	if (!real)
		return refuse("cannot read %s: %s", path, strerror(errno));
	if (!is_under(real, folder))
		return refuse("%s leads to %s, which is outside %s", path, real, folder);
	resolved = json_deep_copy(request);
	if (json_object_set_new(resolved, "path", json_string(real)))
		return refuse("%s leads to a name that is not UTF-8", path);
	return make_change(resolved);
}

/* Refuses a "pattern" if one of its matches, with every link resolved, is not "under" a folder. */
json_t *verb_confine(const json_t *request)
{
	const char *folder = text_of(request, "under") ?: "";
	json_t *refusal = NULL;
	glob_t found;

	glob(text_of(request, "pattern") ?: "", GLOB_BRACE, NULL, &found);
	for (size_t i = 0; !refusal && i < found.gl_pathc; i++) {
		autofree char *real = realpath(found.gl_pathv[i], NULL);

		if (real && !is_under(real, folder))
			refusal = refuse("it leads to %s, which is outside %s", real, folder);
	}
	globfree(&found);
	return refusal ?: json_object();
}
