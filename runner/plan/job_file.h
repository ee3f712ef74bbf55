/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/ini.h"

/*
 * The options of the fio job file that @entry names, as section "fio". fio never sees the file: its
 * options go through the same checks as an experiment's own. What it says of files is left out.
 */
GPtrArray *job_file_load(const struct ini_entry *entry, GError **error);
