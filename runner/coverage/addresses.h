/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Where the functions and the static variables of a running kernel lie. */
#include "runner/kernel/kernel.h"

/* The files that say where each section of each module was put. */
#define MODULE_SECTIONS "/sys/module/*/sections/{.text*,.*.text,.data*,.bss*}"

struct symbol {
	guint64 address, size;
	char *name; /* as in the source */
	char *binary;
	char *linked_name; /* with what the compiler adds, such as ".isra.0" */
	guint32 place; /* in its binary, and so the same in every boot */
};

/* @sections has the text of each of MODULE_SECTIONS under its path. */
Addresses *addresses_read(const struct kernel *kernel, json_t *sections, GError **error);
/* Those of one binary that is not loaded. Only their names and places mean anything. */
Addresses *addresses_of_binary(const struct kernel *kernel, const char *binary);
/* NULL if no symbol covers it. */
const struct symbol *addresses_find(const Addresses *addresses, guint64 address);

static inline bool address_is_of_kernel(guint64 address)
{
	return address >> 63;
}
