/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/machine/qemu/keys.h"
#include "runner/plan/plan.h"

#define QEMU_PROGRAM "qemu-system-x86_64"
#define QEMU_BARE_MACHINE \
	"-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-machine", \
		"q35,sata=off,smbus=off,vmport=off"
#define QEMU_COUNTED_CLOCK "-icount", "shift=0,sleep=off", "-rtc", "clock=vm"
/* The oldest model with SMT and all that distributions' programs assume. */
#define EMULATED_CPU "Nehalem"

/* What differs from one boot of a plan's guest to the next. */
struct qemu_boot {
	const struct machine_spec *machine;
	const char *image, *initramfs;
	const char *arguments; /* for the kernel's command line */
	bool kvm;
	int tally; /* the file for the plugin; -1 for no plugin */
};

/* The console goes to standard output, and the agent's port to PROCESS_PASSED_FD. */
Strings *qemu_command(const struct plan *plan, const struct qemu_boot *boot);
/* Why KVM is of no use on this host, or NULL if it should work. */
const char *qemu_kvm_obstacle(void);
