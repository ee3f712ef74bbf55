// SPDX-License-Identifier: GPL-2.0-or-later
/* nvme-tcp and nvme-loop, each connected to a target in the same kernel. */
#include "runner/device/types.h"

#define TCP_ADDRESS "127.0.0.1"
#define TCP_PORT "4420"
/* By default a lost target is tried for ten minutes, and fio would stall instead of failing. */
#define TCP_OPTIONS "transport=tcp,traddr=" TCP_ADDRESS ",trsvcid=" TCP_PORT ",ctrl_loss_tmo=0"

static char *connect_options(const struct device_spec *spec, const char *transport, const char *nqn)
{
	GString *options = g_string_new(NULL);

	g_string_printf(options, "%s,nqn=%s,nr_io_queues=%d", transport, nqn, spec->io_queues);
	/* A count of 0 is refused, so it is left out. */
	if (spec->write_queues)
		g_string_append_printf(options, ",nr_write_queues=%d", spec->write_queues);
	if (spec->poll_queues)
		g_string_append_printf(options, ",nr_poll_queues=%d", spec->poll_queues);
	if (spec->queue_size)
		g_string_append_printf(options, ",queue_size=%d", spec->queue_size);
	if (spec->header_digest)
		g_string_append(options, ",hdr_digest");
	if (spec->data_digest)
		g_string_append(options, ",data_digest");
	return g_string_free(options, FALSE);
}

static bool connect_subsystem(struct device *device, const char *transport, int index,
			      GError **error)
{
	g_autofree char *nqn = nvmet_nqn(index);
	g_autofree char *options = connect_options(&device->cell->device, transport, nqn);
	/* The controller has no number yet when its undo is journalled, so that finds it by name.
	 */
	json_t *undo = json_pack("{ss ss ss s{ss ss}}", "action", "write", "path",
				 "delete_controller", "value", "1", "beside", "files",
				 "/sys/class/nvme/nvme*/subsysnqn", "holding", nqn);
	g_autofree char *answer = agent_change_undone_by(device->boot->agent, "ask",
							 "/dev/nvme-fabrics", options, undo, error);
	g_autofree char *controller = answer ? nvme_add_namespace(device, "subsysnqn", nqn, error) :
					       NULL;

	return controller;
}

static bool connect_all(struct device *device, const char *transport, GError **error)
{
	for (int i = 0; i < device->cell->device.subsystems; i++)
		if (!connect_subsystem(device, transport, i, error))
			return false;
	return true;
}

bool nvme_tcp_set_up(struct device *device, GError **error)
{
	if (cell_has_nic(device->cell, device->machine)) {
		device->interrupts = g_strdup("virtio\\d+-(input|output)");
		if (!device_read_node(device, "/sys/class/net/eth0/device/..", error))
			return false;
	}
	return device_load(device, "nvmet_tcp", error) && device_load(device, "nvme_tcp", error) &&
	       nvmet_export(device,
			    ARGV("addr_trtype", "tcp", "addr_adrfam", "ipv4", "addr_traddr",
				 TCP_ADDRESS, "addr_trsvcid", TCP_PORT),
			    error) &&
	       connect_all(device, TCP_OPTIONS, error);
}

bool nvme_loop_set_up(struct device *device, GError **error)
{
	return device_load(device, "nvme_loop", error) &&
	       nvmet_export(device, ARGV("addr_trtype", "loop"), error) &&
	       connect_all(device, "transport=loop", error);
}
