/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "db/db.h"

/*
 * How the fio jobs of imported runs differ from the first run's. An import has no cells in its
 * set-up, so this looks at its evidence.
 */
Strings *imports_differences(struct db *db, const Runs *runs, GError **error);
