/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/json.h"

/*
 * An object from the name of each function in an object file to a hash of its code, which does not
 * depend on where that or anything else lies. Adds the names that the file refers to to the set
 * @used, and those that each function refers to to its object in @targets, unless that is NULL.
 * Empty for a file that cannot be read.
 */
json_t *object_code_hashes(const char *path, GHashTable *used, json_t *targets);
