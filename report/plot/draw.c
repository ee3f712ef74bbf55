// SPDX-License-Identifier: GPL-2.0-or-later
/* Running plot.py, the one part that needs Python. */
#include "report/plot/plots.h"

#include "lib/file.h"
#include "model/paths.h"
#include "lib/process.h"

#define DRAWING_TIMEOUT_S 600
#define NO_MATPLOTLIB 3

static bool run_script(const json_t *description, const char *dir, const char *type, GError **error)
{
	g_autofree char *script = path_join(shipped_dir(), "report/plot/plot.py");
	g_autofree char *input = json_to_text(description, JSON_COMPACT);

	/* The first python3 on the path is often one without the distribution's packages. */
	for (const char *const *name = ARGV("python3", "/usr/bin/python3"); *name; name++) {
		g_autofree char *python = g_find_program_in_path(*name);
		g_auto(Process) plot = { .argv = ARGV(python, script, dir, type),
					 .input = input,
					 .timeout_s = DRAWING_TIMEOUT_S };
		g_autofree char *said = NULL;

		if (python && !process_run(&plot, error))
			return false;
		if (!python || plot.status == NO_MATPLOTLIB)
			continue;
		said = quote_last_lines(plot.output->str, 6);
		return !plot.status ||
		       fail_broken(error, "the plots could not be drawn:\n%s", said);
	}
	return fail_broken(error,
			   "plots take matplotlib; on Debian: apt-get install python3-matplotlib");
}

Strings *plots_save(const json_t *description, const char *dir, const char *type, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(dir, NULL);
	Strings *files;

	if (!make_dirs(dir, error) || !run_script(description, absolute, type, error))
		return NULL;
	files = strings_new();
	JSON_FOR_EACH(plot, description)
		strings_add(files, "%s/%s.%s", dir, json_get_text(plot, "name"), type);
	return files;
}

static void plot_free(void *pointer)
{
	struct plot *plot = pointer;

	g_free(plot->name);
	g_free(plot->title);
	g_free(plot->svg);
	g_free(plot);
}

static Plots *read_plots(const json_t *description, const Strings *files)
{
	Plots *plots = g_ptr_array_new_with_free_func(plot_free);

	for (guint i = 0; i < files->len; i++) {
		struct plot *plot = g_new(struct plot, 1);

		plot->name = g_strdup(json_get_text(json_array_get(description, i), "name"));
		plot->title = g_strdup(json_get_text(json_array_get(description, i), "title"));
		plot->svg = read_file_or_null(files->pdata[i]) ?: g_strdup("");
		g_ptr_array_add(plots, plot);
	}
	return plots;
}

Plots *plots_draw(const json_t *description, GError **error)
{
	g_autofree char *dir = make_scratch_dir(error);
	g_autoptr(Strings) files = NULL;
	Plots *plots = NULL;

	if (!dir)
		return NULL;
	files = plots_save(description, dir, "svg", error);
	if (files)
		plots = read_plots(description, files);
	remove_tree(dir);
	return plots;
}
