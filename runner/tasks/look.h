/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Looking at a machine with no run in mind. It changes nothing there. */
#include "lib/progress.h"
#include "runner/machine/findings.h"
#include "runner/plan/machine_spec.h"

/* Its file, completed by a survey. */
struct machine_spec *look_at_machine(const char *name, struct progress *progress, GError **error);
/* What it has and lacks for a run. With no @name, that is this host's part in running guests. */
Findings *examine_machine(const char *name, struct progress *progress, GError **error);
