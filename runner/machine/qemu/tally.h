/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The plugin of runner/tally/, as QEMU gets it. */
#include "lib/error.h"

/* Makes the file, in memory, into which the plugin writes. */
int tally_file_new(GError **error);
/* The path of a file that lies with the plugin. */
char *tally_own_file(const char *name);

/* The value for QEMU's -plugin, to which further arguments can be added. */
GString *tally_option(int file, int cpus, int nodes);
/* What the plugin has written since the last call. */
char *tally_file_take(int file);

/* NULL if there is no plugin. */
char *tally_plugin_hash(void);
