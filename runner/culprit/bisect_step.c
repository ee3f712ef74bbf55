// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/culprit/bisect_step.h"

#include "model/cache.h"
#include "runner/stored/latencies.h"

void bisect_step_clear(struct bisect_step *step)
{
	g_clear_pointer(&step->comparison, comparison_free);
	g_clear_pointer(&step->session, session_free);
	step->row = NULL;
}

/* The same for any number of rounds. */
static char *key_of(const struct request *request)
{
	g_autoptr(Request) copy = record_copy(request);
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *program = cached_file_hash("/proc/self/exe", NULL);
	g_autofree char *text = NULL;

	copy->rounds = 0;
	text = record_to_text(copy, JSON_SORT_KEYS);
	/* A step that another patchbench measured could not be taken further. */
	hash_add(hash, program);
	hash_add(hash, text);
	return hash_finish(hash);
}

/* *@earlier stays NULL if the step has not been tried. */
static bool find_earlier(const char *db_path, const char *key, struct run **earlier, GError **error)
{
	g_autoptr(Db) db = db_open(db_path, true, error);
	g_autoptr(Runs) runs = NULL;
	gint64 id = 0;

	if (db)
		runs = db_list_runs(db, error);
	if (!runs)
		return false;
	FOR_EACH(struct run, run, runs)
		if (streq(run->setup->bisection, key))
			id = run->id;
	if (!id)
		return true;
	*earlier = db_load_run(db, id, error);
	return *earlier;
}

static bool find_row(struct bisect_step *step, const char *metric, GError **error)
{
	FOR_EACH(struct row, row, step->comparison->rows)
		if (streq(row->metric, metric))
			step->row = row;
	if (step->row && !step->row->missing)
		return true;
	return fail_input(error, "%s is missing: %s; choose another with --metric", metric,
			  step->row ? step->row->missing : "not measured");
}

bool bisect_step_measure(struct bisect_step *step, const struct request *request,
			 const char *metric, const struct session_options *options, GError **error)
{
	g_autoptr(Request) enough = record_copy(request);
	g_autofree char *key = key_of(request);
	struct run *earlier = NULL;

	bisect_step_clear(step);
	if (!find_earlier(options->db_path, key, &earlier, error))
		return false;
	if (earlier && earlier->setup->request)
		enough->rounds = MAX(enough->rounds, earlier->setup->request->rounds);
	step->session = session_plan(enough, earlier, options, error);
	if (!step->session)
		return false;
	text_set(&step->session->run->setup->bisection, key);
	if (!session_measure(step->session, error))
		return false;
	if (!derive_latencies(step->session->run, step->session->db, ARGV(metric), error))
		return false;
	step->comparison = comparison_make(step->session->run, ARGV(metric));
	return find_row(step, metric, error);
}
