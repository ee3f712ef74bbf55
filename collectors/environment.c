// SPDX-License-Identifier: GPL-2.0-or-later
#include "collectors/environment.h"

#include "collectors/proc_text.h"

static char *tidy_cpu_name(const char *cpuinfo)
{
	g_autoptr(GRegex) clutter =
		g_regex_new("\\((R|TM|tm)\\)| \\(.*\\)$| CPU| Processor|(?<= ) +", 0, 0, NULL);
	g_autofree char *name = first_match("^model name\\s*: *(.*)$", cpuinfo);

	return name ? g_regex_replace_literal(clutter, name, -1, 0, "", 0, NULL) :
		      g_strdup("unknown CPU");
}

json_t *environment_parse(const char *text)
{
	g_autoptr(json_t) files = split_files(text);
	g_autofree char *cpu = tidy_cpu_name(json_get_text(files, "/proc/cpuinfo"));
	g_autofree char *governor = first_match("scaling_governor <==\\n(\\w+)", text);
	int mitigated = 0, vulnerable = 0;
	json_t *facts = json_object();

	JSON_FOR_EACH_KEY(path, files) {
		mitigated += g_str_has_prefix(json_get_text(files, path), "Mitigation");
		vulnerable += g_str_has_prefix(json_get_text(files, path), "Vulnerable");
	}
	json_set_text(facts, "cpu", cpu);
	json_set_text(facts, "governor", governor ?: "none");
	json_set_text(facts, "mitigations", !mitigated ? "off" : vulnerable ? "partial" : "on");
	return facts;
}
