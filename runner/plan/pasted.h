/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What --fio and --modprobe make of a plan. */
#include "runner/plan/plan.h"

/* Before the experiment is loaded. */
bool pasted_read(struct plan *plan, GError **error);
/* Before the machine is chosen: the workload, and for an experiment of our choice, the guest. */
void pasted_choose_kinds(struct plan *plan);
/* After that: fits the lines to a guest, and writes their jobs into plan->job_text. */
void pasted_fit(struct plan *plan);

/* pasted_devices.c. Adds the devices that the lines hint at, or that the patch chooses. */
void pasted_add_devices(struct plan *plan, const Strings *files);
/* Whether the job would run on a filesystem, or does not say. */
bool pasted_may_want_files(const struct posted_job *job);

/* More would each get too short a turn on a guest's CPU. */
#define MOST_JOBS_FOR_CPU 8
