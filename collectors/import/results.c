// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/import/results.h"

#include "collectors/import/fio_cells.h"
#include "collectors/import/fio_output.h"
#include "lib/file.h"
#include "collectors/import/samples_csv.h"
#include "collectors/import/fio_duplicates.h"

#define MAX_RESULT_BYTES (256 * MIB)
#define MAX_FOLDER_DEPTH 8
#define MAX_FILES 1000000
/* What else a folder of results may hold, and is too large or too binary to look into. */
#define NEVER_RESULTS \
	".*(_(bw|iops|lat|clat|slat|clat_hist)(\\.\\d+)?\\.log|\\.(png|jpe?g|svg|pdf|xlsx?|ods|" \
	"db|data|img|zip|xz|zst|tar|tgz|tar\\.gz))"

struct file {
	char *path, *name;
	struct fio_side *side;
	bool was_named, keep_evidence;
	FioGroups *groups; /* NULL for what is not fio's */
	char *text; /* of a named file that is not */
	bool looks_failed; /* it is not, but is empty or has only a complaint of fio's */
	bool is_empty_folder;
	char *failure; /* what shows that a run in it gave no result */
	GError *error;
};
DEFINE_LIST(Files, struct file)

static void file_free(void *pointer)
{
	struct file *file = pointer;

	g_free(file->path);
	g_free(file->name);
	g_free(file->text);
	g_free(file->failure);
	g_clear_pointer(&file->groups, g_ptr_array_unref);
	g_clear_error(&file->error);
	g_free(file);
}

static void side_free(void *pointer)
{
	struct fio_side *side = pointer;

	g_free(side->name);
	g_ptr_array_unref(side->groups);
	g_free(side);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

static bool may_be_result(const char *path)
{
	return g_file_test(path, G_FILE_TEST_IS_REGULAR) && !matches(NEVER_RESULTS, path);
}

static bool add_path(Files *files, const char *path, struct file model, int depth, GError **error)
{
	g_autoptr(Strings) names = is_dir(path) ? list_dir(path) : NULL;

	if (depth > MAX_FOLDER_DEPTH || files->len == MAX_FILES)
		return fail_input(error,
				  "%s: past the limit of %d folders within each other, or of %d "
				  "files; name a folder that holds fewer",
				  path, MAX_FOLDER_DEPTH, MAX_FILES);
	model.is_empty_folder = names && !names->len && depth;
	if (model.is_empty_folder || (!names && (!depth || may_be_result(path)))) {
		model.path = g_strdup(path);
		model.name = g_path_get_basename(path);
		model.was_named = !depth;
		g_ptr_array_add(files, g_memdup2(&model, sizeof(model)));
	}
	if (!names)
		return true;
	g_ptr_array_sort(names, compare_names);
	FOR_EACH(char, name, names) {
		g_autofree char *inside = path_join(path, name);

		/* A link such as "latest" would count its files twice. */
		if (!(is_dir(inside) && g_file_test(inside, G_FILE_TEST_IS_SYMLINK)) &&
		    !add_path(files, inside, model, depth + 1, error))
			return false;
	}
	return true;
}

static struct fio_side *side_named(FioSides *sides, const char *name)
{
	FOR_EACH(struct fio_side, side, sides)
		if (streq(side->name, name))
			return side;
	g_ptr_array_add(sides, g_memdup2(&(struct fio_side){ g_utf8_make_valid(name, -1),
							     g_ptr_array_new_with_free_func(
								     fio_group_free) },
					 sizeof(struct fio_side)));
	return sides->pdata[sides->len - 1];
}

/* A job that is left out already stands for the failure. */
static char *find_failure(const char *text, const FioGroups *groups)
{
	guint runs = 0;

	FOR_EACH(struct fio_group, group, groups) {
		if (group->trouble)
			return NULL;
		runs += !group->place;
	}
	return fio_output_find_failure(text, runs);
}

/* Mailers keep an indent by writing no-break spaces. */
static void restore_blanks(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		bool is_no_break = from[0] == '\xc2' && from[1] == '\xa0';

		from += is_no_break;
		*to++ = (char)(is_no_break ? ' ' : *from);
	}
	*to = '\0';
}

static void read_file(void *pointer, void *unused)
{
	struct file *file = pointer;
	g_autoptr(GString) raw = read_unpacked_input(file->path, MAX_RESULT_BYTES, &file->error);
	g_autofree char *text = raw ? text_from_bytes(raw, file->path,
						      file->was_named ? &file->error : NULL) :
				      NULL;
	g_autofree char *original = NULL;

	if (!text || !is_fio_output(text)) {
		file->looks_failed = raw && (!text || matches("\\s*(\\{.*)?|(.*\n)?fio: .*", text));
		file->failure = text ? fio_output_find_failure(text, 0) : NULL;
		file->text = file->was_named ? g_steal_pointer(&text) : NULL;
		return;
	}
	if (file->keep_evidence)
		original = g_strdup(text);
	restore_blanks(text);
	strip_terminal_codes(text);
	file->groups = fio_groups_read(text, file->keep_evidence, &file->error);
	g_prefix_error(&file->error, "%s:", file->path);
	if (!file->groups)
		return;
	file->failure = find_failure(text, file->groups);
	FOR_EACH(struct fio_group, group, file->groups) {
		group->file = file->name;
		/* Once for each file, however many runs it holds. */
		if (original && !group->trouble) {
			measurement_keep(group->measurement, "original", "txt", original);
			g_clear_pointer(&original, g_free);
		}
	}
}

/* "before/run.json" for the side "before" and run12.json; with @ending_only, only that of ".json".
 */
static char *shape_of(const struct file *file, bool ending_only)
{
	g_auto(GStrv) words = split_on(file->name, G_CSET_DIGITS);
	g_autofree char *masked = g_strjoinv("", words);
	const char *ending = strrchr(masked, '.') ?: "";

	if (ending_only)
		return g_strconcat(file->side->name, "/*", ending, NULL);
	return g_strconcat(file->side->name, "/", masked, NULL);
}

/* The same for every folder whose path differs only in numbers. */
static char *shape_of_folder(const char *path)
{
	g_auto(GStrv) words = split_on(path, G_CSET_DIGITS);
	g_autofree char *masked = g_strjoinv("", words);

	return g_strconcat(masked, "/", NULL);
}

static GHashTable *shapes_of_results(const Files *files)
{
	GHashTable *shapes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	FOR_EACH(struct file, file, files) {
		g_autofree char *folder = g_path_get_dirname(file->path);

		if (!file->groups)
			continue;
		g_hash_table_add(shapes, shape_of_folder(folder));
		g_hash_table_add(shapes, shape_of(file, false));
		g_hash_table_add(shapes, shape_of(file, true));
	}
	return shapes;
}

/* A folder may hold notes and logs too. A file is a lost result if it is named like the results. */
static bool is_lost_result(const struct file *file, GHashTable *shapes)
{
	g_autofree char *shape = file->is_empty_folder ? shape_of_folder(file->path) :
							 shape_of(file, file->looks_failed);

	return g_hash_table_contains(shapes, shape);
}

static void leave_out(struct setup *setup, char *sentence, bool is_lost)
{
	if (is_lost)
		strings_add(setup->lost, "%s", sentence);
	strings_take(setup->warnings, sentence);
}

static void note_lost(struct setup *setup, const struct file *file, GHashTable *shapes)
{
	const char *side = file->side->name;

	if (file->failure)
		leave_out(setup,
			  g_strdup_printf("%s of %s shows a run of fio that failed: %s", file->name,
					  side, file->failure),
			  true);
	else if (file->is_empty_folder && is_lost_result(file, shapes))
		leave_out(setup, g_strdup_printf("the folder %s of %s is empty", file->name, side),
			  true);
	else if (!file->groups && !file->is_empty_folder)
		leave_out(setup,
			  g_strdup_printf("%s of %s is left out: it is no output of fio",
					  file->name, side),
			  is_lost_result(file, shapes));
}

static void take_group(struct run *run, const struct file *file, struct fio_group *group,
		       GHashTable *doubts)
{
	const char *side = file->side->name;

	FOR_EACH(char, doubt, group->doubts)
		if (g_hash_table_add(doubts, g_strconcat(side, "/", doubt, NULL)))
			strings_add(run->setup->warnings, "%s of %s: %s", file->name, side, doubt);
	if (!group->trouble) {
		g_ptr_array_add(file->side->groups, group);
		return;
	}
	leave_out(run->setup,
		  g_strdup_printf("%s of %s, job %s, is left out: %s", file->name, side,
				  group->name, group->trouble),
		  true);
	fio_group_free(group);
}

static bool take_files(struct run *run, const Files *files, GError **error)
{
	g_autoptr(GHashTable) shapes = shapes_of_results(files);
	g_autoptr(GHashTable) doubts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	FOR_EACH(struct file, file, files) {
		if (file->error) {
			g_propagate_error(error, g_steal_pointer(&file->error));
			return false;
		}
		if (!file->groups && file->was_named)
			return fail_input(
				error,
				"%s: this is no output of fio: neither its JSON, nor its text, "
				"nor its terse lines; name a file that fio wrote",
				file->path);
		note_lost(run->setup, file, shapes);
		if (!file->groups)
			continue;
		g_ptr_array_set_free_func(file->groups, NULL);
		FOR_EACH(struct fio_group, group, file->groups)
			take_group(run, file, group, doubts);
	}
	return true;
}

static bool refuse_side(const struct fio_side *side, const Strings *warnings, GError **error)
{
	g_autofree char *all = strings_join(warnings, "\n");
	g_autofree char *reasons = quote_last_lines(all, 10);

	return fail_input(error, "'%s' has no result that can be used%s%s", side->name,
			  *reasons ? ":\n" : "; name a file or a folder with fio's output",
			  reasons);
}

static void warn_of_shared_runs(struct setup *setup, const FioSides *sides)
{
	const struct fio_side *first = sides->pdata[0];

	for (guint i = 1; i < sides->len; i++) {
		const struct fio_side *side = sides->pdata[i];
		const struct fio_group *shared = fio_groups_find_shared(side->groups,
									first->groups);

		if (shared)
			strings_add(setup->warnings,
				    "%s of %s is a run of fio that %s has too, so it can show no "
				    "change",
				    shared->file, side->name, first->name);
	}
}

static bool fill_run(struct run *run, const Files *files, const FioSides *sides, bool paired,
		     GError **error)
{
	record_show(run->setup, SHOWN_FOR_IMPORTS);
	if (!take_files(run, files, error))
		return false;
	FOR_EACH(struct fio_side, side, sides) {
		fio_groups_drop_duplicates(side->groups, side->name, run->setup->warnings);
		strings_add(run->variants, "%s", side->name);
		if (!run->baseline || streq(side->name, "baseline")) {
			g_free(run->baseline);
			run->baseline = g_strdup(side->name);
		}
	}
	FOR_EACH(struct fio_side, side, sides)
		if (!side->groups->len)
			return refuse_side(side, run->setup->warnings, error);
	warn_of_shared_runs(run->setup, sides);
	fio_cells_fill(run, sides, paired);
	text_set(&run->setup->title, "Existing fio results");
	run_set_state(run, RUN_FINISHED);
	return true;
}

struct run *results_read(const char *const *arguments, bool paired, bool keep_evidence,
			 GError **error)
{
	g_autoptr(FioSides) sides = g_ptr_array_new_with_free_func(side_free);
	g_autoptr(Files) files = g_ptr_array_new_with_free_func(file_free);
	g_autoptr(Run) run = run_new();
	const struct file *only;
	GThreadPool *readers;

	for (const char *const *argument = arguments; *argument; argument++) {
		g_autofree char *name = file_exists(*argument) ?
						NULL :
						first_match("\\A([^=/]+)=", *argument);
		const char *path = *argument + (name ? strlen(name) + 1 : 0);
		g_autofree char *from_home = g_str_has_prefix(path, "~/") ?
						     path_join(g_get_home_dir(), path + 2) :
						     NULL;
		g_autofree char *plain = first_match("(?s)\\A(?:\\./)?(.*?)/*\\z", path);

		if (!add_path(files, from_home ?: path,
			      (struct file){ .side = side_named(sides, name ?: plain),
					     .keep_evidence = keep_evidence },
			      0, error))
			return NULL;
	}
	readers = g_thread_pool_new(read_file, NULL, (int)g_get_num_processors(), TRUE, NULL);
	FOR_EACH(struct file, file, files)
		if (!file->is_empty_folder)
			g_thread_pool_push(readers, file, NULL);
	g_thread_pool_free(readers, FALSE, TRUE);
	only = files->len == 1 ? files->pdata[0] : NULL;
	if (only && only->text && streq(only->path, arguments[0]))
		return samples_csv_read(only->text, only->path, paired, error);
	return fill_run(run, files, sides, paired, error) ? g_steal_pointer(&run) : NULL;
}
