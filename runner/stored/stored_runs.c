// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/stored/stored_runs.h"

#include "collectors/collector.h"
#include "lib/error.h"
#include "lib/process.h"
#include "lib/units.h"
#include "report/analysis/across.h"
#include "runner/stored/imports_alike.h"
#include "runner/stored/latencies.h"
#include "runner/stored/tallies.h"

/* *@id stays as it is if no run has the label. */
static bool find_label(struct db *db, const char *label, gint64 *id, GError **error)
{
	g_autoptr(Runs) runs = db_list_runs(db, error);

	if (!runs)
		return false;
	FOR_EACH(struct run, run, runs)
		if (streq(run->setup->label, label))
			*id = run->id;
	return true;
}

struct run *find_run(struct db *db, const char *name, GError **error)
{
	gint64 id = 0;

	if (!name || streq(name, "latest"))
		return db_load_run(db, 0, error);
	if (!parse_integer(name, &id) && !find_label(db, name, &id, error))
		return NULL;
	if (id < 1) {
		fail_input(error,
			   "'%s' is no run; expected its number or label from \"patchbench list\"",
			   name);
		return NULL;
	}
	return db_load_run(db, id, error);
}

struct run *find_runs(struct db *db, const char *const *names, bool force, GError **error)
{
	g_autoptr(Runs) runs = g_ptr_array_new_with_free_func(run_free);
	g_autoptr(Strings) differences = NULL;

	if (!names[0] || !names[1])
		return find_run(db, names[0], error);
	for (; *names; names++) {
		struct run *run = find_run(db, *names, error);

		if (!run)
			return NULL;
		g_ptr_array_add(runs, run);
	}
	differences = imports_differences(db, runs, error);
	return differences ? runs_join(runs, differences, force, error) : NULL;
}

static bool check_variant(struct run *run, const char *name, GError **error)
{
	g_autofree char *advice = suggest_name(name, strings_vector(run->variants));

	return strings_have(run->variants, name) ||
	       fail_input(error, "run %" G_GINT64_FORMAT " has no variant '%s'; %s", run->id, name,
			  advice);
}

/* A name may have blanks in it, so those separate names only where nothing else can be meant. */
static GStrv split_names(const struct run *run, const char *list)
{
	if (!list)
		return g_strdupv((char **)strings_vector(run->variants));
	if (strchr(list, ',') || strings_have(run->variants, list))
		return split_on(list, ",");
	return split_on(list, " ");
}

bool run_choose_variants(struct run *run, const char *baseline, const char *list, GError **error)
{
	g_auto(GStrv) wanted = split_names(run, list);

	if (baseline && !check_variant(run, baseline, error))
		return false;
	for (char **name = wanted; *name; name++)
		if (!check_variant(run, *name, error))
			return false;
	if (baseline)
		text_set(&run->baseline, baseline);
	strings_set(run->variants, ARGV(run->baseline));
	for (char **name = wanted; *name; name++)
		strings_add_once(run->variants, *name);
	return true;
}

static struct request *stored_request(const struct run *run, GError **error)
{
	if (!run->setup->request)
		fail_input(error,
			   "run %" G_GINT64_FORMAT
			   " was not measured here, so it cannot be taken further; start a new run",
			   run->id);
	return record_copy(run->setup->request);
}

struct request *request_to_resume(const struct run *run, GError **error)
{
	if (!streq(run->state, RUN_FINISHED))
		return stored_request(run, error);
	fail_input(error, "run %" G_GINT64_FORMAT " is finished; \"patchbench report\" prints it",
		   run->id);
	return NULL;
}

struct request *request_to_extend(struct run *run, const char *const *variants, GError **error)
{
	struct request *request;
	Strings *command;

	if (streq(run->state, RUN_UNFINISHED)) {
		fail_input(error, "run %" G_GINT64_FORMAT " is unfinished; --resume it first",
			   run->id);
		return NULL;
	}
	request = stored_request(run, error);
	if (!request)
		return NULL;
	strings_set(request->variants, variants);
	request->gate = false;
	request->each = false;
	request->max_rounds = 0;
	request->after_round = 0;
	FOR_EACH(struct measurement, measurement, run->measurements)
		request->after_round = MAX(request->after_round, measurement->round);
	command = strings_of(ARGV("patchbench", "run", "--extend", "latest"));
	strings_add_all(command, variants);
	g_ptr_array_add(run->setup->reproduce, command);
	g_clear_pointer(&run->setup->repetition, record_free);
	run->setup->extended = true;
	return request;
}

bool delete_runs(struct db *db, const char *const *names, struct progress *progress, GError **error)
{
	g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(gint64));

	for (; *names; names++) {
		g_autoptr(Run) run = find_run(db, *names, error);

		if (!run)
			return false;
		g_array_append_val(ids, run->id);
	}
	if (!db_delete_runs(db, ids, error))
		return false;
	for (guint i = 0; i < ids->len; i++)
		progress_note(progress, "deleted run %" G_GINT64_FORMAT,
			      g_array_index(ids, gint64, i));
	return true;
}

bool derive_run(struct db *db, struct run *run, struct progress *progress, GError **error)
{
	int count = 0;

	FOR_EACH(struct measurement, measurement, run->measurements) {
		if (!db_load_evidence(db, measurement, error))
			return false;
		/* What was found invalid stays so: some of the checks needed the machine. */
		if (!measurement->invalid && evidence_text(measurement, "context", "json")) {
			g_ptr_array_set_size(measurement->samples, 0);
			collectors_derive(measurement);
			latency_add_named(measurement, run);
			tally_add_changed_moves(measurement, run);
			if (!db_replace_samples(db, measurement, error))
				return false;
			count++;
		}
		json_object_clear(measurement->evidence);
	}
	progress_note(progress, "derived %d of run %" G_GINT64_FORMAT "'s %u measurements again",
		      count, run->id, run->measurements->len);
	return true;
}
