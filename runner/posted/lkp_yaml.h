/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/ini.h"

/*
 * The documents of a job of lkp-tests, each later one laid over the first. Keys at the top are in
 * the section "", and those of a map in a section of its name. A list is the words of its key.
 */
Inis *lkp_yaml_load(const char *path, GError **error);
