// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/session/remembered.h"

#include "collectors/collector.h"
#include "collectors/tally.h"
#include "lib/file.h"

#define FOLDER "coverage"
/* These do not decide which code a workload runs. */
#define NO_CONDITION "(tool\\.(patchbench|agent|tally)|check\\.data)=.*"

static json_t *head_of(const struct measurement *measurement)
{
	json_t *figures = json_object();
	bool has_warning = false;

	FOR_EACH(struct sample, sample, measurement->samples)
		if (!sample->missing && !is_part_of_moves(sample->metric))
			json_object_set_new(figures, sample->metric, json_figure(sample->value));
	FOR_EACH(struct observation, seen, measurement->observations)
		has_warning |= streq(seen->subject, SUBJECT_KERNEL_WARNING) && !seen->asked;
	return json_pack("{so so sb so}", "cell", json_text(measurement->cell), "fault",
			 json_text(measurement->invalid), "has_warning", has_warning, "figures",
			 figures);
}

static struct glimpse glimpse_from(json_t *head, const char *blocks)
{
	return (struct glimpse){ g_strdup(json_get_text(head, "fault")),
				 json_get_bool(head, "has_warning"),
				 json_incref(json_object_get(head, "figures")),
				 blocks_parse(blocks) };
}

struct glimpse glimpse_of(const struct measurement *measurement)
{
	g_autoptr(json_t) head = head_of(measurement);

	return glimpse_from(head, evidence_text(measurement, TALLY_COLLECTOR, "blocks"));
}

void glimpse_clear(struct glimpse *glimpse)
{
	g_free(glimpse->fault);
	json_decref(glimpse->figures);
	g_clear_pointer(&glimpse->blocks, g_hash_table_unref);
}

char *remembered_path(const struct kernel *kernel, const struct setup *identity,
		      const struct cell_facts *cell)
{
	const struct variant_facts *baseline = identity->variants->pdata[0];
	const Strings *lists[] = { identity->conditions, baseline->conditions, cell->conditions };
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *dir = kernel_dir(kernel->facts->identity);
	g_autofree char *name = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		FOR_EACH(char, condition, lists[i])
			if (!matches(NO_CONDITION, condition))
				hash_add(hash, condition);
	name = hash_finish(hash);
	return path_join(dir, FOLDER, name);
}

/* A line of JSON, and then the blocks. What cannot be written is only found out again. */
void remember(const char *path, const struct measurement *measurement)
{
	g_autoptr(json_t) head = head_of(measurement);
	g_autofree char *line = json_to_text(head, JSON_COMPACT);
	g_autofree char *text = g_strconcat(
		line, "\n", evidence_text(measurement, TALLY_COLLECTOR, "blocks"), NULL);

	write_file(path, text, -1, NULL);
}

bool recall(const char *path, struct glimpse *glimpse)
{
	g_autofree char *text = read_file_or_null(path);
	const char *end = text ? strchr(text, '\n') : NULL;
	g_autoptr(json_t) head = end ? json_loadb(text, end - text, 0, NULL) : NULL;

	if (head)
		*glimpse = glimpse_from(head, end + 1);
	return head;
}
