// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/pack/pack.h"

#include "collectors/import/samples_csv.h"
#include "model/setup_json.h"
#include "report/render/samples_csv.h"
#include "runner/pack/folders.h"

#define FORMAT_KEY "patchbench_pack"
#define FORMAT 1
#define MACHINE_LABEL "packed"
/* Each takes some hundred bytes once it is parsed. */
#define MOST_JSON_VALUES 400000

static void make_public(struct run *run)
{
	record_keep_only(run->setup, PUBLIC);
	FOR_EACH(struct measurement, measurement, run->measurements) {
		text_set(&measurement->machine, MACHINE_LABEL);
		FOR_EACH(struct sample, sample, measurement->samples)
			if (sample->missing && !sample->absence)
				text_set(&sample->missing, "the packed run lacks it");
	}
}

static bool has_too_many_values(const char *text, size_t length)
{
	bool is_in_string = false;
	int values = 0;

	for (size_t i = 0; i < length; i++) {
		if (is_in_string && text[i] == '\\')
			i++;
		else if (text[i] == '"')
			is_in_string = !is_in_string;
		else if (!is_in_string)
			values += text[i] == ',' || text[i] == '{' || text[i] == '[';
	}
	return values > MOST_JSON_VALUES;
}

bool pack_write(const struct recipe *recipe, struct run *run, const char *path, GError **error)
{
	g_autoptr(json_t) pack = NULL;
	g_autofree char *samples = NULL;
	g_autofree char *text = NULL;

	if (!streq(run->state, RUN_FINISHED))
		return fail_input(error,
				  "run %" G_GINT64_FORMAT " is %s; pack one that is finished",
				  run->id, run->state);
	if (!recipe_check(recipe, error))
		return fail_within(error, "run %" G_GINT64_FORMAT " cannot be packed: ", run->id);
	make_public(run);
	samples = samples_csv_write(run);
	pack = json_pack("{si so so so}", FORMAT_KEY, FORMAT, "recipe", record_to_json(recipe),
			 "setup", record_to_json(run->setup), "samples", json_text(samples));
	text = json_to_text(pack, JSON_INDENT(1));
	if (strlen(text) > MAX_PACK_BYTES || has_too_many_values(text, strlen(text)))
		return fail_input(error,
				  "run %" G_GINT64_FORMAT " is larger than a pack's limit of %lld "
				  "MiB; pack a run with fewer cells or rounds",
				  run->id, MAX_PACK_BYTES / MIB);
	return write_gzipped(path, text, error);
}

static bool read_parts(struct pack *pack, const json_t *stored, GError **error)
{
	const char *samples = json_get_text(stored, "samples");
	struct setup *setup = NULL;
	const char *lacking;

	if (json_get_int(stored, FORMAT_KEY) > FORMAT)
		return fail_input(error, "a newer patchbench wrote it; upgrade to read it");
	pack->recipe = record_from_json(&recipe_type, json_object_get(stored, "recipe"));
	if (json_get_int(stored, FORMAT_KEY) != FORMAT || !pack->recipe || !samples)
		return fail_input(error, "it is no pack; \"patchbench pack\" writes one");
	if (!recipe_check(pack->recipe, error))
		return fail_within(error, "the pack is refused: ");
	pack->run = samples_csv_read(samples, "samples", false, error);
	if (!pack->run)
		return false;
	setup = record_from_json(&setup_type, json_object_get(stored, "setup"));
	if (!setup)
		return fail_input(error, "the pack has no set-up; ask for it again");
	record_free(pack->run->setup);
	pack->run->setup = setup;
	lacking = record_find_lack(setup, REQUIRED);
	return !lacking ||
	       fail_input(error, "a part of the pack's set-up has no '%s'; ask for it again",
			  lacking);
}

struct pack *pack_parse(const GString *text, const char *origin, GError **error)
{
	json_error_t fault;
	g_autoptr(json_t) stored = NULL;
	g_autoptr(Pack) pack = g_new0(struct pack, 1);

	if (has_too_many_values(text->str, text->len)) {
		fail_input(error, "%s: it has more than the limit of %d values", origin,
			   MOST_JSON_VALUES);
		return NULL;
	}
	stored = json_loadb(text->str, text->len, 0, &fault);

	if (!stored) {
		fail_input(error, "%s:%d: it is no pack, or is damaged (%s); ask for it again",
			   origin, fault.line, fault.text);
		return NULL;
	}
	pack->origin = g_strdup(origin);
	if (read_parts(pack, stored, error))
		return g_steal_pointer(&pack);
	g_prefix_error(error, "%s: ", origin);
	return NULL;
}

struct pack *pack_read(const char *path, GError **error)
{
	g_autoptr(GString) text = read_unpacked_input(path, MAX_PACK_BYTES, error);

	return text ? pack_parse(text, path, error) : NULL;
}

void pack_free(struct pack *pack)
{
	g_free(pack->origin);
	record_free(pack->recipe);
	g_clear_pointer(&pack->run, run_free);
	g_free(pack);
}
