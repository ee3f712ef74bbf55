/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "report/layout/document.h"
#include "runner/session/session.h"

/*
 * Ranks the functions whose cost a variant changes, for a session that has measured a request with
 * "profile". Its folded stacks are saved in @folder.
 */
Document *explain_session(struct session *session, const char *folder, GError **error);
/* The same from the tally of a stored run, with nothing measured again. */
Document *explain_run(struct run *run, struct db *db, GError **error);
