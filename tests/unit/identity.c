// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/unit.h"

#include "model/identity.h"

/* Whatever the values hold and in whatever order, just the field that was changed is named. */
static void test_the_changed_field_is_named(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);

	for (int trial = 0; trial < TRIALS; trial++) {
		g_autoptr(Strings) ours = strings_new();
		g_autoptr(Strings) same = strings_new();
		g_autoptr(Strings) other = strings_new();
		g_autoptr(Strings) differences = strings_new();
		int fields = g_rand_int_range(random, 1, 20);
		int changed = g_rand_int_range(random, 0, fields);
		g_autofree char *named = g_strdup_printf("fio.key%d (", changed);

		for (int i = 0; i < fields; i++) {
			g_autofree char *value = awkward_text(random, 8);

			strings_add(ours, "fio.key%d=%s", i, value);
			if (i != changed || g_rand_boolean(random))
				strings_add(other, "fio.key%d=%s%s", i, value,
					    i == changed ? "x" : "");
		}
		for (guint i = ours->len; i--;)
			strings_add(same, "%s", (char *)ours->pdata[i]);
		g_assert_true(conditions_agree(ours, same, POOL_AS_ONE));
		g_assert_false(conditions_agree(ours, other, POOL_AS_ONE));
		g_assert_false(conditions_agree(other, ours, POOL_AS_ONE));
		conditions_compare(differences, same, other, POOL_AS_ONE);
		g_assert_cmpuint(differences->len, ==, 1);
		g_assert_true(g_str_has_prefix(differences->pdata[0], named));
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/identity/changed-field", test_the_changed_field_is_named);
	return g_test_run();
}
