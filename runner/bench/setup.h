/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/bench/bench.h"

/* Writes what is known of the run into @setup, so that a report needs nothing but the database. */
void bench_describe(const struct bench *bench, json_t *setup);
