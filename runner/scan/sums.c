// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/scan/sums.h"

#include <math.h>

static void sum_free(void *pointer)
{
	struct sum *sum = pointer;

	g_ptr_array_unref(sum->commits);
	g_ptr_array_unref(sum->parts);
	g_free(sum);
}

/* A large gain takes back no more than the small losses that it may have undone. */
static double loss_of(const JointChanges *parts)
{
	double loss = 0;

	FOR_EACH(struct joint_change, part, parts)
		loss += fmax(part->least_loss, -1);
	return loss;
}

static bool overlaps(const struct joint_change *change, const JointChanges *others)
{
	FOR_EACH(struct joint_change, other, others)
		FOR_EACH(char, id, other->measured)
			if (strings_have(change->measured, id))
				return true;
	return false;
}

/* The later steps are the narrower, and no commit counts twice. */
static JointChanges *parts_of_figure(const struct scan *scan, const struct joint_change *like)
{
	JointChanges *parts = g_ptr_array_new();

	for (guint i = scan->changes->len; i--;) {
		struct joint_change *change = scan->changes->pdata[i];
		bool is_wanted = like->fails ? change == like :
					       !change->fails && streq(change->cell, like->cell) &&
						       streq(change->metric, like->metric);

		if (is_wanted && !overlaps(change, parts))
			g_ptr_array_insert(parts, 0, change);
	}
	return parts;
}

static struct sum *sum_of(const struct scan *scan, JointChanges *parts)
{
	struct sum sum = { g_ptr_array_new(), g_ptr_array_ref(parts) };

	FOR_EACH(struct commit, commit, scan->commits) {
		bool has_part = false;

		FOR_EACH(struct joint_change, part, parts)
			has_part |= part->least_loss > 0 && commit->patch_id &&
				    strings_have(part->contributing, commit->patch_id);
		if (has_part)
			g_ptr_array_add(sum.commits, commit);
	}
	return g_memdup2(&sum, sizeof(sum));
}

static bool is_measured_whole(const struct sum *sum)
{
	return ((struct joint_change *)sum->parts->pdata[0])->fails;
}

static int compare_sums(const void *a, const void *b)
{
	const struct sum *first = *(struct sum *const *)a, *second = *(struct sum *const *)b;
	double lead = loss_of(second->parts) - loss_of(first->parts);

	return is_measured_whole(second) - is_measured_whole(first) ?: (lead > 0) - (lead < 0);
}

static bool names_no_more(const struct sum *sum, const struct sum *earlier)
{
	FOR_EACH(struct commit, commit, sum->commits)
		if (!g_ptr_array_find(earlier->commits, commit, NULL))
			return false;
	return true;
}

Sums *scan_sums(const struct scan *scan)
{
	Sums *sums = g_ptr_array_new_with_free_func(sum_free);

	FOR_EACH(struct joint_change, change, scan->changes) {
		g_autoptr(JointChanges) parts = parts_of_figure(scan, change);

		if (change->fails || (parts->len > 1 && loss_of(parts) > 1))
			g_ptr_array_add(sums, sum_of(scan, parts));
	}
	g_ptr_array_sort(sums, compare_sums);
	for (guint i = sums->len; i--;) {
		bool is_repeat = false;

		for (guint k = 0; k < i; k++)
			is_repeat |= names_no_more(sums->pdata[i], sums->pdata[k]);
		if (is_repeat)
			g_ptr_array_remove_index(sums, i);
	}
	return sums;
}
