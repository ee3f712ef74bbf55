/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"

/*
 * All variants of a source share one object tree, so that a patch builds in seconds. What one build
 * leaves there must not be able to change the kernel of the next.
 */

/* Takes back what a build that ran a patch's code, or that was killed, has left. */
bool object_tree_recover(const char *objects, GError **error);
/* Until the next recovery, @objects is a copy. */
bool object_tree_use_copy(const char *objects, GError **error);

/* Around each make: one that is killed leaves files half written, with times that look right. */
bool object_tree_begin_make(const char *objects, GError **error);
void object_tree_end_make(const char *objects);

/* The path of a file in the tree; of the one that it was copied from, if the build has left it
 * alone. */
char *object_tree_original(const char *objects, const char *file);
