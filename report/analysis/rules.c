// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/analysis/rules.h"

#include "model/metric.h"
#include "model/tally.h"
#include "lib/process.h"
#include "lib/units.h"

#include <math.h>

#define REAL_THRESHOLD_PCT 3.0
#define COUNTED_THRESHOLD_PCT 1.0

static bool read_amount(const char *text, bool percent, double *amount, GError **error)
{
	g_autofree char *number =
		g_strndup(text, strlen(text) - (percent && g_str_has_suffix(text, "%")));

	if (parse_number(g_strchomp(number), amount) && *amount >= 0)
		return true;
	return fail_input(error, "'%s' is no threshold; expected %s", text,
			  percent ? "a percentage, such as 3 or 0.5%" :
				    "a number in the metric's unit");
}

static bool check_can_vote(const char *metric, GError **error)
{
	return metric_check_name(metric, error) &&
	       (metric_describe(metric).better != BETTER_NEITHER ||
		fail_input(error,
			   "%s cannot be gated: neither more nor less of it is better; choose "
			   "another metric",
			   metric));
}

static bool set_metrics(struct gate_rules *rules, const char *const *metrics, GError **error)
{
	if (!*metrics)
		return fail_input(error, "the list of metrics is empty; name some, such as iops");
	strings_clear(rules->metrics);
	for (; *metrics; metrics++) {
		if (!check_can_vote(*metrics, error))
			return false;
		strings_add_once(rules->metrics, *metrics);
	}
	return true;
}

static struct metric_threshold *find_threshold(const struct gate_rules *rules, const char *metric)
{
	if (!rules)
		return NULL;
	FOR_EACH(struct metric_threshold, own, rules->thresholds)
		if (streq(own->metric, metric))
			return own;
	return NULL;
}

static bool read_own_threshold(struct gate_rules *rules, const char *metric,
			       const struct ini_entry *entry, GError **error)
{
	struct metric_threshold *own = find_threshold(rules, metric);

	if (!check_can_vote(metric, error))
		return false;
	if (!own) {
		own = metric_threshold_new();
		own->metric = g_strdup(metric);
		g_ptr_array_add(rules->thresholds, own);
	}
	own->absolute = g_str_has_prefix(entry->key, "absolute");
	return read_amount(entry->value, !own->absolute, &own->amount, error);
}

static bool read_entry(struct gate_rules *rules, const struct ini_entry *entry, GError **error)
{
	g_autofree char *metric = first_match("^(?:threshold|absolute)\\.(.+)$", entry->key);
	g_autofree char *advice = NULL;

	if (streq(entry->key, "metrics")) {
		g_auto(GStrv) metrics = split_on(entry->value, ", \t");

		return set_metrics(rules, (const char *const *)metrics, error);
	}
	if (streq(entry->key, "threshold"))
		return read_amount(entry->value, true, &rules->threshold_pct, error);
	if (streq(entry->key, "least_coverage"))
		return (read_amount(entry->value, true, &rules->least_coverage_pct, NULL) &&
			rules->least_coverage_pct <= 100) ||
		       fail_input(error,
				  "least_coverage is a percentage from 0 to 100, and not '%s'",
				  entry->value);
	if (metric)
		return read_own_threshold(rules, metric, entry, error);
	advice = suggest_name(entry->key, ARGV("metrics", "threshold", "least_coverage",
					       "threshold.METRIC", "absolute.METRIC"));
	return fail_unknown_key(error, "unknown key '%s' in [gate]; %s", entry->key, advice);
}

struct gate_rules *rules_from_ini(const Ini *ini, GError **error)
{
	g_autoptr(GateRules) rules = gate_rules_new();

	record_show(rules, SHOWN_FOR_RUNS);
	INI_FOR_EACH(entry, ini, "gate") {
		if (!read_entry(rules, entry, error)) {
			g_prefix_error(error, "%s: ", entry->origin);
			return NULL;
		}
	}
	return g_steal_pointer(&rules);
}

static struct gate_rules *rules_to_change(struct run *run)
{
	if (!run->setup->gate)
		run->setup->gate = gate_rules_new();
	return run->setup->gate;
}

bool rules_override(struct run *run, const char *threshold, const char *const *metrics,
		    GError **error)
{
	struct gate_rules *rules = rules_to_change(run);

	if (threshold && !read_amount(threshold, true, &rules->threshold_pct, error))
		return fail_within(error, "--threshold: ");
	if (metrics && !set_metrics(rules, metrics, error))
		return fail_within(error, "--metrics: ");
	/* A flag beats the experiment. A percentage says nothing of an absolute threshold. */
	for (guint i = rules->thresholds->len; i--;) {
		struct metric_threshold *own = rules->thresholds->pdata[i];

		if (metrics && !g_strv_contains(metrics, own->metric))
			g_ptr_array_remove_index(rules->thresholds, i);
		else if (threshold && !own->absolute)
			own->amount = rules->threshold_pct;
	}
	return true;
}

bool rules_check(const struct run *run, GError **error)
{
	g_autoptr(Strings) named = rules_named_metrics(run);

	FOR_EACH(char, metric, named) {
		struct threshold threshold = rules_threshold(run, metric);

		if (metric_describe(metric).percentile > 0 && !threshold.absolute &&
		    threshold.amount < 100 * expm1(PERCENTILE_RESOLUTION))
			return fail_input(error,
					  "%s moves in steps of up to 1.6%%, so it could never "
					  "pass a threshold of %g%%; give it one of 2%% or more",
					  metric, threshold.amount);
	}
	return true;
}

void rules_require_reached(struct run *run)
{
	rules_to_change(run)->require_reached = true;
}

void rules_set_looks(struct run *run, int looks)
{
	rules_to_change(run)->looks = looks;
}

int rules_looks(const struct run *run)
{
	return run->setup->gate ? MAX(run->setup->gate->looks, 1) : 1;
}

struct threshold rules_threshold(const struct run *run, const char *metric)
{
	const struct gate_rules *rules = run->setup->gate;
	const struct metric_threshold *own = find_threshold(rules, metric);

	if (!own && rules && rules->thresholds->len)
		own = find_threshold(rules, metric_without_direction(metric));
	if (own)
		return (struct threshold){ own->amount, own->absolute };
	if (rules && !isnan(rules->threshold_pct))
		return (struct threshold){ rules->threshold_pct };
	return (struct threshold){ run_is_counted(run) ? COUNTED_THRESHOLD_PCT :
							 REAL_THRESHOLD_PCT };
}

Strings *rules_named_metrics(const struct run *run)
{
	const struct gate_rules *rules = run->setup->gate;
	Strings *named = strings_new();

	if (!rules)
		return named;
	strings_add_all(named, strings_vector(rules->metrics));
	FOR_EACH(struct metric_threshold, own, rules->thresholds)
		strings_add_once(named, own->metric);
	return named;
}

bool rules_has_own_threshold(const struct run *run, const char *metric)
{
	return find_threshold(run->setup->gate, metric);
}

bool rules_names(const struct run *run, const char *metric)
{
	return rules_has_own_threshold(run, metric) ||
	       (run->setup->gate && strings_have(run->setup->gate->metrics, metric));
}

bool rules_are_usual(const struct run *run)
{
	return !run->setup->gate || !run->setup->gate->metrics->len;
}
