// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/environment.h"

#include "collectors/proc_text.h"
#include "model/setup_json.h"

static char *tidy_cpu_name(const char *cpuinfo)
{
	g_autoptr(GRegex) clutter =
		g_regex_new("\\((R|TM|tm)\\)| \\(.*\\)$| CPU| Processor|(?<= ) +", 0, 0, NULL);
	g_autofree char *name = first_match("^model name\\s*: *(.*)$", cpuinfo);
	/* arm64 has only these numbers. */
	g_autofree char *maker = first_match("^CPU implementer\\s*: *(\\w+)$", cpuinfo);
	g_autofree char *part = first_match("^CPU part\\s*: *(\\w+)$", cpuinfo);

	if (name)
		return g_regex_replace_literal(clutter, name, -1, 0, "", 0, NULL);
	return maker && part ? g_strdup_printf("CPU part %s of implementer %s", part, maker) :
			       g_strdup("unknown CPU");
}

/* These are reported as mitigations whatever the kernel was told, or built with. */
#define ALWAYS_THERE "PTE Inversion|TSX disabled|\\(locked\\)"

static const char *mitigations_in(json_t *files)
{
	g_autofree char *asked = first_match("\\A(?:.* )?mitigations=(\\S+)",
					     json_get_text(files, "/proc/cmdline"));
	int mitigated = 0, vulnerable = 0;

	JSON_FOR_EACH_KEY(path, files) {
		const char *state = json_get_text(files, path);

		mitigated += g_str_has_prefix(state, "Mitigation") &&
			     !g_regex_match_simple(ALWAYS_THERE, state, G_REGEX_RAW, 0);
		vulnerable += g_str_has_prefix(state, "Vulnerable");
	}
	if (!mitigated || streq(asked, "off"))
		return "off";
	return vulnerable ? "partial" : "on";
}

struct environment *environment_parse(const char *text)
{
	g_autoptr(json_t) files = split_files(text);
	struct environment *seen = record_new(&environment_type);

	seen->cpu = tidy_cpu_name(json_get_text(files, "/proc/cpuinfo"));
	seen->governor = first_match("scaling_governor <==\\n(\\w+)", text) ?: g_strdup("none");
	seen->mitigations = g_strdup(mitigations_in(files));
	return seen;
}
