// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/order.h"

int order_variant_at(int count, int round, int position)
{
	int row = round - 1;

	if (count % 2 && row / count % 2)
		position = count - 1 - position;
	/* The first row is 0, 1, count - 1, 2, count - 2 and so on. */
	return ((position % 2 ? (position + 1) / 2 : count - position / 2) + row) % count;
}
