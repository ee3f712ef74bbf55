// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/request.h"

#include "lib/process.h"
#include "lib/text.h"
#include "model/setup_json.h"

#define PRIVATE_OVERRIDES \
	"(machine|target|device)\\.(host|address|path|pci|serial|nqn|hostnqn|ssh_\\w+|console|" \
	"dir|" \
	"config|" \
	"\\w+_command)=.*"

struct request *request_new(void)
{
	return record_new(&request_type);
}

Strings *request_public_overrides(const struct request *request)
{
	Strings *overrides = strings_new();

	FOR_EACH(char, override, request->overrides)
		if (!matches(PRIVATE_OVERRIDES, override))
			strings_add(overrides, "%s", override);
	return overrides;
}

static void add_flag(Strings *words, const char *flag, const char *value)
{
	if (value)
		strings_add_all(words, ARGV(flag, value));
}

static void add_count(Strings *words, const char *flag, int count)
{
	if (!count)
		return;
	strings_add(words, "%s", flag);
	strings_add(words, "%d", count);
}

Strings *request_as_command(const struct request *request)
{
	g_autoptr(Strings) overrides = request_public_overrides(request);
	Strings *words = strings_of(ARGV("patchbench", "run"));

	if (request->gate)
		strings_add(words, "--gate");
	if (request->each)
		strings_add(words, "--each");
	if (request->no_verify)
		strings_add(words, "--no-verify");
	strings_add_all(words, strings_vector(request->variants));
	add_flag(words, "--baseline", request->baseline);
	add_flag(words, "--experiment", request->experiment);
	add_flag(words, "--machine", request->machine);
	add_flag(words, "--kernel", request->kernel);
	add_flag(words, "--config", request->config);
	add_flag(words, "--cc", request->cc);
	add_flag(words, "--cell", request->cell);
	add_count(words, "--rounds", request->rounds);
	add_count(words, "--max-rounds", request->max_rounds);
	FOR_EACH(char, line, request->modprobe)
		add_flag(words, "--modprobe", line);
	FOR_EACH(char, line, request->fio)
		add_flag(words, "--fio", line);
	FOR_EACH(char, override, overrides)
		add_flag(words, "--set", override);
	return words;
}
