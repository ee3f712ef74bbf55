// SPDX-License-Identifier: GPL-2.0-or-later
/* Our static programs go to a box as its agent does, and lie beside that. */
#include "model/paths.h"
#include "runner/machine/box/box.h"
#include "runner/plan/needs.h"
#include "lib/file.h"

#define PREFIX "patchbench-"

char *box_own_program(const struct box *box, const char *name)
{
	g_autofree char *cross_prefix = arch_tool_prefix(box->arch);

	return box->keys->host && !*cross_prefix && g_str_has_prefix(name, PREFIX) ?
		       find_program(name) :
		       NULL;
}

bool box_send_own_programs(struct box *box, const struct plan *plan, GError **error)
{
	g_autoptr(Strings) sent = strings_new();
	const char *dir = json_get_text(box->agent->hello, "programs");

	FOR_EACH(struct cell, cell, plan->cells) {
		g_autoptr(Strings) programs = cell_programs(plan, cell);

		FOR_EACH(char, name, programs) {
			g_autofree char *own = box_own_program(box, name);
			g_autofree char *path = path_join(dir, name);

			if (!own || strings_have(sent, name))
				continue;
			strings_add(sent, "%s", name);
			if (!agent_do(box->agent, ARGV("mkdir", "-p", dir), 0, error) ||
			    !agent_put(box->agent, own, path, error) ||
			    !agent_do(box->agent, ARGV("chmod", "755", path), 0, error))
				return false;
		}
	}
	return true;
}
