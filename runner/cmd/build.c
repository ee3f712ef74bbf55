// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/interrupt.h"
#include "runner/cmd/request.h"
#include "runner/session/prepare.h"

static char *baseline_option;

static void print_kernels(const struct machine *side)
{
	const struct plan *plan = side->plan;

	for (guint i = 0; side->kernels && i < side->kernels->len; i++) {
		const struct kernel *kernel = side->kernels->pdata[i];
		const struct variant *variant = plan->variants->pdata[i];

		/* That one is the baseline under another name. */
		if (i && plan->measures_noise)
			continue;
		print_text("%s%s\t%s\n", side->spec->is_target ? "target " : "", variant->name,
			   kernel->image);
	}
}

static enum exit_status build(const char *const *variants, GError **error)
{
	struct session_options options = options_for_session();
	g_autoptr(Request) request = request_new();
	g_autoptr(Session) session = NULL;
	g_autoptr(Ini) choice = ini_new();

	options.dry_run = true;
	strings_set(request->variants, variants);
	request->baseline = g_strdup(baseline_option);
	if (!request_take_options(request, error))
		return STATUS_BAD_INPUT;
	session = session_plan(request, NULL, &options, error);
	if (!session)
		return STATUS_BAD_INPUT;
	interrupt_catch();
	if (!session_build(session, choice, error))
		return STATUS_BROKEN;
	FOR_EACH_SIDE(side, session->machine)
		print_kernels(side);
	return STATUS_DONE;
}

static const GOptionEntry options[] = {
	OPTION_TEXT("baseline", &baseline_option, "VARIANT",
		    "what a run would compare with; it is built too"),
	OPTION_EXPERIMENT,
	OPTION_MACHINE,
	OPTION_KERNEL,
	OPTION_CONFIG,
	OPTION_CC,
	OPTION_NO_SANDBOX,
	OPTION_SET,
	{ 0 },
};

const struct command build_command = {
	.name = "build",
	.arguments = "[NAME=]VARIANT...",
	.summary = "build the kernels that a run would, and print where they are",
	.example = "patchbench build my-fix.patch --kernel ~/linux",
	.options = options,
	.least_arguments = 1,
	.most_arguments = 64,
	.run = build,
};
