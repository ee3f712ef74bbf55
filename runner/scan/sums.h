/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/scan/scan.h"

/* A loss beyond the threshold that no one commit has. */
struct sum {
	Commits *commits; /* those that have a part in it */
	JointChanges *parts; /* borrowed; each as one run measured it */
};
DEFINE_LIST(Sums, struct sum)

/* One for each set of commits, in the figure where it is largest. */
Sums *scan_sums(const struct scan *scan);
