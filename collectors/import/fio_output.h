/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/json.h"
#include "lib/text.h"

/*
 * A file of fio's output, in any of its formats and as people save it. Text and terse output are
 * put into the shape of fio's JSON, so that one piece of code takes the figures from all.
 */

/* Whether there is anything of fio's results in it at all. */
bool is_fio_output(const char *text);

/*
 * An array with a document for each run of fio; of cumulative ones, only the last. A document may
 * have "trouble", which is why it does not count, and "doubt". An error starts with its line
 * number.
 */
json_t *fio_output_read(const char *text, GError **error);

/* What shows that @text, in which @runs were found, had one more that failed; else NULL. */
char *fio_output_find_failure(const char *text, guint runs);

/* For fio_output.c: every document of one format, cumulative or not. Empty if there is none. */
json_t *fio_text_read(const char *text, GError **error);
json_t *fio_terse_read(const char *text, GError **error);

#define FIO_QUOTING "^[> \\t]*"
#define FIO_DIRECTION_LINE "(?:read|write|trim) *: [^\\n]*(?:IOPS|iops)="
#define FIO_GROUP_LINE "(?:READ|WRITE|TRIM): bw="
#define FIO_INTERRUPTED "fio: terminating on signal"
/* A document's "source", unless that was JSON. */
#define FIO_SOURCE_TEXT "text"
#define FIO_SOURCE_TERSE "terse"
