/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"

/* The path of a cached initramfs: the agent as /init, and this host's @programs with their
 * libraries. */
char *initramfs_get(const char *const *programs, GError **error);
/* The file of this host that a guest gets for the program @name; NULL if there is none. */
char *initramfs_find_program(const char *name);

/* Of a program and its libraries; NULL if it is not there. */
char *initramfs_program_hash(const char *name);
