/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/coverage/watch.h"

/* Gives each of one side's changed lines its parts, and the state that it has unless it runs. */
void lines_settle(struct watch *watch, struct builds *builds,
		  const struct built_variant sides[SIDES], enum side_name side);
