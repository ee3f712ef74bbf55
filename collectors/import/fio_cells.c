// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/import/fio_cells.h"

#include "lib/process.h"
#include "collectors/t_io_uring.h"

#define CORE_OPTIONS "rw", "bs", "qd", "jobs"
#define UNSET "unset"

static char *core_of(const struct fio_group *group)
{
	GString *name = g_string_new(NULL);

	for (const char *const *key = ARGV(CORE_OPTIONS); *key; key++)
		g_string_append_printf(name, "%s%s=%s", name->len ? ";" : "", *key,
				       json_get_text(group->options, *key));
	return g_string_free(name, FALSE);
}

/* Text output shows only the engine, so what it does not show cannot be said to differ. */
static bool shows(const struct fio_group *group, const char *key)
{
	return fio_group_has_all_options(group) || json_object_get(group->options, key);
}

static void add_differences(json_t *keys, const struct fio_group *a, const struct fio_group *b)
{
	JSON_FOR_EACH_KEY(key, a->options)
		if (shows(b, key) &&
		    !json_equal(json_object_get(a->options, key), json_object_get(b->options, key)))
			json_object_set_new(keys, key, json_true());
}

/* An option that varies among a side's files, all else being equal, is an axis of its matrix. */
static json_t *find_axes(const FioSides *sides)
{
	json_t *axes = json_object();

	FOR_EACH(struct fio_side, side, sides) {
		g_autoptr(GHashTable) first_of = g_hash_table_new_full(g_str_hash, g_str_equal,
								       g_free, NULL);

		FOR_EACH(struct fio_group, group, side->groups) {
			g_autofree char *core = NULL;
			const struct fio_group *first;

			if (!group->options)
				continue;
			core = core_of(group);
			first = g_hash_table_lookup(first_of, core);
			if (!first) {
				g_hash_table_insert(first_of, g_steal_pointer(&core), group);
				continue;
			}
			add_differences(axes, first, group);
			add_differences(axes, group, first);
		}
	}
	return axes;
}

/* Repeats are often numbered. */
static char *name_without_numbers(const struct fio_group *group)
{
	g_auto(GStrv) parts = split_on(group->name, G_CSET_DIGITS);

	return g_strjoinv("", parts);
}

/* Where the output hides most options, only their names tell a side's unlike jobs apart. */
static bool has_unlike_jobs(const FioSides *sides)
{
	FOR_EACH(struct fio_side, side, sides) {
		g_autoptr(json_t) names = json_object();

		FOR_EACH(struct fio_group, group, side->groups) {
			g_autofree char *options = NULL;
			g_autofree char *name = NULL;

			if (!group->options || fio_group_has_all_options(group) || group->twin)
				continue;
			options = json_to_text(group->options, JSON_SORT_KEYS);
			name = name_without_numbers(group);
			if (json_object_get(names, options) &&
			    !streq(json_get_text(names, options), name))
				return true;
			json_set_text(names, options, name);
		}
	}
	return false;
}

/* The names of the jobs that somewhere come without their options. True where one side has unlike
 * jobs of that name. */
static json_t *find_bare_names(const FioSides *sides)
{
	json_t *names = json_object();

	FOR_EACH(struct fio_side, side, sides)
		FOR_EACH(struct fio_group, group, side->groups)
			if (!group->options)
				json_object_set_new_nocheck(names, group->name, json_false());
	FOR_EACH(struct fio_side, side, sides) {
		g_autoptr(GHashTable) shapes = g_hash_table_new(g_str_hash, g_str_equal);

		FOR_EACH(struct fio_group, group, side->groups) {
			if (!json_object_get(names, group->name) || group->twin)
				continue;
			if (!streq(g_hash_table_lookup(shapes, group->name) ?: group->shape,
				   group->shape))
				json_object_set_new_nocheck(names, group->name, json_true());
			g_hash_table_insert(shapes, group->name, group->shape);
		}
	}
	return names;
}

static char *cell_of(const struct fio_group *group, json_t *axes, const json_t *bare_names,
		     bool names_differ)
{
	bool by_name = json_object_get(bare_names, group->name);
	g_autofree char *core = by_name ? g_strconcat("job=", group->name, NULL) : core_of(group);
	GString *name = g_string_new(core);

	JSON_FOR_EACH_KEY(key, axes)
		if (!by_name)
			g_string_append_printf(name, ";%s=%s", key,
					       json_get_text(group->options, key) ?: UNSET);
	if (json_get_bool(bare_names, group->name))
		list_append(name, ";", group->shape);
	if (names_differ && !by_name)
		g_string_append_printf(name, ";job=%s", group->name);
	if (group->twin)
		g_string_append_printf(name, ";pass=%d", group->twin + 1);
	return g_string_free(name, FALSE);
}

void fio_groups_compare(const struct fio_group *first, const char *first_name,
			const struct fio_group *other, const char *other_name, Strings *differences)
{
	g_autoptr(Strings) found = strings_new();
	g_autoptr(json_t) keys = json_object();

	if (first->version && other->version && !streq(first->version, other->version))
		strings_add(found, "%s has %s, and %s has %s", first_name, first->version,
			    other_name, other->version);
	if (first->options && other->options) {
		add_differences(keys, first, other);
		add_differences(keys, other, first);
	}
	JSON_FOR_EACH_KEY(key, keys)
		strings_add(found, "fio's %s is %s for %s, and %s for %s", key,
			    json_get_text(first->options, key) ?: UNSET, first_name,
			    json_get_text(other->options, key) ?: UNSET, other_name);
	FOR_EACH(char, text, found)
		strings_add_once(differences, text);
}

static void name_measurement(struct fio_group *group, const char *variant, char *cell,
			     json_t *counts, bool paired)
{
	struct measurement *measurement = group->measurement;

	g_free(measurement->variant);
	g_free(measurement->cell);
	measurement->variant = g_strdup(variant);
	measurement->cell = cell;
	measurement->round = json_get_int(counts, cell) + 1;
	measurement->paired = paired;
	json_object_set_new_nocheck(counts, cell, json_integer(measurement->round));
}

/* A mail often quotes the header of only one run. Where all that say it agree, the others are taken
 * to. */
static void fill_in_unknown(const FioSides *sides, const char *key, const char *usual,
			    Strings *warnings)
{
	g_autoptr(Strings) known = strings_new();

	FOR_EACH(struct fio_side, side, sides)
		FOR_EACH(struct fio_group, group, side->groups)
			if (group->options &&
			    !streq(json_get_text(group->options, key), OPTION_UNKNOWN))
				strings_add_once(known, json_get_text(group->options, key));
	FOR_EACH(struct fio_side, side, sides) {
		FOR_EACH(struct fio_group, group, side->groups) {
			g_autofree char *note = NULL;

			if (known->len > 1 ||
			    !streq(json_get_text(group->options, key), OPTION_UNKNOWN))
				continue;
			json_set_text(group->options, key, strings_vector(known)[0] ?: usual);
			note = g_strdup_printf("%s of %s does not show its %s, so that is taken to "
					       "be %s, as in the other runs",
					       group->file, side->name, key,
					       strings_vector(known)[0] ?: "");
			if (known->len)
				strings_add_once(warnings, note);
		}
	}
}

void fio_cells_fill(struct run *run, const FioSides *sides, bool paired)
{
	g_autoptr(json_t) axes = NULL;
	g_autoptr(json_t) bare_names = find_bare_names(sides);
	g_autoptr(GHashTable) first_in_cell = g_hash_table_new(g_str_hash, g_str_equal);
	bool names_differ;

	fill_in_unknown(sides, "bs", OPTION_UNKNOWN, run->setup->warnings);
	fill_in_unknown(sides, "qd", OPTION_UNKNOWN, run->setup->warnings);
	fill_in_unknown(sides, "jobs", "1", run->setup->warnings);
	axes = find_axes(sides);
	names_differ = has_unlike_jobs(sides);
	FOR_EACH(struct fio_side, side, sides) {
		g_autoptr(json_t) counts = json_object();

		FOR_EACH(struct fio_group, group, side->groups) {
			const struct fio_group *first;

			name_measurement(group, side->name,
					 cell_of(group, axes, bare_names, names_differ), counts,
					 paired);
			first = g_hash_table_lookup(first_in_cell, group->measurement->cell);
			if (first)
				fio_groups_compare(first, first->measurement->variant, group,
						   side->name, run->setup->warnings);
			else
				g_hash_table_insert(first_in_cell, group->measurement->cell, group);
		}
	}
	FOR_EACH(struct fio_side, side, sides)
		FOR_EACH(struct fio_group, group, side->groups)
			g_ptr_array_add(run->measurements, g_steal_pointer(&group->measurement));
}
