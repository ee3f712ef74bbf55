/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/text.h"

struct ini_entry {
	char *section;
	char *key; /* NULL for the line that opens the section */
	char *raw; /* the value as written; NULL for a bare key */
	char *value; /* without its quotes; "1" for a bare key */
	GStrv words; /* the value as a list */
	char *origin; /* "file:line", or the flag that set it */
};

/* An INI file is its entries, in order. */
DEFINE_LIST(Ini, struct ini_entry)
DEFINE_LIST(Inis, Ini)

Ini *ini_new(void);
Ini *ini_parse(const char *text, const char *path, GError **error);
Ini *ini_load(const char *path, GError **error);

const struct ini_entry *ini_find(const Ini *ini, const char *section, const char *key);
/* The first key of @section, or NULL. */
const struct ini_entry *ini_first(const Ini *ini, const char *section);
const char *ini_value(const Ini *ini, const char *section, const char *key);
/* Adds the key, or replaces it where it stands. A NULL @raw makes it bare. */
void ini_set(Ini *ini, const char *section, const char *key, const char *raw, const char *origin);
void ini_remove(Ini *ini, const char *section, const char *key);
/* Copies the keys of @section (NULL for all) over those in @ini. */
void ini_overlay(Ini *ini, const Ini *from, const char *section);
/* The value as a path: one that is relative starts from the folder of the file that has it. */
char *ini_path(const struct ini_entry *entry);
static inline const char *const *ini_words(const struct ini_entry *entry)
{
	return entry ? (const char *const *)entry->words : NULL;
}
/* Refuses a command with a pipe or a redirection outside quotes. */
bool ini_check_no_shell(const struct ini_entry *command, GError **error);

/* "key=value" for each key of @section. */
Strings *ini_assignments(const Ini *ini, const char *section);

/* A file that reads back as the same keys. */
char *ini_to_text(const Ini *ini);

/* Refuses a section that is not in @known. "name *" there stands for [name ANYTHING]. */
bool ini_check_sections(const Ini *ini, const char *const *known, GError **error);

static inline bool ini_in(const struct ini_entry *entry, const char *section)
{
	return entry->key && streq(entry->section, section);
}

/* Walks the keys of one section. */
#define INI_FOR_EACH(entry, ini, section) \
	FOR_EACH(const struct ini_entry, entry, ini) \
		if (!ini_in(entry, section)) { \
		} else
