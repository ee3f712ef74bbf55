// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/drive_use.h"

#include "lib/file.h"
#include "lib/interrupt.h"
#include "lib/process.h"

#define BLKID_FOUND_NOTHING 2
/* udev and indexers open a device or a file for a moment. */
#define OPENER_PATIENCE_US (2 * G_TIME_SPAN_SECOND)
#define OPENER_PAUSE_US (200 * G_TIME_SPAN_MILLISECOND)
#define NVMET_NAMESPACES "/sys/kernel/config/nvmet/subsystems/*/namespaces/*/enable"

struct use_check {
	struct agent *agent;
	bool for_writing;
	const json_t *loops;
	Strings *seen; /* the inodes of what has been looked at */
};

char *disk_dir_of(struct agent *agent, const char *dir)
{
	g_autofree char *number = dir ? agent_read_value(agent, dir, "partition", NULL) : NULL;

	return number ? g_path_get_dirname(dir) : g_strdup(dir);
}

const json_t *find_loop(const json_t *loops, const char *disk_dir)
{
	g_autofree char *name = g_path_get_basename(disk_dir ?: "");
	g_autofree char *node = g_strconcat("/dev/", name, NULL);

	JSON_FOR_EACH(loop, loops)
		if (streq(json_get_text(loop, "node"), node))
			return loop;
	return NULL;
}

/* Adds the /dev path and the inode of each block device whose uevent file matches. */
static bool add_devices(struct agent *agent, const char *dir, const char *pattern, Strings *paths,
			Strings *inodes, GError **error)
{
	g_autofree char *files = path_join(dir, pattern);
	g_autoptr(json_t) events = agent_read_files(agent, files, error);

	JSON_FOR_EACH_KEY(file, events) {
		const char *event = json_get_text(events, file);
		g_autofree char *name = first_match("^DEVNAME=(.*)$", event);
		g_autofree char *major = first_match("^MAJOR=(\\d+)$", event);
		g_autofree char *minor = first_match("^MINOR=(\\d+)$", event);

		if (!name || !major || !minor || !strstr(event, "DEVTYPE="))
			continue;
		strings_add(paths, "/dev/%s", name);
		strings_add(inodes, "%s:%s 0", major, minor);
	}
	return events;
}

/* What a label says that the device is a part of; NULL if nothing. */
static const char *membership_in(const char *blkid_output)
{
	g_autofree char *type = first_match("^TYPE=(.*)$", blkid_output);

	if (matches("swap|swsuspend", type))
		return "swap";
	if (streq(type, "LVM2_member"))
		return "an LVM member";
	if (streq(type, "linux_raid_member"))
		return "an md member";
	if (matches(".*_member|bcache", type) || strstr(blkid_output, "USAGE=raid"))
		return "a member of a volume or pool";
	return NULL;
}

/* A member that is not active has no claim on it; only its label tells. */
static bool check_label(const struct use_check *check, const char *path, GError **error)
{
	const char *const *argv = ARGV("blkid", "-p", "-o", "export", path);
	g_autoptr(json_t) reply = agent_try(check->agent, argv, 0, error);
	const char *membership = membership_in(json_get_text(reply, "output") ?: "");
	int status = json_get_int(reply, "status");

	if (!reply)
		return false;
	if (membership)
		return fail_input(error, "%s is %s", path, membership);
	if (check->for_writing && status &&
	    (status != BLKID_FOUND_NOTHING || !streq(json_get_text(reply, "errors"), "")))
		return agent_check_status(reply, argv, error) ||
		       fail_within(error, "cannot tell what is on %s: ", path);
	return true;
}

static json_t *ask_for_openers(struct agent *agent, const Strings *inodes, const char *file,
			       GError **error)
{
	gint64 deadline = g_get_monotonic_time() + OPENER_PATIENCE_US;

	do {
		json_t *request = json_pack("{ss so so}", "verb", "openers", "inodes",
					    json_texts(strings_vector(inodes)), "file",
					    json_text(file));
		g_autoptr(json_t) reply = agent_call(agent, request, AGENT_CALL_TIMEOUT_US, error);
		bool is_open = json_get_text(reply, "opener") ||
			       json_get_bool(reply, "open_elsewhere");

		if (!is_open || g_get_monotonic_time() > deadline)
			return g_steal_pointer(&reply);
	} while (pause_for(OPENER_PAUSE_US, error));
	return NULL;
}

/* @file is given where the kernel can say whether anyone at all has it open. */
static bool check_not_open(const struct use_check *check, const char *subject,
			   const Strings *inodes, const char *file, GError **error)
{
	g_autoptr(json_t) reply = ask_for_openers(check->agent, inodes, file, error);

	if (!reply)
		return false;
	if (json_get_text(reply, "opener"))
		return fail_input(
			error,
			"%s is in use: %s has it open; end that first, or name another device",
			subject, json_get_text(reply, "opener"));
	if (json_get_bool(reply, "open_elsewhere"))
		return fail_input(error,
				  "%s is in use: a program or a driver has it open; end that "
				  "first, or name another device",
				  subject);
	if (json_is_false(json_object_get(reply, "open_elsewhere")))
		return true;
	if (json_get_bool(reply, "hidden"))
		return fail_input(error,
				  "cannot tell whether another program has %s open; run as root, "
				  "or name a file that you own",
				  subject);
	JSON_FOR_EACH(loop, check->loops)
		if (!json_get_text(loop, "inode"))
			return fail_input(error,
					  "cannot tell whether %s lies under %s; detach that first",
					  subject, json_get_text(loop, "node") ?: "a loop device");
	return true;
}

/* nvmet makes no claim on a block device that it exports, and is no process. */
static bool check_not_exported(struct agent *agent, const char *subject, Strings *inodes,
			       GError **error)
{
	g_autoptr(json_t) switches = agent_read_files(agent, NVMET_NAMESPACES, error);

	JSON_FOR_EACH_KEY(file, switches) {
		g_autofree char *dir = g_path_get_dirname(file);
		g_autofree char *exported = agent_read_value(agent, dir, "device_path", NULL);
		g_autoptr(json_t) facts = NULL;

		if (!streq(json_get_text(switches, file), "1\n") || streq(exported, HELD_PATH))
			continue;
		facts = agent_inspect(agent, exported ?: "", error);
		if (!facts)
			return fail_within(error, "cannot tell whether %s exports %s: ", dir,
					   subject);
		if (strings_have(inodes, json_get_text(facts, "inode")))
			return fail_input(error,
					  "%s is in use: %s exports it; stop that first, or name "
					  "another device",
					  subject, dir);
	}
	return switches;
}

static bool examine_path(struct use_check *check, const char *path, GError **error);

/*
 * Loop devices give one file or disk several names, and the kernel's claims do not reach across.
 * @file is @subject's path if it is a plain file.
 */
static bool examine_users(struct use_check *check, const char *subject, Strings *inodes,
			  const char *file, GError **error)
{
	JSON_FOR_EACH(loop, check->loops) {
		const char *node = json_get_text(loop, "node");

		if (!node || !strings_have(inodes, json_get_text(loop, "inode") ?: ""))
			continue;
		if (!examine_path(check, node, error))
			return fail_within(error, "%s lies on %s, and ", node, subject);
		/* The loop device itself has it open. */
		file = NULL;
	}
	return !check->for_writing || (check_not_open(check, subject, inodes, file, error) &&
				       check_not_exported(check->agent, subject, inodes, error));
}

static bool examine_backing(struct use_check *check, const json_t *loop, GError **error)
{
	const char *inode = json_get_text(loop, "inode");
	g_autofree char *number = first_match("\\A(\\d+:\\d+) 0\\z", inode);
	g_autofree char *dir = path_join("/sys/dev/block", number);
	g_autoptr(Strings) paths = strings_new();
	g_autoptr(Strings) inodes = strings_new();

	if (json_get_text(loop, "path"))
		return examine_path(check, json_get_text(loop, "path"), error);
	if (!inode)
		return !check->for_writing || fail_input(error, "there is no telling what that is");
	if (number && !add_devices(check->agent, dir, "uevent", paths, inodes, error))
		return false;
	if (paths->len)
		return examine_path(check, paths->pdata[0], error);
	strings_add(inodes, "%s", inode);
	return examine_users(check, "a file that has lost its name", inodes, NULL, error);
}

static bool examine(struct use_check *check, const char *path, const json_t *facts, GError **error)
{
	const char *dir = json_get_bool(facts, "block") ? json_get_text(facts, "sysfs") : NULL;
	const char *inode = json_get_text(facts, "inode");
	g_autofree char *disk_dir = disk_dir_of(check->agent, dir);
	const json_t *loop = find_loop(check->loops, disk_dir);
	/* It and all that overlaps it: its partitions, or the disk that it is a partition of. */
	g_autoptr(Strings) paths = strings_new();
	g_autoptr(Strings) inodes = strings_new();

	if (strings_have(check->seen, inode))
		return true;
	strings_add(check->seen, "%s", inode);
	strings_add(paths, "%s", json_get_text(facts, "path") ?: path);
	strings_add(inodes, "%s", inode);
	if (dir && !add_devices(check->agent, dir, streq(dir, disk_dir) ? "*/uevent" : "../uevent",
				paths, inodes, error))
		return false;
	FOR_EACH(char, part, paths)
		if (!check_label(check, part, error))
			return false;
	if (json_get_bool(facts, "busy"))
		return fail_input(error,
				  "%s is in use: it or a partition of it is mounted, or held by "
				  "another device; release it first, or name another device",
				  path);
	if (loop && !examine_backing(check, loop, error))
		return fail_within(error, "%s is a loop device; under it, ", path);
	return examine_users(check, path, inodes, dir ? NULL : path, error);
}

static bool examine_path(struct use_check *check, const char *path, GError **error)
{
	g_autoptr(json_t) facts = agent_inspect(check->agent, path, error);

	return facts && examine(check, path, facts, error);
}

bool drive_check_unused(struct agent *agent, const char *path, const json_t *facts,
			bool for_writing, GError **error)
{
	g_autoptr(json_t) loops = agent_list_loops(agent, error);
	g_autoptr(Strings) seen = strings_new();
	struct use_check check = { agent, for_writing, loops, seen };

	return loops && examine(&check, path, facts, error);
}

bool drive_check_closed(struct agent *agent, const char *path, const char *inode, GError **error)
{
	g_autoptr(Strings) inodes = strings_of(ARGV(inode));

	return check_not_open(&(struct use_check){ .agent = agent }, path, inodes, NULL, error);
}
