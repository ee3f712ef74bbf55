/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * The output of fio's t/io_uring, put into the shape of fio's JSON. It prints a line a second, and
 * times no I/O.
 */
#include "collectors/fio_result.h"

/* The name of its evidence, and a document's "source". */
#define T_IO_URING "t-io_uring"

/* The value of an option that the output does not show. */
#define OPTION_UNKNOWN "unknown"

bool is_t_io_uring_output(const char *text);
/*
 * A document for each run in @text, which may have "trouble". Its rate is the mean of the last
 * @seconds lines; with 0, of all but the first, in which it starts. @block_bytes may be 0 too. */
json_t *t_io_uring_read(const char *text, int seconds, int block_bytes);
