// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/layout/letter.h"
#include "report/render/render.h"

/* With the two lines that mark it in a cover letter, 30. */
#define MOST_LETTER_LINES 28

char *render_document(const Document *document, const char *format, const Plots *plots)
{
	if (streq(format, "html"))
		return render_html(document, plots);
	if (streq(format, "markdown"))
		return render_markdown(document);
	return render_mail(document);
}

static int count_lines(const char *text)
{
	int count = 0;

	for (; (text = strchr(text, '\n')); text++)
		count++;
	return count;
}

/* The table gets the lines that the rest leaves. The files to repeat it go last. */
static char *render_letter(const struct comparison *comparison, struct report_options options)
{
	for (options.most_rows = MOST_LETTER_ROWS;; options.most_rows--) {
		g_autoptr(Document) document = report_document(comparison, &options);
		g_autofree char *text = render_mail(document);
		bool is_least = options.most_rows == LEAST_LETTER_ROWS;

		if (count_lines(text) <= MOST_LETTER_LINES ||
		    (is_least && options.leaves_files_out))
			return g_steal_pointer(&text);
		if (is_least) {
			options.leaves_files_out = true;
			options.most_rows = MOST_LETTER_ROWS + 1;
		}
	}
}

char *render_report(const struct comparison *comparison, const struct report_options *options,
		    const char *format, const Plots *plots)
{
	g_autoptr(Document) document = NULL;

	if (streq(format, "json"))
		return render_json(comparison, options->metrics);
	if (streq(format, "csv"))
		return render_csv(comparison, options->metrics);
	if (streq(format, "github"))
		return render_github(comparison);
	if (streq(format, "gitlab"))
		return render_gitlab(comparison);
	if (streq(format, "mail") && report_is_brief(comparison->run, options) && !options->tallies)
		return render_letter(comparison, *options);
	document = streq(format, "html") ? page_document(comparison, options) :
					   report_document(comparison, options);
	return render_document(document, format, plots);
}
