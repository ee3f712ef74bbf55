/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"
#include "lib/list.h"
#include "runner/micro/protocol.h"

#define MICRO_PROGRAM "patchbench-micro"

struct microbenchmark {
	char *name, *family;
	unsigned int traits; /* enum trait */
};
DEFINE_LIST(Microbenchmarks, struct microbenchmark)

/* As the program lists them. It is asked once. */
const Microbenchmarks *microbenchmarks(GError **error);
/* A refusal suggests another name. */
const struct microbenchmark *microbenchmark_find(const char *name, GError **error);
