/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* Every function of a kernel, with a hash of its code. The list is kept with the kernel. */
#include "runner/kernel/kernel.h"
#include "runner/kernel/objects.h"

/* Right after a build, into the folder that becomes the kernel's. */
bool functions_write(const struct kbuild *kbuild, const Objects *objects, const char *dir,
		     GError **error);

/*
 * Adds those of @kernel that @baseline has otherwise, or lacks. A new function that nothing refers
 * to only moves other code, so it is left out.
 */
void functions_list_changed(FunctionFactsList *changed, const struct kernel *baseline,
			    const struct kernel *kernel);

/*
 * Adds the functions that one in the set @changed calls in only one of the kernels. With these, the
 * set holds the same work on both sides, whatever the compiler has inlined.
 */
void functions_list_other_callees(Strings *callees, GHashTable *changed,
				  const struct kernel *baseline, const struct kernel *kernel);
