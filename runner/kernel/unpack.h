/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"
#include "lib/progress.h"

/* Quickly: is it a tarball at all? */
bool unpack_check(const char *tarball, GError **error);
/* Replaces @tree with the kernel source in @tarball. Nothing is written outside tree's folder. */
bool unpack_kernel(const char *tarball, const char *tree, struct progress *progress,
		   GError **error);
