// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/qemu/passthrough.h"

#include "lib/file.h"
#include "lib/process.h"
#include "model/paths.h"
#include "runner/machine/drive.h"
#include "runner/machine/drive_use.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define DEVICES "/sys/bus/pci/devices"
#define OWN_DRIVER "/sys/bus/pci/drivers/nvme"
#define VFIO_DRIVER "/sys/bus/pci/drivers/vfio-pci"
#define NVME_CLASS "0x010802"
/* These do no DMA of their own, so VFIO lets them stay in the group. */
#define IDLE_DRIVERS "vfio-pci|pci-stub|pcieport"

struct passthrough {
	const char *address, *serial;
	char *dir; /* in sysfs */
	struct process process;
	struct agent *agent;
	struct drive *drive;
	bool is_taken;
};

/* NULL if it has none. */
static char *driver_of(const char *address)
{
	g_autofree char *link = path_join(DEVICES, address, "driver");
	g_autofree char *target = g_file_read_link(link, NULL);

	return target ? g_path_get_basename(target) : NULL;
}

static bool has_vfio(void)
{
	g_autofree char *modprobe = find_program("modprobe");
	g_autofree char *output =
		modprobe ? process_output(ARGV(modprobe, "--dry-run", "vfio-pci"), NULL) : NULL;

	return output || is_dir(VFIO_DRIVER);
}

char *passthrough_obstacle(void)
{
	g_autoptr(Strings) groups = list_dir("/sys/kernel/iommu_groups");
	g_autoptr(Strings) lacks = strings_new();

	if (!groups->len)
		strings_add(lacks, "an IOMMU (turn it on in the firmware, and on Intel boot with "
				   "intel_iommu=on)");
	if (!has_vfio())
		strings_add(lacks, "the module vfio-pci");
	if (geteuid())
		strings_add(lacks, "root");
	return lacks->len ? strings_join(lacks, ", and ") : NULL;
}

static bool check_host(const struct passthrough *passthrough, GError **error)
{
	g_autofree char *file = path_join(passthrough->dir, "class");
	g_autofree char *class = read_file_or_null(file);
	g_autofree char *obstacle = passthrough_obstacle();

	if (!class || !g_str_has_prefix(class, NVME_CLASS))
		return fail_input(error, "this host has no NVMe drive there; \"lspci -D -d "
					 "::0108\" lists its drives");
	return !obstacle || fail_broken(error, "giving it to a guest takes %s", obstacle);
}

/* The IOMMU cannot tell the devices of one group apart, so the guest could reach the others. */
static bool check_group(const struct passthrough *passthrough, GError **error)
{
	g_autofree char *dir = path_join(passthrough->dir, "iommu_group/devices");
	g_autoptr(Strings) members = list_dir(dir);

	FOR_EACH(char, member, members) {
		g_autofree char *driver = driver_of(member);

		if (driver && !streq(member, passthrough->address) &&
		    !matches(IDLE_DRIVERS, driver))
			return fail_input(error,
					  "%s is in the same IOMMU group, and the driver %s has "
					  "it; unbind that, or move the drive to another slot",
					  member, driver);
	}
	return members->len ||
	       fail_input(error, "it is in no IOMMU group; move the drive to another slot");
}

/* A program can send commands through these with no block device open. */
static bool check_character_devices(const struct passthrough *passthrough, GError **error)
{
	g_autofree char *files = path_join(passthrough->dir, "nvme/nvme*/{uevent,ng*/uevent}");
	g_autoptr(json_t) events = agent_read_files(passthrough->agent, files, error);

	JSON_FOR_EACH_KEY(file, events) {
		g_autofree char *name = first_match("^DEVNAME=(.*)$", json_get_text(events, file));
		g_autofree char *path = path_join("/dev", name);
		g_autofree char *inode = NULL;
		struct stat node;

		if (!name || stat(path, &node))
			continue;
		inode = g_strdup_printf("%u:%u %ju", major(node.st_dev), minor(node.st_dev),
					(uintmax_t)node.st_ino);
		if (!drive_check_closed(passthrough->agent, path, inode, error))
			return false;
	}
	return events;
}

/* Addresses can shift when a card is added. */
static bool check_serial(const struct passthrough *passthrough, const char *controller,
			 GError **error)
{
	g_autofree char *pattern = path_join(controller, "serial");
	g_autoptr(json_t) files = agent_read_files(passthrough->agent, pattern, error);

	JSON_FOR_EACH_KEY(file, files) {
		g_autofree char *serial = g_strstrip(g_strdup(json_get_text(files, file)));

		if (passthrough->serial && !streq(serial, passthrough->serial))
			return fail_input(error,
					  "the drive there has the serial number %s, and not %s",
					  serial, passthrough->serial);
	}
	return files;
}

/* Only its own driver shows what is on it, and who uses that. */
static struct drive *open_unused(const struct passthrough *passthrough, GError **error)
{
	g_autofree char *driver = driver_of(passthrough->address);
	g_autofree char *controller = path_join(passthrough->dir, "nvme/nvme*");
	g_autofree char *numbers = path_join(controller, "nvme*n*/nsid");
	g_autofree char *appeared = NULL;
	g_autoptr(Drives) namespaces = NULL;

	if (!streq(driver, "nvme")) {
		fail_input(error,
			   "its driver is %s, so nothing shows that it is unused; bind it to nvme. "
			   "If a killed run has left it so, the next run does that",
			   driver ?: "none");
		return NULL;
	}
	/* The driver may have got it back only a moment ago. */
	appeared = agent_await(passthrough->agent, numbers, false, error);
	if (appeared && check_serial(passthrough, controller, error))
		namespaces = controller_open_namespaces(passthrough->agent, controller, error);
	if (!namespaces || !check_character_devices(passthrough, error) ||
	    !check_group(passthrough, error))
		return NULL;
	if (namespaces->len == 1)
		return g_ptr_array_steal_index(namespaces, 0);
	fail_input(error, "it has %u namespaces, and nothing says which to measure; leave it one",
		   namespaces->len);
	return NULL;
}

/* It locks this host, and first undoes what a killed run has left. */
static bool start_agent(struct passthrough *passthrough, bool only_looks, GError **error)
{
	g_autofree char *program = agent_path();
	g_autofree char *token = g_uuid_string_random();
	g_autofree char *who = g_strdup_printf("%s, process %d", g_get_user_name(), getpid());
	const char *const *argv = ARGV(program, only_looks ? "look" : "serve", ROOT_JOURNAL);
	const char *failure;
	int ends[2];
	bool started;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_broken(error, "cannot make the agent's channel: %s", g_strerror(errno));
	passthrough->agent = agent_new(ends[0]);
	passthrough->process = (struct process){ .argv = argv, .channel_fd = ends[1] };
	started = process_start(&passthrough->process, STDERR_FILENO, error);
	passthrough->process.argv = NULL;
	close(ends[1]);
	if (!started || !agent_greet(passthrough->agent, token, who, AGENT_CALL_TIMEOUT_US, error))
		return false;
	failure = json_get_text(passthrough->agent->hello, "undo_failure");
	return !failure || fail_broken(error, "%s", failure);
}

struct passthrough *passthrough_open(struct machine *machine, GError **error)
{
	struct passthrough *passthrough = g_new0(struct passthrough, 1);

	passthrough->address = machine->spec->pci;
	passthrough->serial = machine->spec->serial;
	passthrough->dir = path_join(DEVICES, passthrough->address);
	if (check_host(passthrough, error) && start_agent(passthrough, machine->only_looks, error))
		passthrough->drive = open_unused(passthrough, error);
	if (passthrough->drive) {
		machine->drive_identity = g_strdup(passthrough->drive->identity);
		return passthrough;
	}
	g_prefix_error(error, "%s: pci = %s: ", setting_origin(machine->spec->ini, "device", "pci"),
		       passthrough->address);
	passthrough_free(passthrough);
	return NULL;
}

/* They run newest first. Unbinding waits until QEMU has let go of the drive. */
static bool journal_return(const struct passthrough *passthrough, const char *override,
			   GError **error)
{
	const char *address = passthrough->address;
	g_autofree char *at_home = path_join(OWN_DRIVER, address);
	g_autofree char *away = path_join(VFIO_DRIVER, address);
	struct agent *agent = passthrough->agent;

	return agent_journal(agent,
			     json_pack("{ss ss ss ss}", "action", "write", "path",
				       OWN_DRIVER "/bind", "value", address, "unless_exists",
				       at_home),
			     error) &&
	       agent_journal(agent,
			     json_pack("{ss ss ss}", "action", "write", "path", override, "value",
				       "\n"),
			     error) &&
	       agent_journal(agent,
			     json_pack("{ss ss ss ss}", "action", "write", "path",
				       VFIO_DRIVER "/unbind", "value", address, "if_exists", away),
			     error);
}

/* A build lies between the first look and this one. */
static bool check_still_unused(const struct passthrough *passthrough, GError **error)
{
	g_autoptr(Drive) drive = open_unused(passthrough, error);

	return drive &&
	       (streq(drive->identity, passthrough->drive->identity) ||
		fail_broken(error, "it is another drive than at the start; start a new run"));
}

bool passthrough_take(struct passthrough *passthrough, GError **error)
{
	g_autofree char *override = path_join(passthrough->dir, "driver_override");
	struct agent *agent = passthrough->agent;

	passthrough->is_taken =
		passthrough->is_taken ||
		((is_dir(VFIO_DRIVER) || agent_do(agent, ARGV("modprobe", "vfio-pci"), 0, error)) &&
		 check_still_unused(passthrough, error) &&
		 journal_return(passthrough, override, error) &&
		 agent_change(agent, "write", override, "vfio-pci", error) &&
		 agent_change(agent, "write", OWN_DRIVER "/unbind", passthrough->address, error) &&
		 agent_change(agent, "write", VFIO_DRIVER "/bind", passthrough->address, error));
	return passthrough->is_taken || fail_within(error, "pci = %s: ", passthrough->address);
}

bool passthrough_give_back(struct passthrough *passthrough, GError **error)
{
	passthrough->is_taken = false;
	return agent_undo(passthrough->agent, error);
}

const char *passthrough_model(const struct passthrough *passthrough)
{
	return passthrough->drive->model;
}

void passthrough_free(struct passthrough *passthrough)
{
	g_clear_pointer(&passthrough->agent, agent_free);
	process_clear(&passthrough->process);
	g_clear_pointer(&passthrough->drive, drive_free);
	g_free(passthrough->dir);
	g_free(passthrough);
}
