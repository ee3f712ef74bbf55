/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* configs/microbenchmarks.ini: which microbenchmarks run on which stacks. */

#include "lib/ini.h"
#include "model/cell_keys.h"

#define MICRO_CASE_PREFIX "micro-"
/* The axes of those cells, beside their case. */
#define MICRO_NAME_AXIS "name"
#define MICRO_FILES_AXIS "files"

/* Adds a case and a matrix for each stack. */
bool catalogue_add_to(Ini *experiment, GError **error);
/* Whether --cell asks for some of those cells, and whether it names their microbenchmarks. */
bool catalogue_is_wanted(const char *cell_option);
bool catalogue_is_named(const char *cell_option);
/* Adds a matrix with the cell of @keys on two CPUs, and returns the name of its section. */
char *catalogue_add_twin(Ini *experiment, const CellKeys *keys, const char *files);
