/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "runner/cmd/command.h"

/* The flags with which commands say what to print, and the printing. */
struct output_options {
	char *format, *layout, *metrics, *threshold, *junit, *cover_letter, *plots, *plot_type;
	gboolean percent_only, post_check, require_reached;
	const struct run *packed; /* that which the run repeats; or NULL */
};

extern struct output_options output_options;

#define OPTIONS_OF_FORM \
	OPTION_TEXT("format", &output_options.format, "FORMAT", \
		    "mail (the default), markdown, html, csv, json, github or gitlab"), \
		OPTION_TEXT("layout", &output_options.layout, "LAYOUT", \
			    "side, stacked, pattern, columns, summary or brief"), \
		OPTION_FLAG("percent-only", &output_options.percent_only, \
			    "leave out every absolute figure, and the device's identity")
#define OPTIONS_OF_PLOTS \
	OPTION_TEXT("plots", &output_options.plots, "DIR", "save the plots there too"), \
		OPTION_TEXT("plot-type", &output_options.plot_type, "TYPE", \
			    "svg (the default) or png")
#define OPTIONS_OF_REPORT \
	OPTIONS_OF_PLOTS, \
		OPTION_TEXT("cover-letter", &output_options.cover_letter, "FILE", \
			    "put a brief report into a cover letter, or refresh the one there"), \
		OPTION_TEXT("metrics", &output_options.metrics, "LIST", \
			    "the metrics to show; --format csv lists all")
#define OPTION_THRESHOLD \
	OPTION_TEXT("threshold", &output_options.threshold, "PERCENT", \
		    "how much worse is too much (3; 1 on the counted clock)")
#define OPTION_REQUIRE_REACHED \
	OPTION_FLAG("require-reached", &output_options.require_reached, \
		    "pass only if every changed function ran")
#define OPTION_JUNIT \
	OPTION_TEXT("junit", &output_options.junit, "FILE", \
		    "write the gate's result as JUnit XML too")

#define OPTION_POST_CHECK \
	OPTION_FLAG("post-check", &output_options.post_check, \
		    "post the gate's result to the series on Patchwork")

/* Checks --format and --layout. */
bool output_check_form(GError **error);
/* For plots, or for a metric that is derived on demand. */
bool output_needs_evidence(void);
/* Checks all those flags, and puts them over the run's gate rules. With @gate, --metrics says what
 * votes. */
bool output_prepare(struct run *run, bool gate, GError **error);
/* Prints the report. With @gate, the status is the gate's. @db, if any, has the evidence for plots.
 */
enum exit_status output_report(struct run *run, struct db *db, bool gate, GError **error);
/* Does what --plots asks with a description for report/plot/plot.py. */
bool output_plots(const json_t *description, GError **error);
