/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * Which binaries of a kernel each file of storage code went into, as kbuild recorded it. It is kept
 * with the kernel, beside its patched files and their Makefiles, since the object tree moves on.
 */
#include "runner/kernel/kernel.h"
#include "runner/kernel/objects.h"

/* Right after the variant's build, into the folder that becomes the kernel's. */
bool source_map_write(const struct kbuild *kbuild, const Objects *objects,
		      const struct variant *variant, const char *dir, GError **error);
bool source_map_exists(const struct kernel *kernel);
/* An object with an array of binaries under each path. Empty for a kernel that has no map. */
json_t *source_map_read(const struct kernel *kernel);
/*
 * A file that the kernel was built from; NULL if it has none such. Of a tarball there are only the
 * files that it or the @other kernel patches, and the Makefiles above those.
 */
char *kernel_source_file(const struct kernel *kernel, const struct source *source,
			 const struct kernel *other, const char *path);
