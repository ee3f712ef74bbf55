/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/list.h"
#include "lib/text.h"
#include "runner/kernel/arch.h"

/* What builds the kernel. The assembler and the linker are always those of binutils. */
struct compiler {
	char *program;
	char *version; /* the first line of --version */
	char *identity; /* a hash of the programs that it runs, and of the flags that it adds */
	Strings *paths; /* what a sandbox has to show of it */
	char *search_path; /* the $PATH on which it finds its parts there */
};

/* @choice is --cc: NULL, "gcc", "clang" for the newest one installed, or a program. */
bool compiler_find(struct compiler *compiler, const char *choice, const struct arch *arch,
		   GError **error);
void compiler_clear(struct compiler *compiler);
