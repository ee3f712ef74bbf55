/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"

/* $PATCHBENCH_CACHE, else $XDG_CACHE_HOME/patchbench. Absolute. */
const char *cache_dir(void);

/*
 * What this process touches from now on is safe from "clean", until it ends or calls this again.
 * So an entry is touched before anyone looks whether it is there.
 */
void cache_begin_use(void);
void cache_touch(const char *entry);
/* Moves an entry to @doomed, unless a process that still runs may be using it. */
bool cache_give_up(const char *entry, const char *doomed);

/* A hash of a file's content, which the cache remembers for as long as the file is untouched. */
char *cached_file_hash(const char *path, GError **error);
