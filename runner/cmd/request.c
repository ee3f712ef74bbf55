// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/request.h"

struct request_options request_options;

static void take_text(char **field, const char *flag)
{
	if (flag)
		text_set(field, flag);
}

bool request_take_options(struct request *request, GError **error)
{
	int rounds;

	if (!parse_count("--rounds", request_options.rounds, &rounds, error))
		return false;
	if (rounds)
		request->rounds = rounds;
	take_text(&request->experiment, request_options.experiment);
	take_text(&request->machine, request_options.machine);
	take_text(&request->kernel, request_options.kernel);
	take_text(&request->cell, request_options.cell);
	take_text(&request->config, request_options.config);
	take_text(&request->cc, request_options.cc);
	if (request_options.overrides)
		strings_set(request->overrides, (const char *const *)request_options.overrides);
	if (request_options.fio)
		strings_set(request->fio, (const char *const *)request_options.fio);
	if (request_options.modprobe)
		strings_set(request->modprobe, (const char *const *)request_options.modprobe);
	request->no_verify |= request_options.no_verify;
	request->no_sandbox = request_options.no_sandbox;
	request->no_reuse |= request_options.no_reuse;
	if (request_options.full)
		strings_add(request->overrides, "experiment.full=yes");
	return true;
}
