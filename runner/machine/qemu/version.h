/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/tally/protocol.h"

/* Of this host's QEMU, such as "7.2.22". NULL if there is none that runs. */
const char *qemu_version_text(void);

/* As QEMU_VERSION() gives it, or 0. */
int qemu_version_number(void);

/* The environment for a QEMU that loads the plugin. */
const char *const *qemu_environment(void);
