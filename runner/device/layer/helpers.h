/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What the kinds of layer share, beside runner/device/helpers.h. Their modules are loaded for them.
 */
#include "runner/device/helpers.h"

#include "lib/file.h"

/* A large drive of the user's takes a while to format. */
#define LAYER_TIMEOUT_S 1800

bool layer_run(const struct device *device, const char *const *argv, GError **error);
/* Journals a program that undoes the step which follows, if @conditions hold. Takes those over. */
bool layer_journal(const struct device *device, const char *subject, const char *const *argv,
		   json_t *conditions, GError **error);
/* Appends the words of a key that has a tool's options. */
void layer_add_options(Strings *argv, const struct ini_entry *options);

/* Makes /dev/NAME the device's paths, for each of @names, and records them as a level. */
struct level *stack_add_level(struct device *device, const struct layer_spec *layer,
			      const Strings *names, GError **error);
const struct level *stack_level_of(const struct device *device, const struct layer_spec *layer);

/* mounts.c. Makes a new folder, and journals the unmounting of what is then mounted there. */
char *layer_make_mount_point(const struct device *device, const char *name, GError **error);
/* The same, with @source mounted there. */
char *layer_mount(const struct device *device, const char *type, const char *options,
		  const char *source, GError **error);
/* Records the laid-out @file on a new mount, and puts it in place of the path at @index. */
void layer_add_file(struct device *device, guint index, const char *file);
/* Writes out all that the stack's files have in the page cache, and drops it. */
bool layer_empty_cache(const struct device *device, const struct layer_spec *layer, GError **error);

/* Past the page cache. Only with @creates is a file made that is not there. */
bool layer_write_zeros(const struct device *device, const char *path, gint64 bytes, bool creates,
		       GError **error);

/* A new file, for a filesystem that may have no direct I/O. */
bool layer_fill_cache(const struct device *device, const char *path, gint64 bytes, GError **error);
