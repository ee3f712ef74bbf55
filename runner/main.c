// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/paths.h"
#include "runner/cmd/command.h"

static const struct command *const commands[] = {
	&run_command,	 &report_command, &gate_command,   &coverage_command, &compare_command,
	&import_command, &export_command, &list_command,   &show_command,     &history_command,
	&merge_command,	 &label_command,  &derive_command, &pack_command,     &delete_command,
	&fetch_command,	 &scan_command,	  &bisect_command, &explain_command,  &build_command,
	&shell_command,	 &topo_command,	  &doctor_command, &clean_command,    NULL
};

int main(int argc, char **argv)
{
	add_own_programs_to_path();
	return command_dispatch(commands, argc, argv);
}
