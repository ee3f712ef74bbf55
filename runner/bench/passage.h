/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The check that a measurement's I/O went through every disk level of its stack. */
#include "runner/device/device.h"

/* Before the workload and after it. False only if the machine failed. */
bool passage_begin(const struct device *device, const struct job *job,
		   struct measurement *measurement, GError **error);
bool passage_check(const struct device *device, const struct job *job,
		   struct measurement *measurement, GError **error);
