// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/cmd/request.h"

struct request_options request_options;

static void take_text(json_t *request, const char *key, const char *text)
{
	if (text)
		json_set_text(request, key, text);
}

bool request_take_options(json_t *request, GError **error)
{
	int rounds;

	if (!parse_count("--rounds", request_options.rounds, &rounds, error))
		return false;
	if (rounds)
		json_object_set_new(request, "rounds", json_integer(rounds));
	take_text(request, "experiment", request_options.experiment);
	take_text(request, "machine", request_options.machine);
	take_text(request, "kernel", request_options.kernel);
	take_text(request, "config", request_options.config);
	if (request_options.overrides)
		json_object_set_new(request, "overrides",
				    json_texts((const char *const *)request_options.overrides));
	return true;
}

static json_t *stored_request(const struct run *run, GError **error)
{
	json_t *request = json_deep_copy(json_object_get(run->setup, "request"));

	if (!request)
		fail_input(error,
			   "run %" G_GINT64_FORMAT
			   " was not measured here, so it cannot be taken further",
			   run->id);
	return request;
}

json_t *request_to_resume(const struct run *run, GError **error)
{
	if (!streq(run->state, RUN_FINISHED))
		return stored_request(run, error);
	fail_input(error, "run %" G_GINT64_FORMAT " is finished; \"patchbench report\" prints it",
		   run->id);
	return NULL;
}

json_t *request_to_extend(struct run *run, const char *const *variants, GError **error)
{
	json_t *request = NULL;
	int last_round = 0;

	if (streq(run->state, RUN_UNFINISHED))
		fail_input(error, "run %" G_GINT64_FORMAT " is unfinished; --resume it first",
			   run->id);
	else
		request = stored_request(run, error);
	if (!request)
		return NULL;
	FOR_EACH(struct measurement, measurement, run->measurements)
		last_round = MAX(last_round, measurement->round);
	json_object_update_new(request, json_pack("{so si sb si}", "variants", json_texts(variants),
						  "after_round", last_round, "gate", false,
						  "max_rounds", 0));
	if (!json_object_get(run->setup, "extensions"))
		json_object_set_new(run->setup, "extensions", json_array());
	json_array_append_new(json_object_get(run->setup, "extensions"), json_text(command_line()));
	return request;
}
