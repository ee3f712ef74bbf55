/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/machine/machine.h"

/*
 * Loads a module and what it depends on, each with its parameters from the [module] keys of
 * @tuning, and proves each by build ID. A module that is built in, or loaded, is left alone.
 */
bool boot_load_module(struct boot *boot, const char *name, const GPtrArray *tuning, GError **error);
/* Undoes every change, the loading of modules too. */
bool boot_reset(struct boot *boot, GError **error);

/* Adds to @tuning the variant's [cmdline] keys that belong to modules, as modprobe would. */
void add_command_line_parameters(GPtrArray *tuning, const struct kernel *kernel,
				 const struct variant *variant);
/* The variant's [cmdline], and those [module] keys of @tuning whose module is built in. */
char *kernel_arguments(const struct kernel *kernel, const struct variant *variant,
		       const GPtrArray *tuning);
