/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/cmd/command.h"

/* The flags that say what to measure and where, which several commands share. */
struct request_options {
	char *experiment, *machine, *kernel, *config, *cc, *rounds, *cell;
	char **overrides, **fio, **modprobe;
	gboolean full, no_verify, no_reuse, no_sandbox;
};

extern struct request_options request_options;

#define OPTION_EXPERIMENT \
	OPTION_TEXT("experiment", &request_options.experiment, "NAME", \
		    "a name in configs/experiments, a file, or auto")
#define OPTION_MACHINE \
	OPTION_TEXT("machine", &request_options.machine, "NAME", \
		    "a name in configs/machines, or a file")
#define OPTION_KERNEL \
	OPTION_TEXT("kernel", &request_options.kernel, "SOURCE", \
		    "a tarball or its URL, or a git tree as DIR[@REF]")
#define OPTION_CONFIG \
	OPTION_TEXT("config", &request_options.config, "FILE", "your own kernel config")
#define OPTION_CC \
	OPTION_TEXT("cc", &request_options.cc, "COMPILER", \
		    "gcc, clang or a program, to build the kernel")
#define OPTION_NO_SANDBOX \
	OPTION_FLAG("no-sandbox", &request_options.no_sandbox, \
		    "run the kernel's Makefiles as yourself")
#define OPTION_ROUNDS \
	OPTION_TEXT("rounds", &request_options.rounds, "N", "how many times to boot each variant")
#define OPTION_SET \
	OPTION_TEXTS("set", &request_options.overrides, "SECTION.KEY=VALUE", \
		     "change a key of the experiment or the machine")
#define OPTIONS_OF_REQUEST \
	OPTION_EXPERIMENT, OPTION_MACHINE, OPTION_KERNEL, OPTION_CONFIG, OPTION_CC, \
		OPTION_NO_SANDBOX, OPTION_ROUNDS, OPTION_SET, \
		OPTION_TEXTS("fio", &request_options.fio, "LINE", \
			     "measure this command line of fio or t/io_uring"), \
		OPTION_TEXTS("modprobe", &request_options.modprobe, "LINE", \
			     "set the device up as this line of modprobe does"), \
		OPTION_TEXT("cell", &request_options.cell, "KEYS", \
			    "only the cells with these, as in qd=1,32;rw=read"), \
		OPTION_FLAG("no-verify", &request_options.no_verify, \
			    "do not write data and read it back first"), \
		OPTION_FLAG("no-reuse", &request_options.no_reuse, \
			    "measure the baseline even if an earlier run has it"), \
		OPTION_FLAG("full", &request_options.full, "the full-length run, for hardware")

/* Puts those that were given over what @request has. */
bool request_take_options(struct request *request, GError **error);
