/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What a stranger's pack may ask for, once it is a plan. */
#include "runner/machine/machine.h"

/* @chosen has the reviewer's own --set flags, which may ask for anything. */
bool pack_check_harmless(const struct machine *machine, const Ini *chosen, GError **error);
