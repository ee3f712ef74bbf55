/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Every workload, as NAME for the NAME_workload in NAME.c. The first is the default. */
#define FOR_EACH_WORKLOAD_KIND(X) \
	X(fio) \
	X(t_io_uring) \
	X(command) \
	X(micro)
