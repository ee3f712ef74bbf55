// SPDX-License-Identifier: GPL-2.0-or-later
/* Only fio knows all its options. A job file is used because there it takes no abbreviations. */
#include "lib/file.h"
#include "model/cache.h"
#include "runner/workload/fio.h"

#include "lib/process.h"

#define JOBS_PER_CALL 64

static void append_job(GString *file, const struct job *job, guint option_count)
{
	g_string_append(file, "[check]\nfilename=/dev/null\n");
	for (guint i = 0; i < option_count; i++) {
		const struct ini_entry *option = job->options->pdata[i];

		if (!streq(option->key, "numjobs"))
			g_string_append_printf(file, "%s=%s\n", option->key, option->value);
	}
}

/* fio takes a fifth of a second to start, so the cache remembers what this fio has taken. */
static char *memo_of(const GString *file)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *fio = find_program("fio");
	g_autofree char *fingerprint = file_fingerprint(fio ?: "");
	g_autofree char *name = NULL;

	hash_add(hash, fingerprint);
	hash_add(hash, file->str);
	name = hash_finish(hash);
	return path_join(cache_dir(), "hashes", name);
}

/* Sets @complaint if fio refuses the file. */
static bool ask_fio(const GString *file, char **complaint, GError **error)
{
	g_auto(Process) fio = { .argv = ARGV("fio", "--parse-only", "-"),
				.input = file->str,
				.dir = "/proc" };
	g_autofree char *memo = memo_of(file);

	if (file_exists(memo))
		return true;
	if (!process_run(&fio, error))
		return false;
	if (fio.status)
		*complaint = quote_last_lines(fio.output->str, 16);
	else
		write_file(memo, "", -1, NULL);
	return true;
}

/* The option to blame is the one after the longest run of them that fio takes. */
static bool check_one_job(const struct job *job, GError **error)
{
	g_autofree char *complaint = NULL;
	guint taken = 0, refused = job->options->len + 1;
	const struct ini_entry *option;

	for (guint count = refused - 1; count > taken; count = (taken + refused) / 2) {
		g_autoptr(GString) file = g_string_new(NULL);
		g_autofree char *found = NULL;

		append_job(file, job, count);
		if (!ask_fio(file, &found, error))
			return false;
		if (!found) {
			taken = count;
			continue;
		}
		refused = count;
		text_set(&complaint, found);
	}
	if (!complaint)
		return true;
	option = job->options->pdata[taken];
	return fail_with(error,
			 strstr(complaint, "Bad option") ? PB_ERROR_UNKNOWN_KEY : PB_ERROR_INPUT,
			 "%s: fio refuses '%s = %s':\n%s", option->origin, option->key,
			 option->value, complaint);
}

bool fio_check_options(const Jobs *jobs, GError **error)
{
	g_autofree char *fio = find_program("fio");

	/* An experiment can still be printed. A run is refused later. */
	if (!fio)
		return true;
	for (guint first = 0; first < jobs->len; first += JOBS_PER_CALL) {
		guint end = MIN(first + JOBS_PER_CALL, jobs->len);
		g_autoptr(GString) file = g_string_new(NULL);
		g_autofree char *complaint = NULL;

		for (guint i = first; i < end; i++) {
			const struct job *job = jobs->pdata[i];

			append_job(file, job, job->options->len);
		}
		if (!ask_fio(file, &complaint, error))
			return false;
		for (guint i = first; complaint && i < end; i++)
			if (!check_one_job(jobs->pdata[i], error))
				return false;
	}
	return true;
}
