/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * The line moves in the code that one variant changes. Each measurement has its moves for each
 * function, so the sum on the baseline is that of this comparison, whatever else is in the run.
 */
#include "model/run.h"

/* The set of their names. NULL if the run does not say which they are. */
GHashTable *changed_functions(const struct run *run, const char *variant);
/* @stored is for a measurement that has no moves by function. */
double moves_in(const struct measurement *measurement, GHashTable *functions, double stored);
