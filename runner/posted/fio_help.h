/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What this host's fio says of itself. Without a fio, the lists are empty. */
#include "lib/text.h"

/* Its own options, and those of @engine, which may be NULL. */
Strings *fio_help_options(const char *engine);
Strings *fio_help_engines(void);
