/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * What the kinds of device and layer share. A kind changes a machine only through these and the
 * agent's verbs in agent_link.h, so it works on every machine. It loads its own modules, with
 * end_load(). What it names, such as a dm device or a mount point in /run, starts with
 * "patchbench". A guest has no udev.
 *
 * boot_reset() takes all down again by running the agent's journal, newest step first. These
 * helpers and the agent's changes journal their own undo. agent_run() and agent_do() do not, so
 * give agent_journal() the undo of a program before you run it.
 */
#include "runner/device/device.h"
#include "runner/machine/drive.h"

/* helpers.c. A module parameter, unless the user has set it; call it before end_load(). */
void end_need_parameter(const struct device_end *end, const char *key, gint64 value);
bool end_load(const struct device_end *end, const char *module, GError **error);
/* On a box, a disk that is there before we make it is someone else's. */
bool end_check_absent(const struct device_end *end, const char *disk, GError **error);
/* The kernel does not replace what has its new disk's name in /dev. */
bool end_check_node(const struct device_end *end, const char *node, GError **error);
/* The same, for one that the workload will open: it also waits until that is there. */
bool end_await_disk(const struct device_end *end, const char *node, GError **error);
/* For a device, not a layer: adds /dev/@node, whose I/O @disk counts. @granted may be NULL. */
bool device_add_disk(struct device *device, const char *node, const char *disk, const char *granted,
		     GError **error);
/* The same for @stem0 and on, as many as its count. All have the same queues. */
bool device_add_numbered_disks(struct device *device, const char *stem, const char *granted,
			       GError **error);
bool device_read_node(struct device *device, const char *pci_dir, GError **error);

/* paths.c: the drive that the host was given or is connected to, if nothing else uses it. */
struct drive *device_open_given(const struct device *device, GError **error);
void device_await_udev(const struct device *device);

/* given.c: the machine file's path, if it is unused and still the drive that the run began with. */
struct drive *given_open(struct boot *boot, GError **error);
/* Makes that the device's one disk. */
bool given_set_up(struct device *device, GError **error);

/* null_blk.c: makes /dev/nullb<index>. A @depth of 0 leaves that to the driver. */
struct null_disk {
	int index, queues, poll_queues, depth;
	gint64 zone_size; /* 0 for a disk that is not zoned */
	gint64 cache; /* a volatile one, which takes flushes and FUA; or 0 */
	bool discards;
};
bool null_blk_create(const struct device_end *end, const struct device_spec *spec,
		     struct null_disk disk, GError **error);

/* ram_disks.c: /dev/ram0 and on, one for each subsystem or disk. */
bool ram_disks_fit(const struct device_spec *spec, const Ini *ini,
		   const struct machine_spec *machine, GError **error);
bool ram_disks_create(const struct device_end *end, const struct device_spec *spec, GError **error);

/* nvme.c: records a namespace of the controller whose sysfs @attribute is @value. Gives "nvme0". */
char *nvme_add_namespace(struct device *device, const char *attribute, const char *value, int nsid,
			 GError **error);
/* From the kernel's log since the device's set-up began. */
char *nvme_granted_queues(struct device *device, const char *controller, GError **error);
