// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/drive.h"

#include "lib/file.h"
#include "runner/machine/drive_use.h"

#define SERIAL_FILES "{wwid,serial,device/wwid,device/serial,dm/uuid,md/uuid}"

void drive_free(struct drive *drive)
{
	g_free(drive->path);
	g_free(drive->inode);
	g_free(drive->dir);
	g_free(drive->disk_dir);
	g_free(drive->model);
	g_free(drive->identity);
	g_free(drive);
}

/* Without the file system's device number, which may be another after a reboot. */
static char *name_file(const char *inode, const char *birth)
{
	return g_strdup_printf("inode %s%s%s", strchr(inode, ' ') ? strchr(inode, ' ') + 1 : inode,
			       birth ? ", " : "", birth ?: "");
}

/* Kernels differ in which of the files they have, so only the first counts. */
static char *serial_of(struct agent *agent, const char *disk_dir)
{
	g_autofree char *files = g_strconcat(disk_dir, "/" SERIAL_FILES, NULL);
	g_autoptr(json_t) serials = agent_read_files(agent, files, NULL);

	JSON_FOR_EACH_KEY(file, serials) {
		g_autofree char *serial = g_strstrip(g_strdup(json_get_text(serials, file)));

		if (*serial)
			return g_steal_pointer(&serial);
	}
	return NULL;
}

static char *identity_of(struct agent *agent, const json_t *facts, int depth);

/* NULL if it is no loop device. */
static char *name_loop(struct agent *agent, const char *disk_dir, int depth)
{
	g_autoptr(json_t) loops = agent_list_loops(agent, NULL);
	const json_t *loop = find_loop(loops, disk_dir);
	g_autofree char *offset = NULL;
	g_autofree char *backing = NULL;
	g_autoptr(json_t) facts = NULL;

	if (!json_get_text(loop, "inode"))
		return NULL;
	offset = agent_read_value(agent, disk_dir, "loop/offset", NULL);
	if (json_get_text(loop, "path") && depth < MOST_STACKED_LOOPS)
		facts = agent_inspect(agent, json_get_text(loop, "path"), NULL);
	backing = facts ? identity_of(agent, facts, depth + 1) :
			  name_file(json_get_text(loop, "inode"), NULL);
	return g_strdup_printf("a loop from byte %s of %s", offset ?: "0", backing);
}

/* The PCI function that it hangs on, and behind that its SCSI address; NULL if it has neither. */
static char *place_of(const char *disk_dir)
{
	g_autofree char *function = first_match("\\A.*/([0-9a-f]+:[0-9a-f]{2}:[0-9a-f]{2}\\.\\d)/",
						disk_dir);
	g_autofree char *unit = first_match("/\\d+:(\\d+:\\d+:\\d+)/block/", disk_dir);

	return function ? g_strjoin(" ", function, unit, NULL) : NULL;
}

/* A name such as nbd0 is soon another disk's. The kernel numbers disks as they come. */
static char *name_with_sequence(struct agent *agent, const char *disk_dir)
{
	g_autofree char *name = g_path_get_basename(disk_dir);
	g_autofree char *sequence = agent_read_value(agent, disk_dir, "diskseq", NULL);

	return g_strdup_printf("%s, disk %s of its boot", name, sequence ?: "?");
}

static char *name_disk(struct agent *agent, const char *disk_dir, int depth)
{
	char *name = serial_of(agent, disk_dir);

	if (!name)
		name = name_loop(agent, disk_dir, depth);
	if (!name)
		name = place_of(disk_dir);
	return name ?: name_with_sequence(agent, disk_dir);
}

static char *identity_of(struct agent *agent, const json_t *facts, int depth)
{
	const char *dir = json_get_text(facts, "sysfs");
	double size = json_get_figure(facts, "size");
	g_autofree char *disk_dir = NULL;
	g_autofree char *start = NULL;
	g_autofree char *name = NULL;

	if (!json_get_bool(facts, "block")) {
		name = name_file(json_get_text(facts, "inode"), json_get_text(facts, "birth"));
		return g_strdup_printf("a file of %.0f bytes (%s)", size, name);
	}
	disk_dir = disk_dir_of(agent, dir);
	start = agent_read_value(agent, dir, "start", NULL);
	name = name_disk(agent, disk_dir, depth);
	return g_strdup_printf("%.0f bytes from sector %s of %s", size, start ?: "0", name);
}

struct drive *drive_open(struct agent *agent, const char *path, bool for_writing, GError **error)
{
	g_autoptr(json_t) facts = agent_inspect(agent, path, error);
	struct drive *drive;

	if (!facts || !drive_check_unused(agent, path, facts, for_writing, error)) {
		fail_within(error, "refusing the device: ");
		return NULL;
	}
	if (!(json_get_figure(facts, "size") > 0)) {
		fail_input(error, "%s is empty; give it a size first, as with fallocate", path);
		return NULL;
	}
	drive = g_new0(struct drive, 1);
	drive->path = g_strdup(json_get_text(facts, "path") ?: path);
	drive->inode = g_strdup(json_get_text(facts, "inode"));
	drive->is_block = json_get_bool(facts, "block");
	drive->dir = g_strdup(json_get_text(facts, "sysfs"));
	drive->disk_dir = disk_dir_of(agent, drive->dir);
	drive->identity = identity_of(agent, facts, 0);
	if (drive->is_block)
		drive->model = agent_read_value(agent, drive->disk_dir, "device/model", NULL);
	return drive;
}

bool drive_hold(struct agent *agent, const struct drive *drive, GError **error)
{
	json_t *request = json_pack("{ss so so}", "verb", "hold", "path", json_text(drive->path),
				    "inode", json_text(drive->inode));
	g_autoptr(json_t) reply = agent_call(agent, request, AGENT_CALL_TIMEOUT_US, error);

	return reply || fail_within(error, "refusing the device: ");
}

/* Taking them away harms their users as a write would. nvme0c1n1 is a hidden path to nvme0n1. */
Drives *controller_open_namespaces(struct agent *agent, const char *controller_dir, GError **error)
{
	g_autofree char *files = path_join(controller_dir, "nvme*n*/nsid");
	g_autoptr(json_t) namespaces = agent_read_files(agent, files, error);
	g_autoptr(Drives) drives = g_ptr_array_new_with_free_func((GDestroyNotify)drive_free);

	JSON_FOR_EACH_KEY(file, namespaces) {
		g_autofree char *subsystem = first_match("/(nvme\\d+)(?:c\\d+)?n\\d+/nsid\\z",
							 file);
		g_autofree char *number = first_match("(n\\d+)/nsid\\z", file);
		g_autofree char *path = g_strconcat("/dev/", subsystem, number, NULL);
		struct drive *drive = drive_open(agent, path, true, error);

		if (!drive)
			return NULL;
		g_ptr_array_add(drives, drive);
	}
	return namespaces ? g_steal_pointer(&drives) : NULL;
}
