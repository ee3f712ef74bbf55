/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/kinds.h"
#include "runner/plan/topology.h"

#define NVME_TCP_PORT 4420

/* What a plan has to know of a machine's hardware. */
struct survey {
	struct topology *topology;
	gint64 memory;
	int device_node; /* of the drive that was given, or of the NIC */
	char *no_tally; /* why a guest that should have one does not; or NULL */
	char *no_turns; /* why several of its CPUs cannot be counted; or NULL */
	char *no_drive; /* why its NVMe drive cannot keep the counted clock's time; or NULL */
	struct survey *target; /* of a second box */
};

void survey_clear(struct survey *survey);
typedef struct survey Survey;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* How a host reaches its [target]. */
struct target_address {
	const char *address, *nqn, *hostnqn;
	int port, nsid;
};

DEFINE_LIST(MachineSpecs, struct machine_spec)

/* One machine of a machine file: its [machine], or its [target]. */
struct machine_spec {
	char *name;
	Ini *ini;
	const char *section;
	bool is_target;
	const struct machine_kind *kind;
	void *keys; /* the kind's own */
	Ini *tuning; /* [module], [sysctl], [sysfs] and [queue] keys for every variant */

	/* Its properties, which the kind sets. */
	/* It is made for each boot. Any other has udev and other users, and has to be put back. */
	bool is_guest;
	bool is_emulated; /* its CPUs too, as far as can be told before it boots */
	bool keeps_kernel; /* variants are switched by reloading modules */
	/* Its clock does, at 1 ns for each. So it has a tally, and the same figures on any host. */
	bool counts_instructions;
	bool shares_clock; /* its CPUs take turns, so it gives counts and no times */
	bool feels_host_load; /* other programs on this host spoil its figures */
	int parallel; /* how many may run side by side */
	double boot_seconds; /* a guess */
	double usual_slowdown, worst_slowdown; /* this host's seconds for each of its own */
	const char *boot_method; /* in a word, where its file has a choice; else NULL */

	/* From its file, or from a survey. */
	int cpus, nodes, device_node;
	gint64 memory;
	struct topology *topology;

	/* [device]: the drive or file that we were given. It is on the target, if there is one. */
	const char *path;
	const char *pci; /* the address of the drive of this host that a guest gets, and has at that
			    path */
	const char *serial; /* which that drive has to have; or NULL */
	bool disposable;

	struct target_address reach; /* of a target */
	struct machine_spec *target; /* NULL where one machine is both sides */
	MachineSpecs *variations; /* the same guest, as cells have asked for it; or NULL */
};

/* @overrides holds what --set said; its keys for the machine beat the file's. */
struct machine_spec *machine_spec_load(const struct kinds *kinds, const char *name_or_path,
				       const Ini *overrides, GError **error);
/* The guest with the [machine] keys of @cell in force. It is @machine itself, or belongs to that.
 */
const struct machine_spec *machine_spec_vary(struct machine_spec *machine,
					     const struct kinds *kinds, const Ini *cell,
					     GError **error);
/* Takes the topologies over. A survey that has none changes nothing. */
void machine_spec_take_survey(struct machine_spec *machine, struct survey *survey);
void machine_spec_free(struct machine_spec *machine);

typedef struct machine_spec MachineSpec;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MachineSpec, machine_spec_free)

/* Whether a key of --set belongs to the machine file rather than to the experiment. */
bool is_machine_key(const struct ini_entry *entry);

/* Its target is a machine with an agent, which we set up. */
static inline bool machine_has_own_target(const struct machine_spec *machine)
{
	return machine->target && machine->target->kind->ops;
}

/* Its target is only connected to. */
static inline bool machine_has_foreign_target(const struct machine_spec *machine)
{
	return machine->target && !machine->target->kind->ops;
}

/* For kinds. Reads all keys of the machine's section but "type" into @target. */
bool machine_read_keys(const struct machine_spec *machine, const struct setting *table,
		       void *target, GError **error);
/* Refuses a key that is there, or is @needed, and does not match @pattern. */
bool machine_check_key(const struct machine_spec *machine, const char *key, bool needed,
		       const char *pattern, const char *expected, GError **error);

#define fail_machine_key(machine, key, error, format, ...) \
	fail_input(error, "%s: " format, setting_origin((machine)->ini, (machine)->section, key), \
		   ##__VA_ARGS__)
