// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/file.h"
#include "lib/units.h"
#include "model/cache.h"
#include "runner/cmd/command.h"
#include "runner/tasks/clean.h"

#define USUAL_SIZE "10G"

static char *max_size;

static enum exit_status clean(const char *const *arguments, GError **error)
{
	struct cleaning result;
	gint64 limit;

	if (!parse_size(max_size ?: USUAL_SIZE, &limit))
		return fail_input(error, "--max-size %s: expected a size, such as 5G", max_size);
	clean_cache(limit, &result);
	print_text("%s: removed %.1f MiB, and kept %.1f MiB\n", cache_dir(),
		   (double)result.removed_bytes / MIB, (double)result.kept_bytes / MIB);
	return STATUS_DONE;
}

static const GOptionEntry options[] = { OPTION_TEXT("max-size", &max_size, "SIZE",
						    "what may stay (" USUAL_SIZE "); 0 empties it"),
					{ 0 } };

const struct command clean_command = {
	.name = "clean",
	.arguments = "",
	.summary = "bound the cache, by removing what was used longest ago",
	.example = "patchbench clean --max-size 5G",
	.options = options,
	.run = clean,
};
