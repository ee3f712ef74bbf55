/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include <glib.h>

/*
 * A cached copy of the fio at @path that does not load the libraries of its engines for remote
 * storage. Those make up 80 MB in Debian, and an emulated CPU takes a second to start them.
 * Its code is the same. @path itself where there is nothing to leave out.
 */
char *lean_fio(const char *path, GError **error);
