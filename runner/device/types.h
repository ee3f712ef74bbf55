/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What the types of device share, among themselves only. */
#include "runner/device/device.h"

bool null_blk_set_up(struct device *device, GError **error);
bool nvme_tcp_set_up(struct device *device, GError **error);
bool nvme_loop_set_up(struct device *device, GError **error);
bool nvme_pci_set_up(struct device *device, GError **error);

/* device.c */
void device_need_parameter(struct device *device, const char *key, gint64 value);
bool device_load(struct device *device, const char *module, GError **error);
/* Records a disk once it can be opened. */
bool device_add_disk(struct device *device, const char *node, const char *disk, const char *granted,
		     GError **error);
bool device_read_node(struct device *device, const char *pci_dir, GError **error);

/* null_blk.c: makes /dev/nullb<index>. */
bool null_blk_create(struct device *device, int index, int queues, int poll_queues, GError **error);

/* nvmet.c: exports the cell's subsystems on a port with these NAME, VALUE pairs. */
bool nvmet_export(struct device *device, const char *const *port_attributes, GError **error);
char *nvmet_nqn(int subsystem);

/* nvme.c: records the namespace of the controller whose sysfs @attribute is @value. Gives "nvme0".
 */
char *nvme_add_namespace(struct device *device, const char *attribute, const char *value,
			 GError **error);
