// SPDX-License-Identifier: GPL-2.0-or-later
/* The drive that the machine file gives; or in a guest without one, an emulated drive for each
 * cell. */
#include "runner/device/helpers.h"

#include "lib/file.h"

#define DRIVER "/sys/bus/pci/drivers/nvme"
#define PARAMETERS "/sys/module/nvme/parameters"
#define USUAL_LATENCY_US 10
#define MOST_EMULATED_DRIVES 8

static bool add_emulated_drive(struct device *device, int index, Strings *controllers,
			       GError **error)
{
	g_autofree char *serial = cell_drive_serial(device->cell, index,
						    !device->spec->discards_data);
	char *controller = nvme_add_namespace(device, "serial", serial, 1, error);

	if (!controller)
		return false;
	strings_take(controllers, controller);
	/* Equal disks are reported once. */
	if (index &&
	    streq(device->granted->pdata[device->granted->len - 1], device->granted->pdata[0]))
		strings_remove(device->granted, device->granted->len - 1);
	return true;
}

static bool set_up_emulated(struct device *device, GError **error)
{
	const struct device_spec *spec = device->spec;
	g_autoptr(Strings) controllers = strings_new();
	g_autofree char *any = NULL;
	g_autofree char *pci_dir = NULL;

	end_need_parameter(&device->host, "nvme.write_queues", spec->write_queues);
	end_need_parameter(&device->host, "nvme.poll_queues", spec->poll_queues);
	if (spec->queue_size)
		end_need_parameter(&device->host, "nvme.io_queue_depth", spec->queue_size);
	if (!end_load(&device->host, "nvme", error))
		return false;
	for (int index = 0; index < spec->count; index++)
		if (!add_emulated_drive(device, index, controllers, error))
			return false;
	any = strings_join(controllers, "|");
	/* Queue 0 is for admin commands. */
	device->interrupts = g_strdup_printf("\\b(?:%s)q[1-9]", any);
	pci_dir = g_strdup_printf("/sys/class/nvme/%s/device", strings_vector(controllers)[0]);
	return device_read_node(device, pci_dir, error);
}

static bool has_parameters(struct agent *agent, const Ini *wanted)
{
	INI_FOR_EACH(entry, wanted, "nvme") {
		g_autofree char *value = agent_read_value(agent, PARAMETERS, entry->key, NULL);

		if (!streq(value, entry->value))
			return false;
	}
	return true;
}

/* Either step may find its work done, if the run was killed half-way. */
static bool journal_probing(struct agent *agent, const char *address, GError **error)
{
	g_autofree char *bound = path_join(DRIVER, address);

	return agent_journal(agent,
			     json_pack("{ss ss ss ss}", "action", "write", "path", DRIVER "/bind",
				       "value", address, "unless_exists", bound),
			     error) &&
	       agent_journal(agent,
			     json_pack("{ss ss ss sb}", "action", "write", "path", DRIVER "/unbind",
				       "value", address, "may_fail", true),
			     error);
}

/*
 * The root file system may hang on this driver, so only the one controller is probed again. A reset
 * is not enough: a controller that gains a poll queue that way loses I/Os.
 */
static bool probe_again(struct agent *agent, const char *controller_dir, const Ini *wanted,
			GError **error)
{
	g_autoptr(Drives) namespaces = NULL;
	g_autofree char *address = NULL;
	g_autofree char *earlier_log = NULL;

	namespaces = controller_open_namespaces(agent, controller_dir, error);
	if (!namespaces)
		return fail_within(error,
				   "the controller has to be probed again for other queues: ");
	address = agent_read_value(agent, controller_dir, "address", error);
	if (!address || !journal_probing(agent, address, error))
		return false;
	INI_FOR_EACH(entry, wanted, "nvme") {
		g_autofree char *path = path_join(PARAMETERS, entry->key);

		if (!agent_set(agent, PARAMETERS, path, entry->value, error))
			return false;
	}
	if (!agent_change(agent, "write", DRIVER "/unbind", address, error))
		return false;
	/* What an earlier probe said of its queues must not pass for this one's. */
	earlier_log = agent_log(agent, error);
	return earlier_log && agent_change(agent, "write", DRIVER "/bind", address, error);
}

static void want(Ini *parameters, const char *name, int value)
{
	g_autofree char *text = g_strdup_printf("%d", value);

	ini_set(parameters, "nvme", name, text, "[device]");
}

static Ini *wanted_parameters(const struct device_spec *spec)
{
	Ini *parameters = ini_new();

	want(parameters, "write_queues", spec->write_queues);
	want(parameters, "poll_queues", spec->poll_queues);
	if (spec->queue_size)
		want(parameters, "io_queue_depth", spec->queue_size);
	return parameters;
}

static char *controller_dir_of(const struct device *device)
{
	return path_join(device->disks->len ? device->disks->pdata[0] : "/none", "device");
}

static bool set_up_real(struct device *device, GError **error)
{
	struct agent *agent = device->host.boot->agent;
	g_autoptr(Ini) wanted = wanted_parameters(device->spec);
	g_autofree char *dir = NULL;
	g_autofree char *transport = NULL;
	g_autofree char *controller = NULL;
	g_autofree char *granted = NULL;

	if (!given_set_up(device, error))
		return false;
	dir = controller_dir_of(device);
	transport = agent_read_value(agent, dir, "transport", NULL);
	if (!streq(transport, "pcie"))
		return fail_input(error,
				  "the experiment is for nvme-pci, and %s is on no PCIe NVMe "
				  "drive; give the machine another path",
				  device->machine->path);
	if (has_parameters(agent, wanted))
		return true;
	if (!probe_again(agent, dir, wanted, error) || !given_set_up(device, error))
		return false;
	controller = first_match("(nvme\\d+)q", device->interrupts);
	granted = nvme_granted_queues(device, controller ?: "", error);
	if (granted)
		strings_add(device->granted, "%s", granted);
	return granted;
}

static bool set_up(struct device *device, GError **error)
{
	return device->spec->is_given ? set_up_real(device, error) : set_up_emulated(device, error);
}

static bool fit(struct device_spec *spec, const Ini *ini, const struct machine_spec *machine,
		GError **error)
{
	spec->is_counted_drive = machine->counts_instructions;
	spec->is_emulated_drive = machine->is_guest && !machine->pci;
	spec->discards_data = spec->is_emulated_drive;
	if (spec->is_counted_drive && !ini_find(ini, "device", "latency"))
		spec->latency = USUAL_LATENCY_US;
	if (!spec->is_counted_drive) {
		spec->circumstance = " on the real clock";
		spec->shared_keys &= ~(KEY_LATENCY | KEY_PACE);
	}
	if (spec->is_emulated_drive)
		return spec->count <= MOST_EMULATED_DRIVES ||
		       fail_device_key(ini, "count", error, "a guest has at most %d such drives",
				       MOST_EMULATED_DRIVES);
	spec->circumstance = " on a real drive";
	spec->shared_keys &= ~(KEY_NODE | KEY_COUNT);
	spec->is_given = true;
	spec->opens_path = true;
	spec->chooses_own_queues = true;
	return true;
}

static char *describe(const struct device_spec *spec, const struct machine_spec *machine)
{
	if (spec->is_counted_drive)
		return g_strdup_printf("emulated %s that takes %" G_GINT64_FORMAT " us",
				       spec->kind->description, spec->latency);
	return g_strconcat(spec->is_emulated_drive ? "emulated " : "", spec->kind->description,
			   NULL);
}

const struct device_kind nvme_pci_device = {
	.name = "nvme-pci",
	.description = "nvme-pci drive",
	.typical_path = "/dev/nvme%dn1",
	.shared_keys = KEY_IO_QUEUES | KEY_WRITE_QUEUES | KEY_POLL_QUEUES | KEY_QUEUE_SIZE |
		       KEY_NODE | KEY_COUNT | KEY_LATENCY | KEY_PACE,
	.needs.modules = "nvme",
	.has_node = true,
	.has_interrupts = true,
	.takes_passthrough = true,
	.fit = fit,
	.set_up = set_up,
	.describe = describe,
};
