// SPDX-License-Identifier: GPL-2.0-or-later
/* Working the journal off, newest step first. A step stays in it until it has succeeded. */
#include "runner/agent/agent.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Written over the first byte of a step that is done, which makes its line no JSON. */
#define DONE_MARK "#"

/* ENOENT: the change was never made, or went with something else. */
static int undo_step(const json_t *step)
{
	int problem = perform_step(step, NULL);

	if (problem == ENOENT || json_is_true(json_object_get(step, "may_fail")))
		return 0;
	return problem;
}

json_t *verb_undo(const json_t *request)
{
	int journal = journal_fd();
	json_auto_t *text = lseek(journal, 0, SEEK_SET) ? NULL : read_fd(journal);
	json_auto_t *stuck_paths = json_object();
	const char *lines = json_string_value(text) ?: "";
	bool keeps_modules = json_is_true(json_object_get(request, "keeps_modules"));
	json_t *refusal = NULL;

	close(HELD_FD);
	for (size_t end = strlen(lines), start; end; end = start) {
		const char *newline = memrchr(lines, '\n', end - 1);
		json_auto_t *step = NULL;
		const char *path;
		bool is_struck_off;
		int problem;

		start = newline ? newline + 1 - lines : 0;
		step = json_loadb(lines + start, end - start, 0, NULL);
		path = text_of(step, "path") ?: "";
		/* Done out of turn, this step would be spoilt when the newer one is tried again. */
		if (step && json_object_get(stuck_paths, path))
			continue;
		if (keeps_modules && !strcmp(text_of(step, "action") ?: "", "unload"))
			continue;
		problem = step ? undo_step(step) : 0;
		if (problem) {
			json_object_set_new(stuck_paths, path, json_true());
			refusal = refusal ?:
					    refuse("cannot undo a change (%s %s: %s). It is tried "
						     "again by the next run; to give it up, remove its "
						     "line from %s",
						   text_of(step, "action"), path, strerror(problem),
						   journal_path());
			continue;
		}
		if (refusal || keeps_modules)
			is_struck_off = pwrite(journal, DONE_MARK, 1, (off_t)start) == 1;
		else
			is_struck_off = !ftruncate(journal, (off_t)start);
		if (!is_struck_off && !refusal)
			refusal = refuse("cannot shorten %s: %s", journal_path(), strerror(errno));
	}
	return refusal ?: json_object();
}
