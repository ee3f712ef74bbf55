/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* configs/auto.ini: which files of the kernel are storage code, and which cases measure each. */
#include "lib/ini.h"

#define MAP_FILE "configs/auto.ini"

/* It is read once, and stays. */
const Ini *file_map(GError **error);
/* The cases for a file; NULL if the map has no line for it. */
const char *const *file_map_cases(const char *path);
/* Whether it is source code that the map has a line for. */
bool is_storage_code(const char *path);
bool is_source_code(const char *path);

/* Documents and tools are not. */
bool is_read_by_build(const char *path);
