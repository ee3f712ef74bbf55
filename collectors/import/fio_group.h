/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "collectors/fio_result.h"

/* The most exact is first. */
enum fio_format { FIO_JSON_WITH_BINS, FIO_JSON, FIO_TEXT, FIO_TERSE };
#define FIO_FORMATS (FIO_TERSE + 1)

/* Jobs of someone else's run of fio that ran together: one measurement, whose cell is not named
 * yet. */
struct fio_group {
	struct measurement *measurement;
	char *name, *version;
	json_t *options; /* by their main names, with rw, bs, qd and jobs always there; NULL if the
			    format has none */
	char *shape; /* its directions and its block size, as its figures show them */
	int twin; /* how many earlier groups of the same run have these options */
	char *trouble; /* why it is left out; or NULL */
	Strings *doubts;

	/* What shows that two files hold one run. */
	const char *file; /* its name, which the caller sets */
	enum fio_format format;
	int jobs, place; /* how many it has; how many groups of its run come before it */
	char *fingerprint; /* of the figures that every format has exactly */
	char *stamp; /* its time or process; NULL if the output has neither */
	struct fio_group *original; /* of which it is a copy; or NULL */
	unsigned int copies; /* a bit for each format in which it has one */
};
DEFINE_LIST(FioGroups, struct fio_group)

/* Normal output shows only the engine beside the usual four, and terse output no option at all. */
static inline bool fio_group_has_all_options(const struct fio_group *group)
{
	return group->options && group->format < FIO_TEXT;
}

void fio_group_free(void *group);

/* The groups in a file of fio's output. Errors start with the line number. */
FioGroups *fio_groups_read(const char *text, bool keep_evidence, GError **error);
/* Those of a document that was kept as evidence. */
FioGroups *fio_groups_of_evidence(const char *text);
