/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/session/session.h"

/* Builds the kernels and finds their changed lines. For a search, it turns on what those need to be
 * built. */
bool session_build(struct session *session, Ini *choice, GError **error);
/* That, with the machine made ready; and then the search, if the plan has one. */
bool session_prepare(struct session *session, GError **error);
/* Whether a gate can pass with no boot. */
bool session_has_nothing_to_measure(const struct session *session);
