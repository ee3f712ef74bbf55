/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A document, or the rows of a comparison, as text. A renderer computes nothing. */
#include "report/layout/report.h"
#include "report/plot/plots.h"

#define DOCUMENT_FORMATS "mail", "markdown", "html"
#define REPORT_FORMATS DOCUMENT_FORMATS, "csv", "json", "github", "gitlab"

/* In one of REPORT_FORMATS. @plots is for HTML, and may be NULL. */
char *render_report(const struct comparison *comparison, const struct report_options *options,
		    const char *format, const Plots *plots);
/* The same, in one of DOCUMENT_FORMATS. */
char *render_document(const Document *document, const char *format, const Plots *plots);

/* ASCII, indented by two, at most 72 columns: it passes through git and mail unharmed. */
char *render_mail(const Document *document);
char *render_markdown(const Document *document);
char *render_html(const Document *document, const Plots *plots);

/* For programs. With NULL for @metrics they have all. */
char *render_json(const struct comparison *comparison, const char *const *metrics);
char *render_csv(const struct comparison *comparison, const char *const *metrics);
char *render_junit(const struct comparison *comparison);
/* Workflow commands, and a Code Quality report: both mark lines of the patch. */
char *render_github(const struct comparison *comparison);
char *render_gitlab(const struct comparison *comparison);
char *render_history_json(const History *history);
