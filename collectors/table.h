/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * Every collector, as NAME for the NAME_collector in NAME.c. Probes open in this order and close in
 * reverse, so slow ones go first, where they do not blur the others.
 */
#define FOR_EACH_COLLECTOR(X) \
	X(fio) \
	X(command) \
	X(micro) \
	X(kernel_log) \
	X(load) \
	X(threads) \
	X(perf) \
	X(profile) \
	X(numa) \
	X(irq) \
	X(sched) \
	X(cpu) \
	X(tally) \
	X(target) \
	X(user)
