/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/machine/machine.h"
#include "runner/machine/box/keys.h"

/* On the command line of each boot of ours; all that we add follows it. */
#define BOOT_MARK "patchbench.boot="

/* What a box runs. */
struct box_state {
	char *release, *notes, *cmdline, *boot_id;
};

/* A real machine: this host, or one behind ssh. */
struct box {
	const struct machine_spec *spec;
	const struct box_keys *keys;
	struct progress *progress;
	char *token; /* tells this run from any other */
	bool only_looks; /* nothing on it is changed, locked or left behind */

	/* The one connection. */
	struct agent *agent;
	struct process link;
	int link_errors;
	struct box_state now;

	/* What the survey found. */
	const struct arch *arch;
	bool is_root;
	struct box_state original;
	struct environment *facts; /* for the report */
	char *config_path, *config_text; /* what its kernels are configured from */

	Strings *swapped_modules; /* on a kept kernel: those that differ among the variants */
	bool is_altered; /* it may have a kernel of ours installed, or running */
	bool is_given_up;
	char *expected_boot; /* the boot ID under which the last variant was started */
	const char *outage; /* how it last came back, if that was not as planned */
	gint64 console_start;
};

extern const struct machine_ops box_ops;

static inline struct box *box_of(const struct boot *boot)
{
	return boot->machine->state;
}

/* connection.c: the connection, and the agent at its end. */
bool box_connect(struct box *box, int patience_s, GError **error);
/* Fails if the agent, as it started, could not undo all that an earlier one had changed. */
bool box_check_undone(const struct box *box, GError **error);
void box_disconnect(struct box *box);
/* Keeps other runs off the box for @seconds, even while it reboots. 0 lifts that. */
bool box_reserve(struct box *box, gint64 seconds, GError **error);
void box_state_clear(struct box_state *state);

/* survey.c: what there is to know before a plan. */
bool box_survey(struct machine *machine, GError **error);
/* The config of the kernel that the box boots by itself. */
char *box_config(struct box *box, GError **error);
bool box_has_program(struct box *box, const char *name);
char *box_identify_program(const struct machine *machine, const char *name);
/* Whether the machine file's path is on this box. */
bool box_holds_path(const struct box *box);

/* checks.c: can it do what the run will ask? */
bool box_machine_has_program(const char *name, void *machine);
bool box_check_plan(struct machine *machine, bool builds, GError **error);
bool box_check_booting(struct box *box, GError **error);
bool box_check_kernels(struct machine *machine, const Variants *variants, GError **error);

/* files.c: our kernels on its disk. */
/* Makes @kernel ready to boot. Gives the folder on the box that has its vmlinuz and initrd. */
char *box_install(struct box *box, const struct kernel *kernel, GError **error);
bool box_remove_files(struct box *box, GError **error);

/* own_programs.c. Where this host has the program, if it is one that we send; else NULL. */
char *box_own_program(const struct box *box, const char *name);
bool box_send_own_programs(struct box *box, const struct plan *plan, GError **error);

/* reboot.c */
bool box_boot_once(struct box *box, const struct kernel *kernel, const char *arguments,
		   GError **error);
bool box_boot_own_kernel(struct box *box, GError **error);
/* Waits for an answer from any boot but @stale_boot, through reset_command if need be. */
bool box_await(struct box *box, const char *stale_boot, GError **error);
