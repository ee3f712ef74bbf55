// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/history.h"

void history_point_free(void *pointer)
{
	struct history_point *point = pointer;

	g_free(point->machine);
	g_free(point->experiment);
	g_free(point->cell);
	g_clear_pointer(&point->keys, g_ptr_array_unref);
	g_free(point->variant);
	g_free(point->started);
	g_free(point->label);
	g_free(point);
}
