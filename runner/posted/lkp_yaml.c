// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/posted/lkp_yaml.h"

#include "lib/file.h"

#include <string.h>
#include <yaml.h>

#define MOST_BYTES MIB
#define MOST_DOCUMENTS 64
#define MOST_KEYS 2048
#define MOST_VALUES 256
/* libyaml takes quadratic time over brackets within brackets. */
#define MOST_BRACKETS 4096

/* NULL for what is no scalar, or is none that could be a setting of ours. */
static const char *word_of(const yaml_node_t *node)
{
	const char *text = node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value :
							    NULL;

	return matches("[\\w%.,:=+/-]{1,200}", text) ? text : NULL;
}

static char *words_of(yaml_document_t *document, const yaml_node_t *node)
{
	GString *words = g_string_new(word_of(node));
	int count = 0;

	if (node->type == YAML_SEQUENCE_NODE)
		for (yaml_node_item_t *item = node->data.sequence.items.start;
		     item < node->data.sequence.items.top && count++ < MOST_VALUES; item++)
			if (word_of(yaml_document_get_node(document, *item)))
				list_append(words, " ",
					    word_of(yaml_document_get_node(document, *item)));
	return g_string_free(words, FALSE);
}

static void read_map(Ini *keys, yaml_document_t *document, const yaml_node_t *map,
		     const char *section, const char *path)
{
	for (yaml_node_pair_t *pair = map->data.mapping.pairs.start;
	     pair < map->data.mapping.pairs.top && keys->len <= MOST_KEYS; pair++) {
		const yaml_node_t *key = yaml_document_get_node(document, pair->key);
		const yaml_node_t *value = yaml_document_get_node(document, pair->value);
		g_autofree char *origin = g_strdup_printf("%s:%zu", path, key->start_mark.line + 1);
		g_autofree char *words = words_of(document, value);

		if (!word_of(key))
			continue;
		if (value->type == YAML_MAPPING_NODE && !*section)
			read_map(keys, document, value, word_of(key), path);
		ini_set(keys, section, word_of(key), words, origin);
	}
}

/* A map of a later document replaces that of the first as a whole. */
static void lay_over_first(Inis *documents, const Ini *own)
{
	Ini *keys = ini_new();

	if (documents->len)
		FOR_EACH(struct ini_entry, entry, (Ini *)documents->pdata[0])
			if (!*entry->section || !ini_find(own, "", entry->section))
				ini_set(keys, entry->section, entry->key, entry->raw,
					entry->origin);
	ini_overlay(keys, own, NULL);
	g_ptr_array_add(documents, keys);
}

static bool read_documents(Inis *documents, yaml_parser_t *parser, const char *path, GError **error)
{
	for (bool has_more = true; has_more;) {
		g_autoptr(Ini) own = ini_new();
		yaml_document_t document;
		const yaml_node_t *root;

		if (!yaml_parser_load(parser, &document))
			return fail_input(error, "%s:%zu: this is no YAML: %s", path,
					  parser->problem_mark.line + 1, parser->problem);
		root = yaml_document_get_root_node(&document);
		has_more = root;
		if (root && root->type == YAML_MAPPING_NODE)
			read_map(own, &document, root, "", path);
		yaml_document_delete(&document);
		if (own->len > MOST_KEYS || documents->len > MOST_DOCUMENTS)
			return fail_input(error,
					  "%s: more than the limit of %d keys, or of %d documents",
					  path, MOST_KEYS, MOST_DOCUMENTS);
		if (own->len)
			lay_over_first(documents, own);
	}
	return documents->len || fail_input(error, "%s: there is no job in it", path);
}

Inis *lkp_yaml_load(const char *path, GError **error)
{
	g_autoptr(Inis) documents =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autofree char *text = read_text_input(path, MOST_BYTES, error);
	yaml_parser_t parser;
	int brackets = 0;
	bool is_read;

	if (!text)
		return NULL;
	for (const char *at = text; (at = strpbrk(at, "[{")); at++)
		brackets++;
	if (brackets > MOST_BRACKETS) {
		fail_input(error, "%s: more than the limit of %d brackets", path, MOST_BRACKETS);
		return NULL;
	}
	yaml_parser_initialize(&parser);
	yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
	is_read = read_documents(documents, &parser, path, error);
	yaml_parser_delete(&parser);
	return is_read ? g_steal_pointer(&documents) : NULL;
}
