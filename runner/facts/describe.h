/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/bench/bench.h"

/*
 * Writes what is known of the run into @setup, so that a report needs nothing but the database.
 * Refuses to go on with a run that was of something else.
 */
void describe_run(struct setup *setup, const struct machine *machine, const struct setup *identity,
		  const Watches *watches);
/* The part that grows as the machine is seen at work. */
void describe_environment(struct setup *setup, const struct bench *bench);
