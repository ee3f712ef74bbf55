// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/culprit/explain.h"

#include "collectors/collector.h"
#include "collectors/profile.h"
#include "lib/file.h"
#include "report/layout/cell_names.h"
#include "report/layout/culprits.h"
#include "report/layout/ranking.h"
#include "report/layout/sections.h"
#include "runner/stored/tallies.h"

/* The places of a profiled run's variants. */
enum { BASELINE, VARIANT, CONTROL, PLACES };
DEFINE_LIST(ProfilesBySide, GArray)

static void profile_clear(void *profile)
{
	json_decref(((struct profile *)profile)->leaves);
}

static bool read_profile(struct profile *profile, const struct measurement *measurement,
			 GError **error)
{
	const struct sample *total = measurement_find(measurement, PROFILE_METRIC);
	double samples = 0;

	if (!total || total->missing)
		return fail_broken(error, "%s, round %d has no profile: %s", measurement->variant,
				   measurement->round, total ? total->missing : "none was taken");
	profile->leaves = profile_functions(measurement);
	JSON_FOR_EACH_KEY(function, profile->leaves)
		samples += json_get_figure(profile->leaves, function);
	profile->ns_per_io = 1000 * total->value / samples;
	return true;
}

/* One variant's profiles in one cell. Its folded stacks, all rounds together, are saved on the way.
 */
static GArray *gather(struct session *session, guint variant, guint cell, const char *folder,
		      GError **error)
{
	const struct cell *wanted = session->plan->cells->pdata[cell];
	g_autoptr(GArray) profiles = g_array_new(FALSE, FALSE, sizeof(struct profile));
	g_autofree char *slug = slug_of(session->run->variants->pdata[variant], 60);
	g_autofree char *cell_slug = slug_of(wanted->name, 120);
	g_autofree char *path = g_strdup_printf("%s/%u-%s.%s.folded", folder, variant, slug,
						cell_slug);
	g_autoptr(GString) folded = g_string_new(NULL);

	g_array_set_clear_func(profiles, profile_clear);
	FOR_EACH(struct measurement, measurement, session->run->measurements) {
		struct profile profile;

		if (!streq(measurement->variant, session->run->variants->pdata[variant]) ||
		    !streq(measurement->cell, wanted->name))
			continue;
		if (!db_load_evidence(session->db, measurement, error) ||
		    !read_profile(&profile, measurement, error))
			return NULL;
		g_array_append_val(profiles, profile);
		g_string_append(folded, evidence_text(measurement, "profile", "folded"));
		json_object_clear(measurement->evidence);
	}
	return write_file(path, folded->str, -1, error) ? g_steal_pointer(&profiles) : NULL;
}

static bool explain_cell(Document *document, struct session *session, guint index,
			 const char *folder, GError **error)
{
	const struct cell *cell = session->plan->cells->pdata[index];
	g_autofree char *name = cell_in_brief(cell->keys);
	g_autoptr(ProfilesBySide) sides =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	for (guint side = 0; side < PLACES; side++) {
		GArray *profiles = gather(session, side, index, folder, error);

		if (!profiles)
			return false;
		g_ptr_array_add(sides, profiles);
	}
	document_gap(document);
	if (!streq(name, "default"))
		document_say(document, "At %s:", name);
	ranking_add(document, &(struct profiles){ .baseline = sides->pdata[BASELINE],
						  .again = sides->pdata[CONTROL],
						  .variant = sides->pdata[VARIANT] });
	return true;
}

Document *explain_session(struct session *session, const char *folder, GError **error)
{
	const char *const *names = strings_vector(session->run->variants);
	g_autoptr(Strings) without_control = strings_of(ARGV(names[BASELINE], names[VARIANT]));
	g_autoptr(Document) document = document_new();
	g_autoptr(Comparison) comparison = NULL;
	struct run pair = *session->run;

	pair.variants = without_control;
	comparison = comparison_make(&pair, NULL);
	section_setup(document, comparison, true);
	document_say(document, "Kernel time in each function and what is inlined into it. Noise is "
			       "the difference between two sets of boots of the baseline");
	for (guint i = 0; i < session->plan->cells->len; i++)
		if (!explain_cell(document, session, i, folder, error))
			return NULL;
	return g_steal_pointer(&document);
}

Document *explain_run(struct run *run, struct db *db, GError **error)
{
	g_autoptr(Tallies) tallies = load_tallies(run, db, error);
	g_autoptr(Comparison) comparison = NULL;
	Document *document;

	if (!tallies)
		return NULL;
	if (!tallies->len) {
		fail_input(error,
			   "run %" G_GINT64_FORMAT
			   " has no tally, which only a counted guest takes; "
			   "name the variant, and explain profiles it in a run of its own",
			   run->id);
		return NULL;
	}
	comparison = comparison_make(run, NULL);
	document = document_new();
	section_setup(document, comparison, true);
	culprits_in_full(document, comparison, tallies);
	return document;
}
