// SPDX-License-Identifier: GPL-2.0-or-later
/* Connected to a target in the same kernel, on a second box or in an array. */
#include "runner/device/fabrics.h"

#include "lib/file.h"

static const struct setting settings[] = {
	SETTING_OF_BACKEND,
	SETTING(fabric_keys, header_digest, SETTING_BOOL, "no"),
	SETTING(fabric_keys, data_digest, SETTING_BOOL, "no"),
	{ 0 },
};

static bool find_nic(struct device *device, GError **error)
{
	struct boot *boot = device->host.boot;
	g_autofree char *files = NULL;
	g_autoptr(json_t) vectors = NULL;
	g_autoptr(GString) numbers = g_string_new(NULL);

	if (device->machine->is_guest) {
		device->interrupts = g_strdup("virtio\\d+-(input|output)");
		return device_read_node(device, "/sys/class/net/eth0/device/..", error);
	}
	files = path_join("/sys/class/net", boot->machine->nic, "device/{.,..}/msi_irqs/*");
	vectors = agent_read_files(boot->agent, files, error);
	JSON_FOR_EACH_KEY(path, vectors)
		list_append(numbers, "|", strrchr(path, '/') + 1);
	if (numbers->len)
		device->interrupts = g_strdup_printf("^ *(%s):", numbers->str);
	device->node = device->machine->device_node;
	return vectors;
}

/* The kernel wants an ID with each name. Without @id, it is the one in the name. */
static void add_host(GString *transport, const char *nqn, const char *id)
{
	g_autofree char *in_name = first_match(":uuid:([-0-9a-f]{36})$", nqn);

	if (nqn)
		g_string_append_printf(transport, ",hostnqn=%s", nqn);
	if (id || in_name)
		g_string_append_printf(transport, ",hostid=%s", id ?: in_name);
}

/* Unless the machine file names one, an array knows the box by the name that nvme-cli would give.
 */
static bool connect_to_array(struct device *device, GString *transport, GError **error)
{
	const char *named = device->machine->target->reach.hostnqn;
	struct agent *agent = device->host.boot->agent;
	g_autofree char *own = NULL;
	g_autofree char *id = NULL;

	if (!named)
		own = agent_read_value(agent, "/etc/nvme", "hostnqn", NULL);
	if (own)
		id = agent_read_value(agent, "/etc/nvme", "hostid", NULL);
	add_host(transport, named ?: own, id);
	return end_load(&device->host, "nvme_tcp", error) &&
	       fabric_connect(device, transport->str, error);
}

static bool export_and_connect(struct device *device, const struct target_address *reach,
			       GString *transport, GError **error)
{
	const char *family = strchr(reach->address, ':') ? "ipv6" : "ipv4";
	g_autofree char *port = g_strdup_printf("%d", reach->port);
	g_autofree char *uuid = g_uuid_string_random();
	g_autofree char *host_nqn = NULL;

	/* Nobody else who reaches the port may connect. */
	if (!device->target.boot->machine->spec->is_guest)
		host_nqn = g_strconcat("nqn.2014-08.org.nvmexpress:uuid:", uuid, NULL);
	add_host(transport, host_nqn, NULL);
	return end_load(&device->target, "nvmet_tcp", error) &&
	       end_load(&device->host, "nvme_tcp", error) &&
	       nvmet_export(device,
			    ARGV("addr_trtype", "tcp", "addr_adrfam", family, "addr_traddr",
				 reach->address, "addr_trsvcid", port),
			    host_nqn, error) &&
	       fabric_connect(device, transport->str, error);
}

static bool set_up(struct device *device, GError **error)
{
	static const struct target_address loopback = { .address = "127.0.0.1",
							.port = NVME_TCP_PORT };
	const struct machine_spec *machine = device->machine;
	const struct target_address *reach = machine->target ? &machine->target->reach : &loopback;
	g_autoptr(GString) transport = g_string_new(NULL);

	if (cell_has_nic(device->cell, machine) && !find_nic(device, error))
		return false;
	/* By default a lost target is tried for ten minutes, and I/O would stall instead of
	 * failing. */
	g_string_printf(transport, "transport=tcp,traddr=%s,trsvcid=%d,ctrl_loss_tmo=0",
			reach->address, reach->port);
	if (machine_has_foreign_target(machine))
		return connect_to_array(device, transport, error);
	return export_and_connect(device, reach, transport, error);
}

const struct device_kind nvme_tcp_device = {
	.name = "nvme-tcp",
	.description = "loopback nvme-tcp",
	.typical_path = "/dev/nvme%dn1",
	.shared_keys = KEYS_OF_FABRICS | KEY_WRITE_QUEUES | KEY_POLL_QUEUES,
	.own_keys = { settings, sizeof(struct fabric_keys) },
	.needs.modules = "nvme_tcp nvmet_tcp " MODULES_OF_TARGET,
	.is_default_for_target = true,
	.uses_network = true,
	.worker_thread = "nvme_tcp_wq",
	.target_thread = "nvmet_tcp_wq",
	.most_queues = MAX_QUEUE_LIMIT,
	.takes_passthrough = true,
	.fit = fabric_fit,
	.set_up = set_up,
	.describe = fabric_describe,
};
