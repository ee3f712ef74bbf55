/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/machine_spec.h"

#define MAX_SUBSYSTEMS 32
#define MAX_DISKS 32
/* The most that nvmet grants. */
#define MAX_QUEUE_LIMIT 128

struct queue_counts {
	int plain, read, poll; /* the kernel's "default/read/poll" */
};

struct layer_spec {
	const struct layer_kind *kind;
	void *keys;
};
DEFINE_LIST(LayerSpecs, struct layer_spec)

/* What the workload gets, or while a stack is being read, the next layer. */
struct stack_top {
	enum offer offer;
	int paths;
	gint64 bytes; /* of each; on a device that was given, only that of a file is known */
};

/* The [device] section of one cell. */
struct device_spec {
	const struct device_kind *kind;
	void *keys; /* the kind's own */
	LayerSpecs *layers; /* bottom first */
	struct stack_top top;

	/* The keys that kinds share. */
	const char *type, *stack, *queue_limits;
	gint64 size, latency, irq_gap;
	int max_iops; /* 0 for no ceiling */
	int io_queues, write_queues, poll_queues, queue_size, subsystems, count, node;
	int limits[MAX_SUBSYSTEMS]; /* the most queues that each subsystem grants; 0 for any number
				     */

	/* Its properties, which the kind's fit() sets. */
	unsigned int shared_keys; /* those of the kind's that have a meaning here */
	const char *circumstance; /* why some have none, as in " on a real drive" */
	bool is_given; /* the I/O reaches the machine file's drive, file or array, not memory of
			  ours */
	bool opens_path; /* the workload opens the file's path itself, and no disk that leads to it
			  */
	bool exports_path; /* nvmet opens that path, and always for writing */
	bool chooses_own_queues; /* so it may grant others than were asked for */
	bool discards_data; /* its set_up() makes disks that keep their data if this is cleared */
	bool is_zoned;

	const struct needs *more_needs; /* beyond the kind's, for its keys; or NULL */
	bool is_emulated_drive; /* the machine has to make one for it */
	bool is_counted_drive; /* and that keeps the counted clock's time */
};

bool device_spec_read(struct device_spec *device, const struct kinds *kinds, const Ini *ini,
		      const struct machine_spec *machine, GError **error);
void device_spec_clear(struct device_spec *device);
/* For a message: its type, or what stands for one. */
const char *device_spec_name(const struct device_spec *device);

/* What one subsystem should grant, given its limit. */
struct queue_counts device_spec_queues(const struct device_spec *device, int subsystem);
char *queue_counts_to_text(struct queue_counts counts);

#define fail_device_key(ini, key, error, format, ...) \
	fail_input(error, "%s: %s: " format, setting_origin(ini, "device", key), key, ##__VA_ARGS__)
