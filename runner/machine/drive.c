// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/drive.h"

#include "lib/file.h"
#include "lib/process.h"

#define MAX_LOOP_DEPTH 8
#define BLKID_FOUND_NOTHING 2
#define IDENTITY_FILES "{wwid,serial,device/wwid,device/serial,dm/uuid,md/uuid,loop/backing_file}"

struct examination {
	struct agent *agent;
	bool for_writing;
	GPtrArray *seen; /* the inodes of what has been looked at */
};

void drive_free(struct drive *drive)
{
	g_free(drive->path);
	g_free(drive->dir);
	g_free(drive->disk_dir);
	g_free(drive->model);
	g_free(drive->identity);
	g_free(drive);
}

static json_t *inspect(struct agent *agent, const char *path, GError **error)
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

static json_t *read_files(struct agent *agent, const char *dir, const char *pattern)
{
	g_autofree char *files = path_join(dir, pattern);

	return agent_read_files(agent, files, NULL);
}

/* The /dev paths of the block devices whose uevent files match. */
static void add_nodes(GPtrArray *paths, struct agent *agent, const char *dir, const char *pattern)
{
	g_autoptr(json_t) events = read_files(agent, dir, pattern);

	JSON_FOR_EACH_KEY(file, events) {
		g_autofree char *name = first_match("^DEVNAME=(.*)$", json_get_text(events, file));

		if (name && strstr(json_get_text(events, file), "DEVTYPE="))
			strings_add(paths, "/dev/%s", name);
	}
}

static char *disk_dir_of(struct agent *agent, const char *dir)
{
	g_autofree char *number = dir ? agent_read_value(agent, dir, "partition", NULL) : NULL;

	return number ? g_path_get_dirname(dir) : g_strdup(dir);
}

/* A member that is not active has no claim on it; only its label tells. */
static bool check_label(const struct examination *exam, const char *path, GError **error)
{
	const char *const *argv = ARGV("blkid", "-p", "-o", "export", path);
	g_autoptr(json_t) reply = agent_try(exam->agent, argv, 0, error);
	const char *output = json_get_text(reply, "output") ?: "";
	g_autofree char *type = first_match("^TYPE=(.*)$", output);
	int status = json_get_int(reply, "status");

	if (!reply)
		return false;
	if (matches("swap|swsuspend|.*_member|bcache", type) || strstr(output, "USAGE=raid"))
		return fail_input(error, "%s is %s", path,
				  matches("sw.*", type)	     ? "swap" :
				  streq(type, "LVM2_member") ? "an LVM member" :
				  streq(type, "linux_raid_member") ?
							       "an md member" :
							       "a member of a volume or pool");
	if (exam->for_writing && status &&
	    (status != BLKID_FOUND_NOTHING || !streq(json_get_text(reply, "errors"), "")))
		return agent_check_status(reply, argv, error) ||
		       fail_within(error, "cannot tell what is on %s: ", path);
	return true;
}

static bool examine(struct examination *exam, const char *path, int depth, GError **error);

/* Loop devices give one file or disk several names, and the kernel's claims do not reach across. */
static bool examine_loops(struct examination *exam, const json_t *facts, const char *disk_dir,
			  int depth, GError **error)
{
	g_autoptr(json_t) loops = read_files(exam->agent, "/sys/devices/virtual/block",
					     "loop*/loop/backing_file");

	JSON_FOR_EACH_KEY(file, loops) {
		g_autofree char *backing = g_strchomp(g_strdup(json_get_text(loops, file)));
		g_autofree char *settings = g_path_get_dirname(file);
		g_autofree char *dir = g_path_get_dirname(settings);
		g_autofree char *loop = g_strconcat("/dev", strrchr(dir, '/'), NULL);
		g_autoptr(json_t) under = inspect(exam->agent, backing, NULL);
		bool is_under = under && streq(dir, disk_dir);
		bool is_over = streq(json_get_text(under, "inode"), json_get_text(facts, "inode"));

		if ((is_under || is_over) &&
		    !examine(exam, is_under ? backing : loop, depth + 1, error))
			return fail_within(error, "%s is the same as %s, and ", loop, backing);
	}
	return true;
}

static bool examine(struct examination *exam, const char *path, int depth, GError **error)
{
	g_autoptr(json_t) facts = inspect(exam->agent, path, error);
	const char *dir = json_get_bool(facts, "block") ? json_get_text(facts, "sysfs") : NULL;
	g_autofree char *disk_dir = disk_dir_of(exam->agent, dir);
	g_autoptr(GPtrArray) labelled = strings_new();

	if (!facts || depth > MAX_LOOP_DEPTH ||
	    strings_have(exam->seen, json_get_text(facts, "inode")))
		return facts;
	strings_add(exam->seen, "%s", json_get_text(facts, "inode"));
	strings_add(labelled, "%s", json_get_text(facts, "path") ?: path);
	if (dir)
		add_nodes(labelled, exam->agent, dir,
			  streq(dir, disk_dir) ? "*/uevent" : "../uevent");
	FOR_EACH(char, part, labelled)
		if (!check_label(exam, part, error))
			return false;
	if (json_get_bool(facts, "busy"))
		return fail_input(error,
				  "%s is in use: it or a partition of it is mounted, or held by "
				  "another device",
				  path);
	return examine_loops(exam, facts, disk_dir, depth, error);
}

static void identify(struct drive *drive, struct agent *agent, const json_t *facts)
{
	g_autoptr(json_t) names = read_files(agent, drive->disk_dir, IDENTITY_FILES);
	g_autofree char *start = agent_read_value(agent, drive->dir, "start", NULL);
	GString *identity = g_string_new(NULL);

	g_string_printf(identity, "%.0f bytes from sector %s", json_get_figure(facts, "size"),
			start ?: "0");
	/* Kernels differ in which of the files they have, so only the first counts. */
	JSON_FOR_EACH_KEY(file, names) {
		g_autofree char *name = g_strstrip(g_strdup(json_get_text(names, file)));

		if (*name) {
			g_string_append_printf(identity, " of %s", name);
			break;
		}
	}
	drive->identity = g_string_free(identity, FALSE);
	drive->model = agent_read_value(agent, drive->disk_dir, "device/model", NULL);
}

struct drive *drive_open(struct agent *agent, const char *path, bool for_writing, GError **error)
{
	g_autoptr(GPtrArray) seen = strings_new();
	struct examination exam = { agent, for_writing, seen };
	g_autoptr(json_t) facts = examine(&exam, path, 0, error) ? inspect(agent, path, error) :
								   NULL;
	const char *real = json_get_text(facts, "path");
	struct drive *drive;

	if (!facts) {
		fail_within(error, "refusing the device: ");
		return NULL;
	}
	if (!real || strpbrk(real, "$\\") || !(json_get_figure(facts, "size") > 0)) {
		fail_input(
			error,
			"%s is empty, or has a $ or \\ in its name, which fio would read otherwise",
			path);
		return NULL;
	}
	drive = g_new(struct drive, 1);
	*drive = (struct drive){ g_strdup(real), json_get_bool(facts, "block"),
				 g_strdup(json_get_text(facts, "sysfs")) };
	drive->disk_dir = disk_dir_of(agent, drive->dir);
	if (drive->is_block && drive->dir)
		identify(drive, agent, facts);
	else
		drive->identity = g_strdup(real);
	return drive;
}
