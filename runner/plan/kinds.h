/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * The kinds of machine, device, layer and workload. Each is a file in runner/machine/,
 * runner/device/, runner/device/layer/ or runner/workload/, and a row in the table.h there.
 * Code outside that file never tests a kind's name: it calls a hook or asks for a property. A hook
 * may be NULL unless it says otherwise.
 *
 * Those folders lie above this one, so a plan is handed their tables.
 */
#include "lib/settings.h"
#include "model/measurement.h"

struct device;
struct device_spec;
struct job;
struct layer_spec;
struct machine_ops;
struct machine_spec;
struct placement;

DEFINE_LIST(Jobs, struct job)
DEFINE_LIST(JobGroups, struct job_group)

/*
 * What a kind takes to run. The plan gathers these, and they are checked before any build. Each is
 * a list separated by blanks.
 */
struct needs {
	/* Such as "CONFIG_XFS_FS=m". Only a run with this kind gets them, if its config lacks them.
	 */
	const char *kconfig;
	const char *modules; /* those that its set_up() loads; what they depend on comes along */
	const char *programs; /* a guest has no others */
	const char *packages; /* Debian's, which hold those */
	const char *remedy; /* how to get them, where no package does */
	const char
		*older_kconfig; /* a paragraph that starts with "# only:", as in a config of ours */
};

/* A kind's own keys, and the size of the struct that they fill. */
struct own_keys {
	const struct setting *settings;
	size_t size;
};

struct machine_kind {
	const char *name; /* the value of "type" */
	bool can_be_host, can_be_target;
	/* Whether it is meant where the machine's section has no "type". */
	bool (*is_default)(const struct machine_spec *machine);
	/* Needed. Reads the section into machine->keys, and sets the machine's properties. */
	bool (*read)(struct machine_spec *machine, GError **error);
	/* What it does in a run: see runner/machine/machine.h. NULL if it has no agent. */
	const struct machine_ops *ops;
};

/* The [device] keys that several kinds share. A kind that would ignore one refuses it. */
enum device_key {
	KEY_LATENCY = 1 << 0,
	KEY_IO_QUEUES = 1 << 1,
	KEY_WRITE_QUEUES = 1 << 2,
	KEY_POLL_QUEUES = 1 << 3,
	KEY_QUEUE_SIZE = 1 << 4,
	KEY_QUEUE_LIMITS = 1 << 5,
	KEY_SUBSYSTEMS = 1 << 6,
	KEY_NODE = 1 << 7,
	KEY_COUNT = 1 << 8,
	KEY_PACE = 1 << 9, /* irq_gap and max_iops */
};

/* The disks at the bottom of a cell. */
struct device_kind {
	const char *name; /* the value of "type"; NULL for one that is only ever a default */
	const char *description; /* for a report */
	const char *typical_path; /* on a machine with no other disks; %d counts its disks from 0 */
	unsigned int shared_keys; /* enum device_key */
	struct own_keys own_keys;
	struct needs needs;

	bool is_default_for_path, is_default_for_target; /* where an experiment has no "type" */
	bool needs_no_root;
	bool keeps_own_queues; /* it is measured with the queues that it has */
	bool keeps_no_statistics; /* its /sys/block/NAME/stat stays at 0 */
	bool takes_bios; /* so nothing that hangs on a queue of requests runs */
	bool is_remade_without_module; /* its disks come and go while that stays loaded */
	bool has_node; /* it hangs on one NUMA node */
	bool has_interrupts;
	bool takes_passthrough; /* each /dev/nvmeXnY has a /dev/ngXnY */
	bool uses_network;
	const char *worker_thread, *target_thread; /* the kernel's, which are watched */
	int most_queues; /* that it grants in all; 0 for any number */

	/* Sets the properties of @spec that depend on its keys or the machine, or refuses it. */
	bool (*fit)(struct device_spec *spec, const Ini *ini, const struct machine_spec *machine,
		    GError **error);
	/* Needed. Makes the disks through the agent, and records each with device_add_disk(). */
	bool (*set_up)(struct device *device, GError **error);
	/* In place of the description. */
	char *(*describe)(const struct device_spec *spec, const struct machine_spec *machine);
};

/* What a device or a layer offers to that above it. */
enum offer {
	OFFER_DISK = 1 << 0,
	OFFER_ZONED_DISK = 1 << 1,
	OFFER_FILE = 1 << 2,
};

/* One thing that "stack" puts on a cell's disks. Its keys are in [layer NAME]. */
struct layer_kind {
	const char *name;
	struct own_keys own_keys;
	struct needs needs;

	unsigned int takes; /* enum offer: what it can lie on */
	enum offer gives; /* 0 if it leaves the paths as they are; then it goes on top */
	const char *typical_path; /* as a device's, if it gives any */
	int least_disks; /* it makes one of all below it, and takes so many; 0 if it goes on each */
	gint64 usual_size; /* of each disk, where the experiment names none; 0 for the device's */
	bool keeps_data; /* it writes, and has to read that back, whatever the workload does */
	bool passes_polling;
	bool wakes_worker; /* for each request, so that it matters which of the two runs on */
	bool ages; /* a write changes what later I/O costs, as where it is copied elsewhere */
	bool only_in_guest; /* it would disturb the other users of a machine */

	/* Refuses the spec->top that it is to go on, or sets the size that it leaves there. */
	bool (*fit)(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		    GError **error);
	/*
	 * Needed. Builds on device->paths, and replaces them with what lies on top. Those have to
	 * exist at their full size, since the workload creates no file. If they are disks, it gives
	 * them to stack_add_level(). The device's other lists go on naming the disks at the bottom,
	 * where [queue] is set. It has no hook to take it down: see runner/device/helpers.h.
	 */
	bool (*set_up)(struct device *device, const struct layer_spec *layer, GError **error);
	/* Before each measurement, top first: ends what would go on behind it. */
	bool (*settle)(const struct device *device, const struct layer_spec *layer, GError **error);
	/* After each measurement: makes it invalid if the layer was not as it claims to be. */
	bool (*check)(const struct device *device, const struct layer_spec *layer,
		      const struct job *job, struct measurement *measurement, GError **error);
};

/* What drives the I/O. Its threads and its evidence go by its name. */
struct workload_kind {
	const char *name;
	const char *section; /* which has its keys */
	struct needs needs;
	const char *output_type; /* its output is the evidence NAME.TYPE */
	const char *collector; /* which turns that into samples */
	bool runs_to_its_end; /* it is timed as a whole, so it has no steady window and no counters
			       */
	bool counts_operations; /* but it lays out its own data, and marks a window for the tally */
	bool joins_output; /* its errors are a part of its output, in the order of their printing */
	bool is_pinned_by_agent; /* its command cannot say where it runs */

	/* Needed. Fills @job from a cell's keys, or refuses them. */
	bool (*read)(struct job *job, const Ini *ini, const struct device_spec *device,
		     const struct machine_spec *machine, GError **error);
	/* Needed. It goes by the times in @job, and gives both sides of a @round the same I/O. */
	Strings *(*command)(const struct job *job, const struct placement *placement,
			    const char *const *paths, int round);
	/* Needed. Makes the measurement invalid unless its output shows all that @job asks. */
	void (*check)(struct measurement *measurement, const struct job *job);
	/*
	 * How many workers of the command say where their window lies, once the agent has preloaded
	 * its library; see runner/preload/edges.h. Without this, the disks' statistics have to show
	 * it.
	 */
	int (*count_workers)(const struct job *job, const char *const *paths);
	/* In place of ini_set(), where a key has several spellings. */
	void (*set_key)(Ini *ini, const char *key, const char *raw, const char *origin);
	/* Takes out the keys that would win over @key, although that is set with more authority. */
	void (*remove_rivals)(Ini *ini, const char *key);
	/* Reads the text of a job file. That has lines to point at if it @is_file; else @path is a
	 * flag. */
	JobGroups *(*read_jobs)(const char *text, const char *path, bool is_file, GError **error);
	/* Checks the jobs of all cells at once, for what is slow to check one by one. */
	bool (*check_jobs)(const Jobs *jobs, GError **error);
	/* Fills @job from the keys of [precondition]. The first kind that can does so for all. */
	bool (*read_precondition)(struct job *job, const Ini *keys, GError **error);
	/*
	 * A command that writes a little data in each of the ways in which @jobs do I/O, reads it
	 * back and compares.
	 */
	Strings *(*data_check_command)(const Jobs *jobs, const struct placement *placement,
				       const char *const *paths);
	/* What that command's status and output show to be wrong; NULL if the data is intact. */
	char *(*data_check_fault)(int status, const char *output, const char *errors);
	/* Its version, from the evidence. */
	char *(*version)(const struct measurement *measurement);
};

/* Each table ends in a NULL. The first workload is the default. */
struct kinds {
	const struct machine_kind *const *machines;
	const struct device_kind *const *devices;
	const struct layer_kind *const *layers;
	const struct workload_kind *const *workloads;
};

#define FOR_EACH_KIND(type, kind, table) \
	for (const struct type *const *kind##_at = (table), *kind; (kind = *kind##_at); kind##_at++)
