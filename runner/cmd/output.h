/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The flags with which run, report and gate say what to print, and the printing. */
#include "report/report.h"
#include "runner/cmd/command.h"

struct output_options {
	char *format, *metrics, *threshold, *junit;
};

extern struct output_options output_options;

#define OPTION_FORMAT \
	OPTION_TEXT("format", &output_options.format, "FORMAT", \
		    "mail (the default), markdown, csv or json")
#define OPTION_THRESHOLD \
	OPTION_TEXT("threshold", &output_options.threshold, "PERCENT", \
		    "how much worse is too much (3; 1 on the counted clock)")
#define OPTION_JUNIT \
	OPTION_TEXT("junit", &output_options.junit, "FILE", \
		    "write the gate's result as JUnit XML too")

/* Checks those flags, and puts them over the run's gate rules. With @gate, --metrics says what
 * votes. */
bool output_prepare(struct run *run, bool gate, GError **error);
/* Prints the report. With @gate, the status is the gate's. */
enum exit_status output_report(const struct run *run, bool gate, GError **error);
