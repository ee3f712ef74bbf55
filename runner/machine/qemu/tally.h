/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The plugin of runner/tally/, as QEMU gets it. */
#include "lib/error.h"

/* Makes the file, in memory, into which the plugin writes. */
int tally_file_new(GError **error);
/* The value for QEMU's -plugin. */
char *tally_option(int file, int cpus, int nodes);
/* What the plugin has written since the last call. */
char *tally_file_take(int file);

/* Counts a known program, and sets @fault if that goes wrong. False if it could not be tried. */
bool tally_try(bool on_several_cpus, char **fault, GError **error);
/* NULL if there is no plugin. */
char *tally_plugin_hash(void);
