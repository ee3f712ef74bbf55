/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/intake/intake.h"

/* Saves the patches of @source as a variant, and gives its folder. A NULL @folder means one in
 * patches/. */
char *fetch_variant(struct intake *intake, const char *source, const char *folder, GError **error);
/* The same for run:RUN[:NAME]. */
char *fetch_stored_variant(const char *reference, const char *db_path, const char *folder,
			   GError **error);
