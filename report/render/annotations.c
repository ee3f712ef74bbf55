// SPDX-License-Identifier: GPL-2.0-or-later
/* The gate's findings as remarks on a pull or merge request's lines. */
#include "report/render/render.h"

#include "model/coverage.h"
#include "report/analysis/lines.h"
#include "report/analysis/ranking.h"
#include "report/layout/cell_names.h"
#include "report/layout/figures.h"

/* GitHub shows no more of each kind. */
#define MOST_OF_EACH_KIND 10
#define MOST_BLAMED 3

static void add_remark(json_t *remarks, const char *title, const struct diff_line *line, int number,
		       const char *text)
{
	json_array_append_new(remarks, json_pack("{ss so si so}", "title", title, "file",
						 json_text(line->file), "line", number, "text",
						 json_text(text)));
}

/* A removed line has no number in the new file, so it gets that of a line beside it. */
static int number_in_new_file(const LineCoverages *lines, guint index)
{
	const struct diff_line *own = ((struct line_coverage *)lines->pdata[index])->line;

	for (guint i = index + 1; i--;) {
		const struct diff_line *line = ((struct line_coverage *)lines->pdata[i])->line;

		if (!line->is_removed && streq(line->file, own->file))
			return line->line;
	}
	return 1;
}

static void add_losses(json_t *remarks, const struct comparison *comparison,
		       const struct row *worst)
{
	g_autoptr(LineCoverages) lines = lines_of(comparison->run, worst->variant, worst->cell);
	g_autofree char *cell = cell_in_brief(comparison_keys(comparison, worst->cell));
	g_auto(Figures) figures = figures_of(worst);
	g_autofree char *text = g_strdup_printf("This line runs in %s, where %s changes by %s",
						cell, worst->about.heading, figures.change);

	for (int count = 0; count < MOST_BLAMED; count++) {
		struct line_coverage *busiest = NULL;
		guint index = 0;

		FOR_EACH(struct line_coverage, coverage, lines)
			if (!coverage->line->is_continuation &&
			    coverage->runs > (busiest ? busiest->runs : 0))
				busiest = coverage;
		if (!busiest)
			return;
		g_ptr_array_find(lines, busiest, &index);
		add_remark(remarks, "Regression", busiest->line, number_in_new_file(lines, index),
			   text);
		busiest->runs = 0;
	}
}

static void add_unseen(json_t *remarks, const struct run *run, const char *variant)
{
	g_autoptr(LineCoverages) lines = lines_of(run, variant, NULL);
	const char *earlier = NULL;
	int count = 0;

	for (guint i = 0; i < lines->len && count < MOST_OF_EACH_KIND; i++) {
		const struct line_coverage *coverage = lines->pdata[i];
		const char *remedy = coverage->line->remedy ?: "";
		g_autofree char *text = g_strdup_printf("%s; %s",
							streq(coverage->state, LINE_NOT_BUILT) ?
								"This line was not built" :
								"No workload ran this line",
							remedy);

		if (!line_is_unseen(coverage) || streq(earlier, remedy))
			continue;
		add_remark(remarks, "Lines not seen", coverage->line, number_in_new_file(lines, i),
			   text);
		earlier = remedy;
		count++;
	}
}

static json_t *remarks_on(const struct comparison *comparison)
{
	json_t *remarks = json_array();

	FOR_EACH(char, variant, comparison->variants) {
		const struct row *worst = comparison_worst_failure(comparison, variant);

		if (worst)
			add_losses(remarks, comparison, worst);
		if (!comparison->broken && lines_were_watched(comparison->run, variant))
			add_unseen(remarks, comparison->run, variant);
	}
	return remarks;
}

static bool is_regression(const json_t *remark)
{
	return streq(json_get_text(remark, "title"), "Regression");
}

/* So that no text ends the command, or starts another. */
static void append_for_github(GString *out, const char *text, const char *special)
{
	for (; *text; text++)
		if (strchr(special, *text))
			g_string_append_printf(out, "%%%02X", *text);
		else
			g_string_append_c(out, *text);
}

char *render_github(const struct comparison *comparison)
{
	g_autoptr(json_t) remarks = remarks_on(comparison);
	GString *out = g_string_new(NULL);

	JSON_FOR_EACH(remark, remarks) {
		g_string_append_printf(out,
				       "::%s file=", is_regression(remark) ? "error" : "warning");
		append_for_github(out, json_get_text(remark, "file"), "%\r\n:,");
		g_string_append_printf(out, ",line=%d,title=%s::", json_get_int(remark, "line"),
				       json_get_text(remark, "title"));
		append_for_github(out, json_get_text(remark, "text"), "%\r\n");
		g_string_append_c(out, '\n');
	}
	return g_string_free(out, FALSE);
}

char *render_gitlab(const struct comparison *comparison)
{
	g_autoptr(json_t) remarks = remarks_on(comparison);
	g_autoptr(json_t) issues = json_array();

	JSON_FOR_EACH(remark, remarks) {
		g_autofree char *text = json_to_text(remark, JSON_COMPACT);
		g_autofree char *fingerprint = hash_of_text(text);

		json_array_append_new(issues,
				      json_pack("{sO sO ss ss s{sO s{sO}}}", "description",
						json_object_get(remark, "text"), "check_name",
						json_object_get(remark, "title"), "fingerprint",
						fingerprint, "severity",
						is_regression(remark) ? "critical" : "minor",
						"location", "path", json_object_get(remark, "file"),
						"lines", "begin", json_object_get(remark, "line")));
	}
	return json_to_text(issues, JSON_INDENT(1));
}
