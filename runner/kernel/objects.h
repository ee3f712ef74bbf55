/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/kernel/kbuild.h"
#include "runner/kernel/kernel.h"

/* Stands for the kernel's image among the names of modules. */
#define BINARY_OF_IMAGE "vmlinux"

/* An object file that the latest build linked. */
struct object {
	char *path; /* within the object tree */
	char *binary; /* the module that it went into, or BINARY_OF_IMAGE */
};
DEFINE_LIST(Objects, struct object)

/* The text of its .NAME.cmd: the command that made it, and the files that it read. Or NULL. */
char *object_record(const struct kbuild *kbuild, const char *path);
/* One binary's objects come together. */
Objects *objects_linked(const struct kbuild *kbuild, GError **error);

/*
 * Coverage compares two kernels' objects and reads their lines, so each kernel keeps its own. They
 * are hard links, and most are shared with other kernels. @dir becomes the kernel's folder.
 */
bool objects_keep(const struct kbuild *kbuild, const Objects *objects, const char *dir,
		  GError **error);
Objects *objects_kept(const struct kernel *kernel);
char *object_kept_path(const struct kernel *kernel, const char *path);
