// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/stored/patchwork_check.h"

#include "report/analysis/gate.h"
#include "runner/intake/servers.h"

#define TOKEN_VARIABLE "PATCHBENCH_PATCHWORK_TOKEN"

static char *token;

void check_take_token(void)
{
	char *inherited = getenv(TOKEN_VARIABLE);

	token = g_strdup(inherited);
	/* /proc/PID/environ shows the bytes that the process began with. */
	if (inherited)
		memset(inherited, 0, strlen(inherited));
	unsetenv(TOKEN_VARIABLE);
}

char *check_find_patch(const struct run *run, GError **error)
{
	const struct request *request = run->setup->request;

	if (!matches("[!-~]+", token))
		fail_input(error, "--post-check takes an API token in $" TOKEN_VARIABLE);
	else if (!request || !matches("\\d+", request->patchwork_patch))
		fail_input(error, "--post-check takes a run of one series from the Patchwork at "
				  "$PATCHBENCH_PATCHWORK");
	else
		return g_strdup(request->patchwork_patch);
	return NULL;
}

static const char *state_for(enum vote vote)
{
	if (vote == VOTE_PASS)
		return "success";
	return vote == VOTE_FAIL ? "fail" : "warning";
}

bool check_post(const struct comparison *comparison, const char *patch, struct progress *progress,
		GError **error)
{
	/* Why a run broke can name paths and machines. */
	g_autofree char *summary = comparison->vote == VOTE_BROKEN ?
					   g_strdup("Gate: the experiment broke.") :
					   gate_summary(comparison);
	const char *state = state_for(comparison->vote);
	g_autoptr(json_t) check = json_pack("{ss ss so}", "state", state, "context", "patchbench",
					    "description", json_text(summary));

	if (!patchwork_post_check(patch, token, check, error))
		return false;
	progress_note(progress, "posted \"%s\" to patch %s", state, patch);
	return true;
}
