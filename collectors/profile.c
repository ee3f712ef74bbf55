// SPDX-License-Identifier: GPL-2.0-or-later
/* perf record, for "explain". It slows what it looks at, so it runs only when it is named. */
#include "collectors/profile.h"

#include "collectors/collector.h"
#include "collectors/proc_text.h"
#include "lib/process.h"

#define IDLE_FUNCTIONS \
	"default_idle|native_safe_halt|pv_native_safe_halt|acpi_\\w*(idle|halt)\\w*|intel_" \
	"idle\\w*|mwait_idle\\w*|poll_idle|cpuidle_enter_state|cpu_do_idle|arch_cpu_idle|default_" \
	"idle_call|do_idle|cpu_idle_poll"
/* A deterministic loop can fall into step with one period, so each round has its own. */
#define COUNTED_PERIOD_NS 41011
#define REAL_PERIOD_NS 250007
#define PERIOD_STEP_NS 1733

static double period_of(const json_t *context)
{
	return (json_get_bool(context, "counted") ? COUNTED_PERIOD_NS : REAL_PERIOD_NS) +
	       PERIOD_STEP_NS * (json_get_int(context, "round") % 8);
}

static void capture(const json_t *context, json_t *probes)
{
	g_autofree char *period = g_strdup_printf("%.0f", period_of(context));
	json_t *probe = capture_program(probes, "profile",
					ARGV("perf", "record", "-a", "-g", "-e", "cpu-clock:k",
					     "-c", period, "-m", "8M", "-o", PROFILE_RECORDING,
					     "--no-buildid", "--no-bpf-event", "-D", "-1",
					     "--control", "fd:0,0"));

	json_object_update_new(probe, json_pack("{ss ss ss sb sb}", "ready", "ping\n", "open",
						"enable\n", "close", "disable\n", "interrupt", true,
						"urgent", json_get_bool(context, "counted")));
}

const char *const *profile_script(void)
{
	static const char *const argv[] = { "perf", "script", "-i",	     PROFILE_RECORDING,
					    "-F",   "ip,sym", "--no-inline", NULL };

	return argv;
}

/* A line for each frame, the leaf first. The compiler's clones count as their function. */
static void fold_sample(json_t *stacks, const char *sample, const GRegex *idle)
{
	g_auto(GStrv) frames = split_lines(sample);
	g_autoptr(GString) stack = g_string_new(NULL);
	const char *leaf = "";

	for (guint i = g_strv_length(frames); i--;) {
		char *name = g_strstrip(frames[i]);

		name += strcspn(name, " ");
		name += strspn(name, " ");
		name[strcspn(name, ".; ")] = '\0';
		if (*name && !streq(name, "[unknown]"))
			list_append(stack, ";", name);
		leaf = name;
	}
	if (streq(leaf, "[unknown]"))
		list_append(stack, ";", leaf);
	if (stack->len && !g_regex_match(idle, leaf, 0, NULL))
		json_object_set_new_nocheck(stacks, stack->str,
					    json_integer(json_get_int(stacks, stack->str) + 1));
}

char *profile_fold(const char *script_output)
{
	g_autoptr(GRegex) idle = g_regex_new("^(" IDLE_FUNCTIONS ")$", G_REGEX_RAW, 0, NULL);
	g_autoptr(json_t) stacks = json_object();
	GString *folded = g_string_new(NULL);

	for (const char *at = script_output, *end = at + strlen(at); at < end;) {
		const char *gap = memmem(at, end - at, "\n\n", 2) ?: end;
		g_autofree char *sample = g_strndup(at, gap - at);

		fold_sample(stacks, sample, idle);
		at = gap + (gap < end);
	}
	JSON_FOR_EACH_KEY(stack, stacks)
		g_string_append_printf(folded, "%s %d\n", stack, json_get_int(stacks, stack));
	return g_string_free(folded, FALSE);
}

json_t *profile_leaves(const char *folded)
{
	g_auto(GStrv) lines = split_lines(folded);
	json_t *leaves = json_object();

	for (char **line = lines; *line; line++) {
		char *blank = strrchr(*line, ' ');
		const char *leaf;

		if (!blank)
			continue;
		*blank = '\0';
		leaf = strrchr(*line, ';') ? strrchr(*line, ';') + 1 : *line;
		json_object_set_new_nocheck(
			leaves, leaf,
			json_figure(json_number_value(json_object_get(leaves, leaf)) +
				    nth_number(blank + 1, 0)));
	}
	return leaves;
}

static void derive(const struct derivation *from)
{
	g_autoptr(json_t) leaves =
		profile_leaves(evidence_text(from->measurement, "profile", "folded"));
	const char *errors = evidence_text(from->measurement, "profile", "errors") ?: "";
	g_autofree char *said = first_match("^\\s*(?!\\[ perf|Events )(\\S.{9,})$", errors);
	g_autofree char *empty = g_strdup_printf("perf recorded nothing%s%s", said ? ": " : "",
						 said ?: "");
	double samples = 0;

	JSON_FOR_EACH_KEY(leaf, leaves)
		samples += json_get_figure(leaves, leaf);
	add_rates(from,
		  samples * period_of(from->context) / 1000 * from->seconds /
			  probe_seconds(from, "profile"),
		  probe_problem(from, "profile") ?:
			  !samples		 ? empty :
		  strstr(errors, " lost ")	 ? "perf lost samples" :
						   NULL,
		  "profile_us");
}

const struct collector profile_collector = { "profile", capture, derive, .program = "perf",
					     .only_by_name = true };
