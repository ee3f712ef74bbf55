/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/coverage/c_text.h"

/* Strictly: a retry, a fallback or a wait is a slow path, and no error path. */
bool statement_only_handles_error(const struct statement *statement);
