/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/scan/sums.h"

/* A line for each commit of this shard, and one that counts the verdicts. */
char *scan_list(const struct scan *scan, const Sums *sums);
char *scan_to_json(const struct scan *scan, const Sums *sums);

/* A mail for each commit that failed and for each sum, under a file's name that a rebase leaves
 * alone. */
json_t *scan_mails(const struct scan *scan, const Sums *sums, GError **error);
