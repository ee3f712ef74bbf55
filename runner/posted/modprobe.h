/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/ini.h"

#define MODPROBE_FLAG "--modprobe"

/* The keys of [device] and [module] that do what these lines of modprobe do. */
Ini *modprobe_read(const Strings *lines, Strings *notes, GError **error);
