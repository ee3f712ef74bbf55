// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/kernel_warnings.h"

#include "collectors/collector.h"
#include "collectors/kernel_log.h"

#define ALLOWED "allowed"
#define ON_TARGET "on the target: "
#define MOST_DESCRIBED 8

static bool is_allowed(const struct plan *plan, const char *cell_name, const char *text)
{
	const char *device = NULL;

	FOR_EACH(struct cell, cell, plan->cells)
		if (streq(cell->name, cell_name))
			device = device_spec_name(&cell->device);
	FOR_EACH(struct allowance, allowance, plan->allowed_warnings)
		if ((!allowance->device || streq(allowance->device, device)) &&
		    g_regex_match(allowance->pattern, text, 0, NULL))
			return true;
	return false;
}

static bool is_warning(const struct observation *observation)
{
	return streq(observation->subject, SUBJECT_KERNEL_WARNING);
}

bool has_kernel_warning(const struct measurement *measurement)
{
	FOR_EACH(struct observation, seen, measurement->observations)
		if (is_warning(seen) && !seen->asked)
			return true;
	return false;
}

/* One side's log, as it is gone through for one measurement. */
struct reading {
	struct measurement *measurement;
	const struct plan *plan;
	const char *prefix; /* says which side */
	GHashTable *seen; /* the keys of the complaints so far */
	bool has_stalled;
};

static void note_complaint(struct reading *reading, const struct complaint *complaint)
{
	g_autofree char *text = g_strconcat(reading->prefix, complaint->text, NULL);
	bool allowed = is_allowed(reading->plan, reading->measurement->cell, complaint->text);

	if (!g_hash_table_add(reading->seen, complaint_key(text)))
		return;
	if (allowed || complaint->kind != COMPLAINT_STALL) {
		measurement_observe(reading->measurement, SUBJECT_KERNEL_WARNING,
				    allowed ? ALLOWED : NULL, text);
	} else if (!reading->has_stalled) {
		measurement_invalidate(reading->measurement, "the %skernel said: %s",
				       *reading->prefix ? "target's " : "", complaint->text);
		reading->has_stalled = true;
	}
}

/* Boots and set-ups log errors that mean nothing, so outside the window only warnings count. */
static bool note_side(struct reading *reading, const struct boot *boot, const char *evidence,
		      GError **error)
{
	g_autofree char *whole_log = agent_take_log(boot->agent, error);
	g_autoptr(Complaints) all = kernel_log_complaints(whole_log);
	g_autoptr(Complaints) during_fio =
		kernel_log_complaints(evidence_text(reading->measurement, evidence, "log"));

	FOR_EACH(struct complaint, complaint, all)
		if (complaint->kind == COMPLAINT_WARNING)
			note_complaint(reading, complaint);
	FOR_EACH(struct complaint, complaint, during_fio)
		note_complaint(reading, complaint);
	return whole_log;
}

bool kernel_warnings_note(struct measurement *measurement, const struct rig *rig, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct reading host = { measurement, rig->plan, "", seen };
	struct reading target = { measurement, rig->plan, ON_TARGET, seen };

	return note_side(&host, rig->host.boot, "kernel", error) &&
	       (!rig->target.boot || note_side(&target, rig->target.boot, "target", error));
}

static bool note_clean_up(struct measurement *measurement, const struct rig *rig, bool on_target,
			  GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct reading reading = { measurement, rig->plan, on_target ? ON_TARGET : "", seen };
	const struct boot *boot = on_target ? rig->target.boot : rig->host.boot;
	g_autofree char *log = agent_take_log(boot->agent, error);
	g_autoptr(Complaints) complaints = kernel_log_complaints(log);

	measurement_keep(measurement, on_target ? "target-clean-up" : "clean-up", "log", log);
	FOR_EACH(struct complaint, complaint, complaints)
		if (complaint->kind == COMPLAINT_WARNING)
			note_complaint(&reading, complaint);
	return log;
}

bool kernel_warnings_after_clean_up(struct measurement *measurement, const struct rig *rig,
				    GError **error)
{
	return note_clean_up(measurement, rig, false, error) &&
	       (!rig->target.boot || note_clean_up(measurement, rig, true, error));
}

static GHashTable *keys_of_baseline(const struct run *run)
{
	GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	FOR_EACH(struct measurement, measurement, run->measurements)
		FOR_EACH(struct observation, seen, measurement->observations)
			if (is_warning(seen) && streq(measurement->variant, run->baseline))
				g_hash_table_add(keys, complaint_key(seen->observed));
	return keys;
}

/* Why a warning does not count against a variant; NULL if it does. */
static const char *excuse_for(const struct observation *warning, GHashTable *baseline_keys)
{
	g_autofree char *key = complaint_key(warning->observed);

	if (streq(warning->asked, ALLOWED))
		return "[kernel log] allows this warning";
	if (g_hash_table_contains(baseline_keys, key))
		return "the baseline's kernel prints this warning, so no patch is blamed for it";
	return NULL;
}

Measurements *kernel_warnings_blame(const struct run *run)
{
	g_autoptr(GHashTable) baseline_keys = keys_of_baseline(run);
	Measurements *blamed = g_ptr_array_new();

	FOR_EACH(struct measurement, measurement, run->measurements) {
		FOR_EACH(struct observation, seen, measurement->observations) {
			if (!is_warning(seen) || excuse_for(seen, baseline_keys))
				continue;
			if (measurement->invalid && strstr(measurement->invalid, seen->observed))
				break;
			measurement_invalidate(measurement,
					       "the kernel said: %s (the baseline did not; if that "
					       "is chance, name it in [kernel log] allow)",
					       seen->observed);
			g_ptr_array_add(blamed, measurement);
			break;
		}
	}
	return blamed;
}

Strings *kernel_warnings_describe(const struct run *run)
{
	g_autoptr(GHashTable) baseline_keys = keys_of_baseline(run);
	g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Strings *sentences = strings_new();

	FOR_EACH(struct measurement, measurement, run->measurements) {
		FOR_EACH(struct observation, seen, measurement->observations) {
			const char *excuse = is_warning(seen) ? excuse_for(seen, baseline_keys) :
								NULL;

			if (!is_warning(seen) || (measurement->invalid && !excuse) ||
			    !g_hash_table_add(said, complaint_key(seen->observed)) ||
			    sentences->len == MOST_DESCRIBED)
				continue;
			if (excuse)
				strings_add(sentences, "%s: %s", excuse, seen->observed);
			else
				strings_add(sentences,
					    "so far only %s has printed this warning: %s",
					    measurement->variant, seen->observed);
		}
	}
	if (g_hash_table_size(said) > MOST_DESCRIBED)
		strings_add(
			sentences,
			"the kernel printed %u more warnings; \"report --format json\" lists them",
			g_hash_table_size(said) - MOST_DESCRIBED);
	return sentences;
}
