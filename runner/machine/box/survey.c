// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/proc_text.h"
#include "lib/file.h"
#include "lib/settings.h"
#include "lib/units.h"
#include "runner/machine/box/box.h"
#include "runner/machine/drive.h"
#include "runner/plan/sysfs_topology.h"
#include "model/cache.h"

#include <arpa/inet.h>
#include <sys/utsname.h>

#define FIRST_PATIENCE_S 30

static char *path_of_program(struct box *box, const char *name)
{
	char *path = agent_run(box->agent, ARGV("sh", "-c", "command -v -- \"$1\"", "sh", name), 0,
			       NULL);

	return path ? g_strchomp(path) : NULL;
}

bool box_has_program(struct box *box, const char *name)
{
	g_autofree char *path = box_own_program(box, name) ?: path_of_program(box, name);

	return path;
}

char *box_identify_program(const struct machine *machine, const char *name)
{
	struct box *box = machine->state;
	g_autofree char *own = box_own_program(box, name);
	g_autofree char *path = own ? NULL : path_of_program(box, name);
	g_autofree char *sum =
		path ? agent_run(box->agent, ARGV("sha256sum", "--", path), 0, NULL) : NULL;

	return own ? cached_file_hash(own, NULL) : first_match("([[:xdigit:]]{20})", sum);
}

bool box_holds_path(const struct box *box)
{
	return box->spec->path && !box->spec->target;
}

char *box_config(struct box *box, GError **error)
{
	g_autofree char *path = g_strconcat("/boot/config-", box->original.release, NULL);
	char *text = NULL;

	if (!agent_read(box->agent, path, &text, error))
		return NULL;
	text = text ?: agent_run(box->agent, ARGV("zcat", "/proc/config.gz"), 0, NULL);
	if (!text)
		fail_input(error,
			   "machine '%s' has neither %s nor /proc/config.gz; name its kernel "
			   "config with --config",
			   box->spec->name, path);
	return text;
}

static bool read_topology(struct box *box, struct survey *survey, GError **error)
{
	g_autofree char *memory = agent_read_value(box->agent, "/proc", "meminfo", error);
	g_autofree char *files = NULL;
	const struct node *first;

	if (!memory || !agent_read(box->agent, SYSFS_TOPOLOGY_FILES, &files, error))
		return false;
	survey->topology = topology_from_sysfs(files, error);
	if (!survey->topology)
		return false;
	first = survey->topology->nodes->pdata[0];
	survey->memory = 1024 * (gint64)nth_number(after_label(memory, "MemTotal:"), 0);
	survey->device_node = first->id;
	return true;
}

/* The interface with the most specific IPv4 route to @address. */
static char *route_to(struct box *box, const char *address)
{
	g_autofree char *table = agent_read_value(box->agent, "/proc/net", "route", NULL);
	g_auto(GStrv) rows = split_lines(table);
	struct in_addr wanted;
	char *nic = NULL;
	int best = -1;

	for (char **row = rows; *row && inet_pton(AF_INET, address, &wanted) == 1; row++) {
		g_auto(GStrv) fields = split_words(*row);
		guint32 mask;

		if (row == rows || g_strv_length(fields) < 8)
			continue;
		mask = (guint32)g_ascii_strtoull(fields[7], NULL, 16);
		if ((wanted.s_addr & mask) != g_ascii_strtoull(fields[1], NULL, 16) ||
		    __builtin_popcount(mask) <= best)
			continue;
		best = __builtin_popcount(mask);
		g_free(nic);
		nic = g_strdup(fields[0]);
	}
	return nic;
}

/* How far up the tree the bus knows the node depends on the driver. */
static void find_node(struct box *box, struct survey *survey, const char *dir)
{
	g_autofree char *files = g_strconcat(dir, "/{.,..}/device/{.,..,device}/numa_node", NULL);
	g_autofree char *text = NULL;
	g_autofree char *number = NULL;
	gint64 node;

	agent_read(box->agent, files, &text, NULL);
	number = first_match("^(\\d+)$", text);
	if (number && parse_integer(number, &node) && topology_node(survey->topology, (int)node))
		survey->device_node = (int)node;
}

static bool survey_nic(struct machine *machine, GError **error)
{
	const struct machine_spec *spec = machine->spec;
	const char *address = spec->target ? spec->target->reach.address : spec->reach.address;
	struct box *box = machine->state;
	g_autofree char *dir = NULL;
	g_autofree char *of_interface = NULL;
	g_autofree char *of_device = NULL;

	machine->nic = g_strdup(box->keys->nic);
	if (!machine->nic && address)
		machine->nic = route_to(box, address);
	if (!machine->nic && spec->target)
		return fail_machine_key(spec, "nic", error,
					"no IPv4 route leads to %s; name the interface with nic",
					address);
	if (!machine->nic)
		return true;
	dir = path_join("/sys/class/net", machine->nic);
	of_interface = agent_read_value(box->agent, dir, "uevent", NULL);
	if (!of_interface)
		return fail_machine_key(
			spec, "nic", error,
			"there is no interface %s; \"ip link\" on the box lists them",
			machine->nic);
	of_device = agent_read_value(box->agent, dir, "device/uevent", NULL);
	box->facts->nic = first_match("^DRIVER=(.*)$", of_device);
	find_node(box, &machine->survey, dir);
	return true;
}

static bool survey_drive(struct machine *machine, GError **error)
{
	const struct machine_spec *spec = machine->spec;
	struct box *box = machine->state;
	g_autoptr(Drive) drive = drive_open(box->agent, spec->path, spec->disposable, error);

	if (!drive)
		return fail_within(error, "%s: ", setting_origin(spec->ini, "device", "path"));
	machine->drive_identity = g_strdup(drive->identity);
	box->facts->drive = g_strdup(drive->model);
	if (drive->disk_dir && !spec->is_target)
		find_node(box, &machine->survey, drive->disk_dir);
	return true;
}

static void note_facts(struct box *box)
{
	g_autofree char *perf = agent_run(box->agent, ARGV("perf", "--version"), 0, NULL);
	g_autofree char *hints = NULL;
	g_autofree char *sign = NULL;

	agent_read(box->agent,
		   "{/proc/cpuinfo,/sys/class/dmi/id/sys_vendor,/sys/hypervisor/type,/proc/"
		   "device-tree/compatible}",
		   &hints, NULL);
	sign = first_match("(\\bhypervisor\\b|^QEMU|^Amazon EC2|^Google|^linux,dummy-virt)", hints);
	box->facts->perf = first_match("version (\\S+)", perf);
	box->facts->arch = g_strdup(box->arch ? box->arch->name : NULL);
	box->facts->is_virtual = sign;
}

/* What a run that was killed has left: its kernel, or changes in the journal. */
static bool settle_earlier_run(struct box *box, GError **error)
{
	bool runs_our_kernel = strstr(box->now.cmdline, BOOT_MARK) && box->keys->host;

	if (runs_our_kernel)
		progress_note(box->progress,
			      "machine '%s' still runs a kernel of a run that was killed; %s",
			      box->spec->name,
			      box->only_looks ? "the next run will reboot it" : "rebooting it");
	if (!box->only_looks)
		return runs_our_kernel ? box_boot_own_kernel(box, error) :
					 box_check_undone(box, error);
	if (json_get_bool(box->agent->hello, "has_changes"))
		progress_note(box->progress,
			      "machine '%s' still has changes of an earlier run; the next run will "
			      "try to undo them",
			      box->spec->name);
	return true;
}

static struct kernel_facts *describe_running_kernel(const struct box_state *state)
{
	struct kernel_facts *kernel = kernel_facts_new();

	kernel->release = g_strdup(state->release);
	/* An ELF note: the sizes of its name and its text, type 3, and "GNU". */
	kernel->build_id = first_match("040000001400000003000000474e5500(\\w{40})", state->notes);
	return kernel;
}

bool box_survey(struct machine *machine, GError **error)
{
	struct box *box = machine->state;
	struct utsname host;

	uname(&host);
	box->arch = arch_find(host.machine);
	if (!box_connect(box, FIRST_PATIENCE_S, error) || !settle_earlier_run(box, error))
		return false;
	box->original = (struct box_state){ .release = g_strdup(box->now.release),
					    .notes = g_strdup(box->now.notes),
					    .cmdline = g_strdup(box->now.cmdline) };
	machine->own_kernel = describe_running_kernel(&box->original);
	note_facts(box);
	return read_topology(box, &machine->survey, error) && survey_nic(machine, error) &&
	       (!box_holds_path(box) || survey_drive(machine, error));
}
