// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/scan/scan.h"

#include "model/setup_json.h"
#include "runner/intake/git.h"
#include "lib/file.h"
#include "runner/plan/config_file.h"
#include "runner/posted/words.h"
#include "model/cache.h"

/* It is stored among the verdicts, for a merge. */
#define ENDS_COMPARED "ends compared"

void scan_free(struct scan *scan)
{
	record_free(scan->request);
	g_free(scan->repository);
	g_free(scan->good);
	g_free(scan->tip);
	g_free(scan->settings);
	json_decref(scan->run_numbers);
	g_clear_pointer(&scan->db, db_close);
	g_clear_pointer(&scan->commits, g_ptr_array_unref);
	g_ptr_array_unref(scan->changes);
	g_free(scan);
}

static void hash_file(GChecksum *hash, const char *path)
{
	g_autofree char *content = path ? cached_file_hash(path, NULL) : NULL;

	hash_add(hash, content ?: "");
}

static void hash_ini(GChecksum *hash, const Ini *ini)
{
	const struct ini_entry *job = ini ? ini_find(ini, "fio", JOB_FILE_KEY) : NULL;
	g_autofree char *text = ini ? ini_to_text(ini) : g_strdup("");
	g_autofree char *path = job ? ini_path(job) : NULL;

	hash_add(hash, text);
	hash_file(hash, path);
}

/* Hosts that share a scan have the source in places of their own, and compilers of their own. */
static char *hash_of_settings(const struct request *request)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autoptr(Request) copy = record_copy(request);
	g_autoptr(Ini) flags = config_overrides(strings_vector(request->overrides), NULL);
	struct intake intake = { .kernel = request->kernel };
	g_autofree char *source = intake_kernel_is_fixed(&intake) ?
					  g_path_get_basename(request->kernel) :
					  NULL;
	const char *const files[][2] = { { "experiment", request->experiment },
					 { "machine", request->machine } };
	g_autofree char *text = NULL;

	text_set(&copy->kernel, source);
	copy->no_sandbox = copy->no_reuse = false;
	text = record_to_text(copy, JSON_SORT_KEYS);
	hash_add(hash, text);
	hash_ini(hash, flags);
	hash_file(hash, request->config);
	hash_file(hash, request->experiment);
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		g_autofree char *name = NULL;
		g_autoptr(Ini) ini = files[i][1] ? config_file_load(files[i][0], files[i][1], &name,
								    NULL) :
						   NULL;

		hash_ini(hash, ini);
	}
	FOR_EACH(char, line, request->fio) {
		g_autoptr(Strings) words = posted_words(line, "", NULL);
		g_autofree char *joined = words ? strings_join(words, " ") : NULL;
		g_autofree char *expanded = expand_environment(joined ?: "");

		hash_add(hash, expanded);
	}
	return hash_finish(hash);
}

static bool read_range(struct scan *scan, const char *range, GError **error)
{
	struct intake intake = { .kernel = scan->request->kernel };
	g_auto(GStrv) ends = g_strsplit(range, "..", 2);

	if (!ends[0] || !*ends[0] || !ends[1] || *ends[1] == '.')
		return fail_input(error,
				  "'%s' is no range; expected GOOD..NEW, such as v7.3..for-next",
				  range);
	scan->repository = intake_repository(&intake);
	scan->is_on_fixed_source = intake_kernel_is_fixed(&intake);
	scan->good = git_commit(scan->repository, ends[0], error);
	scan->tip = scan->good ? git_commit(scan->repository, *ends[1] ? ends[1] : "HEAD", error) :
				 NULL;
	scan->commits = scan->tip ? commits_read(scan->repository, scan->good, scan->tip, error) :
				    NULL;
	if (!scan->commits)
		return false;
	if (!scan->commits->len && !streq(scan->good, scan->tip))
		return fail_input(error, "%s has no commits; give the older end first", range);
	FOR_EACH(struct commit, commit, scan->commits)
		if (scan->is_on_fixed_source && !streq(commit_parent(commit), scan->good) &&
		    !commits_find(scan->commits, commit_parent(commit)))
			return fail_input(error,
					  "%.12s does not descend from %s, for which --kernel "
					  "stands; give --kernel the git tree, with no @",
					  commit->id, ends[0]);
	return true;
}

/* A block, since neighbours are measured together. */
static bool take_shard(struct scan *scan, const char *text, GError **error)
{
	guint shard = 0, shards = 0, count = scan->commits->len;

	if (!text)
		return true;
	if (matches("\\d{1,5}/\\d{1,5}", text)) {
		shard = g_ascii_strtoull(text, NULL, 10);
		shards = g_ascii_strtoull(strchr(text, '/') + 1, NULL, 10);
	}
	if (shard < 1 || shard > shards)
		return fail_input(error, "--shard %s: expected I/N, such as 1/4", text);
	for (guint i = 0; i < count; i++)
		((struct commit *)scan->commits->pdata[i])->is_of_other_shard =
			i * shards / count != shard - 1;
	return true;
}

/* The commit has been measured anew. */
static void forget_changes_of(struct scan *scan, const struct commit *commit)
{
	for (guint i = scan->changes->len; i--;)
		if (strings_have(((struct joint_change *)scan->changes->pdata[i])->contributing,
				 commit->patch_id))
			g_ptr_array_remove_index(scan->changes, i);
}

/* It is known by its patch ID, or by its commit where it depends on that one's place. */
static void take_verdict(struct scan *scan, const struct commit_verdict *verdict)
{
	FOR_EACH(struct commit, commit, scan->commits) {
		if (!streq(commit->id, verdict->patch_id) &&
		    !(commit->patch_id && streq(commit->patch_id, verdict->patch_id)))
			continue;
		commit->was_in_ends |= streq(verdict->verdict, ENDS_COMPARED);
		if (!commit->patch_id || streq(verdict->verdict, ENDS_COMPARED))
			continue;
		if (commit->verdict)
			forget_changes_of(scan, commit);
		record_free(commit->verdict);
		commit->verdict = record_copy(verdict);
		commit->is_stored = true;
	}
}

static void take_findings(struct scan *scan, const struct scan_facts *facts, GHashTable *in_range)
{
	FOR_EACH(struct commit_verdict, verdict, facts->verdicts)
		take_verdict(scan, verdict);
	FOR_EACH(struct joint_change, change, facts->changes) {
		bool is_in_range = change->contributing->len;

		FOR_EACH(char, id, change->contributing)
			is_in_range &= g_hash_table_contains(in_range, id);
		if (is_in_range)
			g_ptr_array_add(scan->changes, record_copy(change));
	}
}

static bool recall_findings(struct scan *scan, GError **error)
{
	g_autoptr(GHashTable) in_range = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(Runs) runs = db_list_runs(scan->db, error);

	if (!runs)
		return false;
	FOR_EACH(struct commit, commit, scan->commits)
		if (commit->patch_id)
			g_hash_table_add(in_range, commit->patch_id);
	FOR_EACH(struct run, run, runs) {
		if (!run->setup->scan || !streq(run->setup->scan->settings, scan->settings) ||
		    scan->request->no_reuse)
			continue;
		take_findings(scan, run->setup->scan, in_range);
		scan->latest_run = run->id;
		FOR_EACH(struct run_part, part, run->setup->parts)
			json_object_set_new(scan->run_numbers, part->uid, json_integer(run->id));
	}
	scan->stored_changes = scan->changes->len;
	return true;
}

struct scan *scan_open(const char *range, const struct request *request,
		       const struct session_options *options, GError **error)
{
	g_autoptr(Scan) scan = g_new(struct scan, 1);

	*scan = (struct scan){ record_copy(request), *options, .run_numbers = json_object(),
			       .changes = g_ptr_array_new_with_free_func(record_free) };
	text_set(&scan->request->shard, NULL);
	scan->request->gate = true;
	scan->settings = hash_of_settings(scan->request);
	if (!read_range(scan, range, error) || !take_shard(scan, request->shard, error))
		return NULL;
	if (options->dry_run && !file_exists(options->db_path))
		return g_steal_pointer(&scan);
	scan->db = db_open(options->db_path, !options->dry_run, error);
	return scan->db && recall_findings(scan, error) ? g_steal_pointer(&scan) : NULL;
}

bool scan_store(struct scan *scan, GError **error)
{
	g_autoptr(Run) run = scan->latest_run ? db_load_run(scan->db, scan->latest_run, error) :
						NULL;

	/* Then nothing has been built, and that is soon found out again. */
	if (!run)
		return !scan->latest_run;
	FOR_EACH(struct commit, commit, scan->commits) {
		if (commit->verdict && !commit->is_stored)
			g_ptr_array_add(run->setup->scan->verdicts, record_copy(commit->verdict));
		commit->is_stored = commit->verdict;
		if (commit->is_new_in_ends) {
			struct commit_verdict *mark = commit_verdict_new(commit, ENDS_COMPARED,
									 NULL, NULL);

			text_set(&mark->patch_id, commit->id);
			g_ptr_array_add(run->setup->scan->verdicts, mark);
		}
		commit->is_new_in_ends = false;
	}
	while (scan->stored_changes < scan->changes->len)
		g_ptr_array_add(run->setup->scan->changes,
				record_copy(scan->changes->pdata[scan->stored_changes++]));
	return db_update_run(scan->db, run, error);
}

gint64 scan_find_run(const struct scan *scan, const char *uid)
{
	return json_integer_value(json_object_get(scan->run_numbers, uid ?: ""));
}
