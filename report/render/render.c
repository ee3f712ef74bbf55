// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/render/render.h"

char *render_document(const Document *document, const char *format, const Plots *plots)
{
	if (streq(format, "html"))
		return render_html(document, plots);
	if (streq(format, "markdown"))
		return render_markdown(document);
	return render_mail(document);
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
	document = report_document(comparison, options);
	return render_document(document, format, plots);
}
