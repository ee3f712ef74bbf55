/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/process.h"
#include "lib/progress.h"
#include "runner/kernel/kernel.h"
#include "runner/machine/agent_link.h"
#include "runner/plan/plan.h"

/* Where a plan's variants are started. Several threads may start them at once. */
struct machine {
	const struct plan *plan;
	struct progress *progress;
	char *initramfs;
	bool kvm;
	bool kvm_on_trial; /* no guest has answered under it yet */
};

/* One variant, running. */
struct boot {
	struct agent *agent;
	const struct kernel *kernel;
	GPtrArray *sent_modules, *loaded_modules;
	struct process qemu;
	int console;
};

/* @programs are those of this host that the measurements run. */
struct machine *machine_new(const struct plan *plan, const char *const *programs,
			    struct progress *progress, GError **error);
void machine_free(struct machine *machine);
typedef struct machine Machine;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Machine, machine_free)

/*
 * Starts @kernel with @arguments on its command line, and proves by build ID that it is what runs.
 * *@boot is set even on failure, for boot_explain().
 */
bool machine_start(struct machine *machine, const struct kernel *kernel, const char *arguments,
		   struct boot **boot, GError **error);
void boot_stop(struct boot *boot);
typedef struct boot Boot;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Boot, boot_stop)

char *boot_console(const struct boot *boot);
/* Adds to @error what the console says of it. */
void boot_explain(const struct boot *boot, GError *error);
