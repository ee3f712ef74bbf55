// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/builds.h"

#include <sys/stat.h>

#include "lib/file.h"
#include "lib/text.h"

/* A call that passes __LINE__ on may be spread over some lines. */
#define LINES_OF_A_CALL 8

static void unit_free(void *pointer)
{
	struct unit *unit = pointer;

	g_ptr_array_unref(unit->pieces);
	g_clear_pointer(&unit->rows, g_array_unref);
	g_free(unit);
}
typedef struct unit Unit;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unit, unit_free)

static struct unit *unit_read(const struct build *build, const struct object *object)
{
	g_autofree char *path = object_kept_path(build->kernel, object->path);
	struct unit unit = { object, pieces_read(path) };

	return g_memdup2(&unit, sizeof(unit));
}

static const GArray *rows_of(const struct build *build, struct unit *unit)
{
	g_autofree char *path = object_kept_path(build->kernel, unit->object->path);

	if (!unit->rows)
		unit->rows = line_table_read(path, unit->pieces, build->files);
	return unit->rows;
}

static char *line_key(const char *file, int line)
{
	return g_strdup_printf("%s:%d", file, line);
}

static void keep_unit(struct build *build, struct unit *unit)
{
	const GArray *rows = rows_of(build, unit);

	g_ptr_array_add(build->units, unit);
	FOR_EACH(struct piece, piece, unit->pieces)
		g_hash_table_insert(build->unit_of, piece, unit);
	for (guint i = 0; i < rows->len; i++) {
		const struct line_row *row = &g_array_index(rows, struct line_row, i);
		g_autofree char *key = line_key(row->file, row->line);
		GArray *of_line = g_hash_table_lookup(build->rows, key);

		if (!of_line) {
			of_line = g_array_new(FALSE, FALSE, sizeof(*row));
			g_hash_table_insert(build->rows, g_steal_pointer(&key), of_line);
		}
		g_array_append_val(of_line, *row);
	}
}

static GHashTable *text_table(GDestroyNotify free_value)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

static struct build build_of(const struct kernel *kernel, const FileDiffs *diffs)
{
	struct build build = { .kernel = kernel,
			       .objects = objects_kept(kernel),
			       .units = g_ptr_array_new_with_free_func(unit_free),
			       .unit_of = g_hash_table_new(NULL, NULL),
			       .files = g_hash_table_new(g_str_hash, g_str_equal),
			       .rows = text_table((GDestroyNotify)g_array_unref),
			       .compiled_lines = text_table(NULL),
			       .symbols = text_table((GDestroyNotify)g_hash_table_unref),
			       .section_places = text_table(NULL) };

	FOR_EACH(struct file_diff, diff, diffs)
		g_hash_table_add(build.files, (void *)diff->path);
	return build;
}

static bool is_same_object(const struct kernel *first, const struct kernel *second,
			   const struct object *object)
{
	g_autofree char *a = object_kept_path(first, object->path);
	g_autofree char *b = object_kept_path(second, object->path);
	struct stat of_a, of_b;

	return !stat(a, &of_a) && !stat(b, &of_b) &&
	       (of_a.st_ino == of_b.st_ino || same_file(a, b));
}

static void put_differing_first(struct build *build, const struct build *other)
{
	void **objects = build->objects->pdata;

	for (guint i = 0; i < build->objects->len; i++) {
		void *object = objects[i];

		if (is_same_object(build->kernel, other->kernel, object))
			continue;
		objects[i] = objects[build->differing];
		objects[build->differing++] = object;
	}
}

/* The units of one path. Either may be absent. */
struct pair {
	struct builds *builds;
	const FileDiffs *diffs;
	struct unit *units[SIDES];
};

static int number_at(const struct piece *piece, guint at)
{
	return piece->bytes->data[at] | piece->bytes->data[at + 1] << 8;
}

static bool has_code_near(const struct pair *pair, const struct piece *piece, const char *file,
			  int line)
{
	const GArray *rows = rows_of(&pair->builds->sides[VARIANT_SIDE], pair->units[VARIANT_SIDE]);

	for (guint i = 0; i < rows->len; i++) {
		const struct line_row *row = &g_array_index(rows, struct line_row, i);

		if (row->piece == piece && row->file == file &&
		    ABS(row->line - line) <= LINES_OF_A_CALL)
			return true;
	}
	return false;
}

static bool is_moved_line(const struct pair *pair, const struct piece *old, const struct piece *new,
			  guint at)
{
	if (at + 1 >= old->size || !old->is_code)
		return false;
	FOR_EACH(struct file_diff, diff, pair->diffs)
		if (number_at(new, at) &&
		    file_diff_new_number(diff, number_at(old, at)) == number_at(new, at) &&
		    has_code_near(pair, new, diff->path, number_at(new, at)))
			return true;
	return false;
}

/* Without a @pair, they have to be the very same. */
static bool are_alike(const struct pair *pair, const struct piece *old, const struct piece *new)
{
	if (old->name != new->name || old->size != new->size ||
	    old->bytes->len != new->bytes->len || !g_string_equal(old->targets, new->targets))
		return false;
	for (guint at = 0; at < old->bytes->len; at++) {
		if (old->bytes->data[at] == new->bytes->data[at])
			continue;
		if (pair && is_moved_line(pair, old, new, at))
			at++;
		else if (!pair || !at || !is_moved_line(pair, old, new, at - 1))
			return false;
	}
	return true;
}

/* Leaves in both lists only the pieces that have no twin in the other. */
static void strike_twins(const struct pair *pair, Pieces *old, Pieces *new)
{
	for (guint i = old->len; i--;) {
		for (guint k = new->len; k--;) {
			if (!are_alike(pair, old->pdata[i], new->pdata[k]))
				continue;
			g_ptr_array_remove_index(old, i);
			g_ptr_array_remove_index(new, k);
			break;
		}
	}
}

static const struct object *find_differing(const struct build *build, const char *path)
{
	for (guint i = 0; i < build->differing; i++)
		if (streq(((struct object *)build->objects->pdata[i])->path, path))
			return build->objects->pdata[i];
	return NULL;
}

/* Adds to @single the pieces that have no twin in the other side's object. */
static void compare_objects(struct builds *builds, const FileDiffs *diffs, const char *path,
			    Pieces *single[SIDES])
{
	g_autoptr(Pieces) old = g_ptr_array_new();
	g_autoptr(Pieces) new = g_ptr_array_new();
	Pieces *left[SIDES] = { old, new };
	struct pair pair = { builds, diffs };

	for (int side = 0; side < SIDES; side++) {
		const struct object *object = find_differing(&builds->sides[side], path);

		if (!object)
			continue;
		pair.units[side] = unit_read(&builds->sides[side], object);
		g_ptr_array_extend(left[side], pair.units[side]->pieces, NULL, NULL);
	}
	strike_twins(&pair, old, new);
	for (int side = 0; side < SIDES; side++) {
		g_ptr_array_extend(single[side], left[side], NULL, NULL);
		if (pair.units[side] && (old->len || new->len))
			keep_unit(&builds->sides[side], pair.units[side]);
		else if (pair.units[side])
			unit_free(pair.units[side]);
	}
}

static char *call_key(const struct piece *from, const struct reference *call)
{
	return g_strjoin(" ", from->name, call->name, NULL);
}

static GHashTable *list_calls(const struct builds *builds, const struct build *build)
{
	GHashTable *calls = text_table(NULL);

	FOR_EACH(struct unit, unit, build->units)
		FOR_EACH(struct piece, piece, unit->pieces)
			for (guint i = 0;
			     builds_differ_in(builds, piece) && i < piece->references->len; i++)
				g_hash_table_add(calls,
						 call_key(piece,
							  &g_array_index(piece->references,
									 struct reference, i)));
	return calls;
}

struct builds *builds_compare(const struct kernel *baseline, const struct kernel *variant,
			      const FileDiffs *diffs)
{
	struct builds *builds = g_new(struct builds, 1);
	struct build *before = &builds->sides[BASELINE_SIDE], *after = &builds->sides[VARIANT_SIDE];
	g_autoptr(Pieces) old = g_ptr_array_new();
	g_autoptr(Pieces) new = g_ptr_array_new();
	Pieces *single[SIDES] = { old, new };

	*builds = (struct builds){ { build_of(baseline, diffs), build_of(variant, diffs) },
				   g_hash_table_new(NULL, NULL) };
	put_differing_first(before, after);
	put_differing_first(after, before);
	for (int side = 0; side < SIDES; side++) {
		for (guint i = 0; i < builds->sides[side].differing; i++) {
			const struct object *object = builds->sides[side].objects->pdata[i];

			if (side == BASELINE_SIDE || !find_differing(before, object->path))
				compare_objects(builds, diffs, object->path, single);
		}
	}
	/* Where a function lies is no part of it, so one that moves to another file is the same. */
	strike_twins(NULL, old, new);
	for (int side = 0; side < SIDES; side++)
		FOR_EACH(struct piece, piece, single[side])
			g_hash_table_add(builds->changed, (void *)piece->name);
	for (int side = 0; side < SIDES; side++)
		builds->calls[side] = list_calls(builds, &builds->sides[side]);
	return builds;
}

void builds_free(struct builds *builds)
{
	for (int side = 0; side < SIDES; side++) {
		struct build *build = &builds->sides[side];
		GHashTable *tables[] = { build->unit_of,     build->files,
					 build->rows,	     build->compiled_lines,
					 build->symbols,     build->section_places,
					 builds->calls[side] };

		for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
			g_hash_table_unref(tables[i]);
		g_ptr_array_unref(build->units);
		g_ptr_array_unref(build->objects);
	}
	g_hash_table_unref(builds->changed);
	g_free(builds);
}

bool builds_differ_in(const struct builds *builds, const struct piece *piece)
{
	return g_hash_table_contains(builds->changed, piece->name);
}

bool builds_is_own_call(const struct builds *builds, enum side_name side, const struct piece *from,
			const struct reference *call)
{
	g_autofree char *key = call_key(from, call);

	return call->is_call && call->name != from->name &&
	       !g_hash_table_contains(builds->calls[!side], key);
}

const GArray *build_rows_of(const struct build *build, const char *file, int line)
{
	g_autofree char *key = line_key(file, line);

	return g_hash_table_lookup(build->rows, key);
}

static void note_compiled_lines(struct build *build, const struct object *object)
{
	g_autoptr(Unit) unit = unit_read(build, object);
	const GArray *rows = rows_of(build, unit);

	for (guint i = 0; i < rows->len; i++)
		g_hash_table_add(build->compiled_lines,
				 line_key(g_array_index(rows, struct line_row, i).file,
					  g_array_index(rows, struct line_row, i).line));
}

static bool is_known_to_have_code(const struct build *build, const char *file, int first_line,
				  int last_line)
{
	for (int line = first_line; line <= last_line; line++) {
		g_autofree char *key = line_key(file, line);

		if (g_hash_table_contains(build->rows, key) ||
		    g_hash_table_contains(build->compiled_lines, key))
			return true;
	}
	return false;
}

static const struct object *object_of_source(const struct build *build, const char *file)
{
	g_autofree char *path = g_strdup_printf("%.*s.o", (int)strlen(file) - 2, file);

	FOR_EACH(struct object, object, build->objects)
		if (g_str_has_suffix(file, ".c") && streq(object->path, path))
			return object;
	return NULL;
}

bool build_has_code_of(struct build *build, const char *file, int first_line, int last_line)
{
	const struct object *own = object_of_source(build, file);

	if (own && g_hash_table_add(build->compiled_lines, g_strdup(file)))
		note_compiled_lines(build, own);
	while (!is_known_to_have_code(build, file, first_line, last_line)) {
		if (own || build->searched == build->objects->len)
			return false;
		note_compiled_lines(build, build->objects->pdata[build->searched++]);
	}
	return true;
}

static bool has_unit(const struct build *build, const struct object *object)
{
	FOR_EACH(struct unit, unit, build->units)
		if (unit->object == object)
			return true;
	return false;
}

static void read_objects_with(struct build *build, const char *symbol, bool is_defined)
{
	FOR_EACH(struct object, object, build->objects) {
		g_autofree char *path = object_kept_path(build->kernel, object->path);

		if (object_has_global(path, symbol, is_defined) && !has_unit(build, object))
			keep_unit(build, unit_read(build, object));
	}
}

void build_read_users_of(struct build *build, const char *symbol)
{
	read_objects_with(build, symbol, false);
}

void build_read_definition_of(struct build *build, const char *function)
{
	FOR_EACH(struct unit, unit, build->units)
		FOR_EACH(struct piece, piece, unit->pieces)
			if (streq(piece->linked_name, function))
				return;
	read_objects_with(build, function, true);
}

const struct object *build_object_of(const struct build *build, const struct piece *piece)
{
	return ((struct unit *)g_hash_table_lookup(build->unit_of, piece))->object;
}
