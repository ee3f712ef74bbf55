/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A fio-basic job of the kernel test robot, in the keys of an experiment. */
#include "lib/ini.h"

/* The section of a point, whose keys are SECTION.KEY as in a case. */
#define LKP_POINT "point"

/* One for each combination of its lists that can be measured. @notes gets what was changed. */
Inis *lkp_job_load(const char *path, Strings *notes, GError **error);
