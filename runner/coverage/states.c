// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/coverage/states.h"

#include "model/coverage.h"
#include "runner/coverage/error_paths.h"
#include "runner/coverage/sites.h"
#include "runner/coverage/symbols.h"
#include "runner/kernel/source_map.h"
#include "runner/plan/file_map.h"
#include "runner/kernel/kconfig.h"
#include "lib/process.h"

struct settling {
	struct placing placing;
	const struct watch *watch;
	const struct built_variant *sides;
	char *config;
};

/* The lines of one file. */
struct file_lines {
	struct source_file *file;
	const struct file_diff *diff;
	WatchedLines *lines; /* those that are left to be placed */
};

static void source_file_free(void *pointer)
{
	struct source_file *file = pointer;

	g_clear_pointer(&file->text, c_text_free);
	g_ptr_array_unref(file->guards);
	g_free(file);
}

static char *read_source(const char *path, void *data)
{
	const struct built_variant *sides = data;

	return kernel_source_file(sides[VARIANT_SIDE].kernel, sides[VARIANT_SIDE].source, sides[BASELINE_SIDE].kernel, path) ?:
		       kernel_source_file(sides[BASELINE_SIDE].kernel, sides[BASELINE_SIDE].source, sides[VARIANT_SIDE].kernel, path);
}

static void set_state(struct watched_line *line, const char *state)
{
	bool is_unseen = streq(state, LINE_NOT_RUN) || streq(state, LINE_NOT_BUILT);

	text_set(&line->facts->state,
		 is_unseen && !file_map_cases(line->facts->file) ? LINE_OUTSIDE : state);
}

static void set_untold(struct watched_line *line, const char *reason)
{
	g_ptr_array_set_size(line->parts, 0);
	line->facts->remedy = g_strdup(reason);
	set_state(line, LINE_NOT_RUN);
}

static void set_not_built(struct watched_line *line, const char *const *symbols)
{
	GString *remedy;

	strings_add_all(line->symbols, symbols);
	remedy = g_string_new(line->symbols->len ? "add" : "give --config one that builds it");
	FOR_EACH(char, symbol, line->symbols)
		g_string_append_printf(remedy, " --set kconfig.%s", symbol);
	line->facts->remedy = g_string_free(remedy, FALSE);
	set_state(line, LINE_NOT_BUILT);
}

/* The compiler drops what stands under such a test, though the preprocessor leaves it in. */
static char *symbol_tested_above(const struct statement *statement, const char *config)
{
	for (; statement; statement = statement_governor(statement)) {
		g_autofree char *symbol = first_match("(?<!!)IS_ENABLED\\(CONFIG_(\\w+)\\)",
						      statement->text);
		g_autofree char *value = symbol ? kconfig_value(config, symbol) : NULL;

		if (symbol && !value)
			return g_strconcat(symbol, "=y", NULL);
	}
	return NULL;
}

/* What a workload would have to do. */
static char *how_to_reach(const struct statement *statement, const struct file_lines *of_file,
			  enum side_name side)
{
	const struct statement *governor = statement_governor(statement);
	g_autofree char *function = function_name_of(statement);
	g_auto(GStrv) lines = NULL;
	g_autofree char *condition = NULL;

	while (governor && governor->kind != STATEMENT_CONTROL)
		governor = statement_governor(governor);
	if (!governor)
		return g_strdup_printf("give it a workload that gets there in %s()",
				       function ?: "its function");
	lines = g_strsplit(of_file->diff->texts[side], "\n", governor->first_line + 1);
	condition = g_utf8_make_valid(g_strstrip(lines[governor->first_line - 1]), -1);
	return g_strdup_printf("give it a workload that gets past \"%s\" in %s()", condition,
			       function ?: "its function");
}

static bool follows_changed_line(const struct file_diff *diff, const struct diff_line *line)
{
	guint index = 0;

	g_ptr_array_find(diff->lines, line, &index);
	return index && ((struct diff_line *)diff->lines->pdata[index - 1])->state &&
	       ((struct diff_line *)diff->lines->pdata[index - 1])->is_removed == line->is_removed;
}

/* Nothing can have used a function that had no code and is gone. */
static bool is_removed_with_function(const struct file_lines *of_file,
				     const struct watched_line *line,
				     const struct statement *statement)
{
	g_autofree char *name = function_name_of(statement);
	g_autofree char *call = g_strconcat(name ?: "", "(", NULL);

	return line->facts->is_removed && !strstr(of_file->diff->texts[VARIANT_SIDE], call);
}

static void settle_code(struct settling *settling, const struct file_lines *of_file,
			struct watched_line *line, const Statements *statements)
{
	const struct statement *last = statements->pdata[statements->len - 1];
	g_autofree char *symbol = symbol_tested_above(last, settling->config);
	bool is_built;

	line->facts->is_continuation = last->first_line < line->facts->line &&
				       follows_changed_line(of_file->diff, line->facts);
	line->is_error_path = statement_only_handles_error(statements->pdata[0]);
	/* Of "if (error) return error;", only the test has to run. */
	is_built = place_statements(&settling->placing, line, of_file->file, statements->pdata[0],
				    statement_only_handles_error(last) ? statements->pdata[0] :
									 last);
	FOR_EACH(struct part, part, line->parts)
		for (guint i = 0; i < part->sites->len; i++)
			g_hash_table_add(
				settling->placing.explained,
				(void *)g_array_index(part->sites, struct site, i).function);
	if (line->leaves_no_trace && !line->is_error_path) {
		set_untold(line, "the compiler has left nothing that shows whether it ran");
	} else if (is_built ? !line->parts->len : is_removed_with_function(of_file, line, last)) {
		set_state(line, line->leaves_no_trace ? LINE_COLD : LINE_SAME_CODE);
	} else if (line->is_error_path || (is_built && line->is_for_start_or_end)) {
		set_state(line, LINE_COLD);
	} else if (!is_built) {
		set_not_built(line, ARGV(symbol));
	} else {
		set_state(line, LINE_NOT_RUN);
		line->facts->remedy = how_to_reach(last, of_file, settling->placing.side);
	}
}

static void settle_definition(struct settling *settling, const struct file_lines *of_file,
			      struct watched_line *line)
{
	const struct c_text *text = of_file->file->text;
	g_autoptr(Statements) statements = text ? c_text_statements_on(text, line->facts->line) :
						  g_ptr_array_new();
	bool is_followed = place_definition(&settling->placing, line, of_file->file,
					    statements->len ? statements->pdata[0] : NULL);

	if (!is_followed) {
		set_untold(line, "it is read only through pointers, which cannot be followed");
	} else if (!line->parts->len && line->symbols->len) {
		set_not_built(line, NULL);
	} else if (!line->parts->len) {
		set_state(line, LINE_SAME_CODE);
	} else if (line->is_for_start_or_end) {
		set_state(line, LINE_COLD);
	} else {
		const GArray *sites = ((struct part *)line->parts->pdata[0])->sites;

		set_state(line, LINE_NOT_RUN);
		line->facts->remedy = g_strdup_printf("give it a workload that runs the code which "
						      "it changes, such as %s() in %s",
						      g_array_index(sites, struct site, 0).function,
						      g_array_index(sites, struct site, 0).binary);
	}
}

/* Whether a changed conditional puts lines into the build, or takes them out, that are not changed
 * themselves. */
static bool switches_other_lines(const struct file_diff *diff, const struct c_text *baseline,
				 const char *config)
{
	g_autoptr(Strings) before = symbols_lacking_for_lines(diff->texts[BASELINE_SIDE], config);
	g_autoptr(Strings) after = symbols_lacking_for_lines(diff->texts[VARIANT_SIDE], config);

	for (int old = 1; old <= (int)before->len; old++) {
		int new = file_diff_new_number(diff, old);

		if (new &&new <= (int)after->len && matches("[^#].*", c_text_code(baseline, old)) &&
		    !*strings_vector(before)[old - 1] != !*strings_vector(after)[new - 1])
			return true;
	}
	return false;
}

static bool is_code_of_function(const struct statement *statement)
{
	return statement->function && statement->kind != STATEMENT_DIRECTIVE &&
	       (statement->kind == STATEMENT_FUNCTION || !matches("static\\b.*", statement->text));
}

/* Whether a run of changed lines says the same on both sides, in other spacing or with other
 * comments. */
static bool is_only_reformatted(const struct file_diff *diff, guint index,
				struct c_text *const texts[SIDES])
{
	g_autoptr(GString) removed = g_string_new(NULL);
	g_autoptr(GString) added = g_string_new(NULL);
	struct diff_line **lines = (struct diff_line **)diff->lines->pdata;

	while (index && lines[index - 1]->state)
		index--;
	for (; index < diff->lines->len && lines[index]->state; index++)
		g_string_append(
			lines[index]->is_removed ? removed : added,
			c_text_code(texts[lines[index]->is_removed ? BASELINE_SIDE : VARIANT_SIDE],
				    lines[index]->line));
	return g_string_equal(removed, added);
}

static bool is_compiled(const struct settling *settling, const char *path)
{
	g_autofree char *object = g_strdup_printf("%.*s.o", (int)strlen(path) - 2, path);

	FOR_EACH(struct object, built,
		 settling->placing.builds->sides[settling->placing.side].objects)
		if (streq(built->path, object))
			return true;
	/* The map has only storage code. */
	return json_object_get(settling->watch->binaries, path) ||
	       (g_str_has_suffix(path, ".h") && !is_storage_code(path));
}

static bool says_nothing(const struct file_lines *of_file, const struct diff_line *line)
{
	g_autoptr(Statements) statements = NULL;

	if (!of_file->file->text)
		return matches("\\s*((#\\s|/\\*|\\*|//).*)?", line->text);
	statements = c_text_statements_on(of_file->file->text, line->line);
	return !*c_text_code(of_file->file->text, line->line) || !statements->len;
}

/* Leaves the definitions in its list. */
static void settle_file(struct settling *settling, struct file_lines *of_file, WatchedLines *all)
{
	enum side_name side = settling->placing.side;
	const struct file_diff *diff = of_file->diff;
	g_autoptr(CText) other = of_file->file->text ? c_text_read(diff->texts[!side]) : NULL;
	struct c_text *texts[SIDES] = { side ? other : of_file->file->text,
					side ? of_file->file->text : other };
	const Strings *guards = of_file->file->guards;
	g_autoptr(Strings) lacking = NULL;

	if (is_source_code(diff->path) && !is_compiled(settling, diff->path))
		lacking = symbols_lacking_for_file(
			diff->path, settling->config,
			(struct source_reader){ read_source, (void *)settling->sides });
	for (guint i = 0; i < all->len; i++) {
		struct watched_line *line = all->pdata[i];
		int number = line->facts->line;
		bool is_conditional = other &&
				      matches("#(if|el|endif).*", c_text_code(texts[side], number));
		g_autoptr(Statements) statements = NULL;

		if (!line->facts->state || side_of_line(line) != side)
			continue;
		statements = other ? c_text_statements_on(texts[side], number) : NULL;
		if (!is_read_by_build(diff->path) || says_nothing(of_file, line->facts) ||
		    (other && is_only_reformatted(diff, i, texts)))
			set_state(line, LINE_SAME_CODE);
		else if (lacking)
			set_not_built(line, strings_vector(lacking));
		else if (is_conditional &&
			 switches_other_lines(diff, texts[BASELINE_SIDE], settling->config) &&
			 g_hash_table_size(settling->placing.builds->changed))
			set_untold(
				line,
				"it turns unchanged lines on or off, and those are not followed");
		else if (other && !is_conditional && *strings_vector(guards)[number - 1])
			set_not_built(line, ARGV(guards->pdata[number - 1]));
		else if (other && is_code_of_function(statements->pdata[0]))
			settle_code(settling, of_file, line, statements);
		else
			g_ptr_array_add(of_file->lines, line);
	}
}

void lines_settle(struct watch *watch, struct builds *builds,
		  const struct built_variant sides[SIDES], enum side_name side)
{
	g_autoptr(SourceFiles) files = g_ptr_array_new_with_free_func(source_file_free);
	g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);
	g_autofree char *config = kernel_config(sides[side].kernel);
	g_autofree struct file_lines *by_file = g_new(struct file_lines, watch->diffs->len);
	struct settling settling = { { builds, side, files, explained }, watch, sides, config };
	guint next_line = 0;

	for (guint i = 0; i < watch->diffs->len; i++) {
		const struct file_diff *diff = watch->diffs->pdata[i];
		struct source_file file = { diff->path,
					    matches(".*\\.[ch]", diff->path) ?
						    c_text_read(diff->texts[side]) :
						    NULL,
					    symbols_lacking_for_lines(diff->texts[side], config) };
		g_autoptr(WatchedLines) all = g_ptr_array_new();

		by_file[i] = (struct file_lines){ g_memdup2(&file, sizeof(file)), diff,
						  g_ptr_array_new() };
		g_ptr_array_add(files, by_file[i].file);
		while (all->len < diff->lines->len)
			g_ptr_array_add(all, watch->lines->pdata[next_line++]);
		settle_file(&settling, &by_file[i], all);
	}
	for (guint i = 0; i < watch->diffs->len; i++) {
		FOR_EACH(struct watched_line, line, by_file[i].lines)
			settle_definition(&settling, &by_file[i], line);
		g_ptr_array_unref(by_file[i].lines);
	}
}
