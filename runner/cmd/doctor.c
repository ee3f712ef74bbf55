// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/command.h"
#include "runner/tasks/look.h"

static char *machine_option;

static enum exit_status doctor(const char *const *arguments, GError **error)
{
	const char *const levels[] = { [FINDING_OK] = "ok",
				       [FINDING_NOTE] = "note",
				       [FINDING_WARNING] = "warning",
				       [FINDING_MISSING] = "MISSING" };
	g_autoptr(Findings) findings = examine_machine(machine_option, console_progress(), error);
	bool lacks_something = false;

	if (!findings)
		return STATUS_BROKEN;
	FOR_EACH(struct finding, finding, findings) {
		print_text("%-8s %s\n", levels[finding->level], finding->text);
		lacks_something |= finding->level == FINDING_MISSING;
	}
	if (lacks_something)
		return fail_broken(
			error,
			"\"run\" needs what is marked MISSING; the other commands work without it");
	puts("\nAll that \"patchbench run\" needs is here.");
	return STATUS_DONE;
}

static const GOptionEntry options[] = {
	OPTION_TEXT("machine", &machine_option, "NAME",
		    "look at a box, and warn of what would spoil a measurement"),
	{ 0 },
};

const struct command doctor_command = {
	.name = "doctor",
	.arguments = "",
	.summary = "say what works on this host, and how to mend the rest",
	.example = "patchbench doctor --machine local",
	.options = options,
	.run = doctor,
};
