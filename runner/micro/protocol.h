/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What the microbenchmarks and the controller have to agree on. "--list" prints NAME FAMILY TRAITS.
 */

enum trait {
	ON_FILES = 1 << 0,
	ON_DISKS = 1 << 1,
	ON_ZONES = 1 << 2,
	PASSES_THROUGH = 1 << 3, /* it sends NVMe commands */
	POLLS = 1 << 4, /* for completions, so it takes a poll queue */
	PARALLEL = 1 << 5, /* several workers can run it at once */
	IN_GUEST = 1 << 6, /* it changes the machine beyond its own files */
	SETS_UP = 1 << 7, /* what it runs may set limits for later I/O */
};
