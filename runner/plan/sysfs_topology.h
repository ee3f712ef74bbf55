/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/plan/topology.h"

/* A box need not have hwloc, so its topology comes from these files. */
#define SYSFS_TOPOLOGY_FILES \
	"/sys/devices/system/{cpu/online,cpu/cpu[0-9]*/topology/thread_siblings_list,cpu/" \
	"cpu[0-9]*/cache/index[0-9]/shared_cpu_list,node/online,node/has_memory,node/node[0-9]*/" \
	"cpulist,node/node[0-9]*/distance}"

/* From what the agent read for them. NULL if that lists no CPUs. */
struct topology *topology_from_sysfs(const char *text);
