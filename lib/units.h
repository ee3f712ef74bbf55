/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"

/* Each takes the whole of @text or nothing. */
bool parse_integer(const char *text, gint64 *value);
bool parse_number(const char *text, double *value); /* finite and decimal */
bool parse_printed_number(const char *text, double *value); /* also as 1,234,567.8 */
bool parse_boolean(const char *text, bool *value); /* 1/0, yes/no, on/off, true/false */
bool parse_size(const char *text, gint64 *bytes); /* 512, 4k, 1M, 2GiB: powers of 1024 */
bool parse_duration(const char *text, gint64 *microseconds); /* 200ms, 1.5s, 2m; bare is seconds */

char *format_duration(double seconds); /* "40 s", "6 min", "1 h 20 min" */
/* The shortest text that reads back as exactly @value. */
char *format_exact(double value);
