// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/search/remembered.h"

#include "collectors/collector.h"
#include "collectors/tally.h"
#include "lib/file.h"
#include "lib/linux_version.h"
#include "model/cache.h"
#include "runner/coverage/addresses.h"
#include "runner/coverage/watch.h"

#define FOLDER "coverage"
/* These do not decide which code a workload runs, or the kernel's folder stands for them. */
#define NO_CONDITION \
	"(tool\\.(patchbench|agent|tally)|check\\.data|patches|source|build\\.kernel|kconfig\\." \
	"\\w+)=.*"
#define MOST_GUIDES 4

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

char *remembered_name(const struct setup *identity, const struct cell_facts *cell)
{
	const struct variant_facts *baseline = identity->variants->pdata[0];
	const Strings *lists[] = { identity->conditions, baseline->conditions, cell->conditions };
	g_autoptr(GRegex) ignored = g_regex_new(NO_CONDITION, G_REGEX_ANCHORED | G_REGEX_RAW, 0,
						NULL);
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);

	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		FOR_EACH(char, condition, lists[i])
			if (!g_regex_match(ignored, condition, 0, NULL))
				hash_add(hash, condition);
	return hash_finish(hash);
}

static char *path_of(const struct kernel *kernel, const char *name)
{
	g_autofree char *dir = kernel_dir(kernel->facts->identity);

	return path_join(dir, FOLDER, name);
}

/* A line of JSON, and then the blocks. What cannot be written is only found out again. */
void remember(const struct kernel *kernel, const char *name, const struct measurement *measurement)
{
	g_autofree char *path = path_of(kernel, name);
	g_autoptr(json_t) head = head_of(measurement);
	g_autofree char *line = json_to_text(head, JSON_COMPACT);
	g_autofree char *text = g_strconcat(
		line, "\n", evidence_text(measurement, TALLY_COLLECTOR, "blocks"), NULL);

	write_file(path, text, -1, NULL);
}

bool recall(const struct kernel *kernel, const char *name, struct glimpse *glimpse)
{
	g_autofree char *path = path_of(kernel, name);
	g_autofree char *text = read_file_or_null(path);
	const char *end = text ? strchr(text, '\n') : NULL;
	g_autoptr(json_t) head = end ? json_loadb(text, end - text, 0, NULL) : NULL;

	if (head)
		*glimpse = glimpse_from(head, end + 1);
	return head;
}

/* It lists the kernels of one version of Linux that were surveyed, the latest first. */
static char *list_of_guides(const struct kernel *kernel)
{
	g_autofree char *version =
		linux_version_to_text(linux_version_parse(kernel->facts->release));
	g_autofree char *hash = hash_of_text(version);

	return g_strdup_printf("%s/hashes/%s.surveyed", cache_dir(), hash);
}

Kernels *guides_for(const struct kernel *kernel)
{
	g_autofree char *path = list_of_guides(kernel);
	g_autofree char *list = read_file_or_null(path);
	g_auto(GStrv) identities = split_words(list);
	Kernels *guides = g_ptr_array_new_with_free_func(kernel_free);

	cache_touch(path);
	for (char **identity = identities; *identity && guides->len < MOST_GUIDES; identity++) {
		struct kernel *guide = streq(*identity, kernel->facts->identity) ?
					       NULL :
					       kernel_open(*identity);

		if (guide)
			g_ptr_array_add(guides, guide);
	}
	return guides;
}

void make_guide(const struct kernel *kernel)
{
	g_autoptr(Kernels) others = guides_for(kernel);
	g_autoptr(GString) list = g_string_new(kernel->facts->identity);
	g_autofree char *path = list_of_guides(kernel);

	FOR_EACH(struct kernel, other, others)
		list_append(list, "\n", other->facts->identity);
	write_file(path, list->str, -1, NULL);
}

GArray *functions_in_guide(const struct kernel *guide, const GArray *functions, bool *lacks_some)
{
	g_autoptr(GHashTable) binaries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
							       (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
	GArray *found = g_array_new(FALSE, FALSE, sizeof(struct site));

	for (guint i = 0; i < functions->len; i++) {
		struct site site = g_array_index(functions, struct site, i);
		Addresses *symbols = g_hash_table_lookup(binaries, site.binary);
		bool is_there = false;

		if (!symbols) {
			symbols = addresses_of_binary(guide, site.binary);
			g_hash_table_insert(binaries, (void *)site.binary, symbols);
		}
		FOR_EACH(struct symbol, symbol, symbols) {
			if (!streq(symbol->name, site.function))
				continue;
			is_there = true;
			site.place = symbol->place;
			site.end = symbol->place + symbol->size;
			if (g_hash_table_add(taken, symbol))
				g_array_append_val(found, site);
		}
		*lacks_some |= !is_there;
	}
	return found;
}
