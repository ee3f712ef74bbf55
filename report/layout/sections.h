/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* The parts of a report around its table of figures. */
#include "report/analysis/comparison.h"
#include "report/layout/document.h"

enum setup_detail {
	SETUP_LEAST,
	SETUP_FULL,
	SETUP_PARAGRAPH, /* as much, in fewer lines, and with the device's settings */
};

/* setup_text.c: what was measured, where, and how often. */
void section_setup(Document *document, const struct comparison *comparison,
		   enum setup_detail detail);
/* identity.c: the hashes of the source, the config and the patches. */
void section_identity(Document *document, const struct comparison *comparison);
/* commands_text.c: the fio command, and the line that reproduces the run. */
void section_commands(Document *document, const struct comparison *comparison);
/* The command that takes the microbenchmark which changed most to a real machine. */
void section_hardware(Document *document, const struct comparison *comparison);
void section_reproduce(Document *document, const struct comparison *comparison, bool is_for_mail);
/* observed.c: what was asked of the machine beside what it did. */
void section_observed(Document *document, const struct comparison *comparison);
/* The device's and the layers' settings; @with_observed adds those that the kernel chose. */
void section_device_settings(Document *document, const struct run *run, bool with_observed);

/* A variant's column heading. Names seldom fit, so a run of two has "baseline" and "patched". */
char *variant_heading(const struct comparison *comparison, const char *variant);
