/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The experiment that a patch chooses by its files. No flag has a say in which that is. */
#include "runner/plan/machine_spec.h"
#include "runner/plan/variant.h"

#define AUTO_EXPERIMENT "auto"
/* It has the cells for the block layer's core, and the settings that all chosen cells share. */
#define GATE_EXPERIMENT "gate"
/* It stands for those cells. */
#define CORE_CASE "core"

/* Those in which a variant differs from the first. A Makefile stands for the objects that it names.
 */
Strings *changed_files(const Variants *variants);

/* Adds a line to @reasons for each case. With no @files, it is the core's. */
Ini *choose_experiment(const Strings *files, Strings *reasons, GError **error);
/* The names of those cases. */
Strings *chosen_cases(const Strings *files);
/* The settings that all chosen cells share, for cells from elsewhere. */
Ini *experiment_without_cells(GError **error);
/* Gives a chosen experiment the lengths, and the devices, that the machine can take. */
void fit_chosen_experiment(Ini *experiment, const struct machine_spec *machine,
			   const struct kinds *kinds);
