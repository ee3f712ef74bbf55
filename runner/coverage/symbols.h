/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Which Kconfig symbols keep a file, or some lines of it, from being compiled. */
#include "lib/text.h"

/* Gives the text of a path in the kernel's tree, or NULL. */
struct source_reader {
	char *(*read)(const char *path, void *data);
	void *data;
};

/* Those that the Makefiles above @file ask for and @config lacks, each as NAME=y or NAME=m. */
Strings *symbols_lacking_for_file(const char *file, const char *config,
				  struct source_reader reader);

/* For each line of @text, the NAME=VALUE that would bring it in; "" if it is not left out. */
Strings *symbols_lacking_for_lines(const char *text, const char *config);

/*
 * Adds NAME=VALUE to @settings for the symbol of @wanted, and for each that it depends on and
 * @config lacks. False, with nothing added, if that cannot be had, or is only for debugging.
 */
bool symbols_add_with_dependencies(Strings *settings, const char *wanted, const char *tree,
				   const char *config);
