/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * A record is a struct with a table of its fields. The table drives how it is made, copied, freed,
 * and turned to and from JSON. What is read is written back with the same keys.
 */
#include "lib/json.h"

#include <stddef.h>

/* An empty field is left out of the JSON, unless it was read so or is in a group that is shown. */
enum field_type {
	FIELD_TEXT, /* char *; NULL is empty */
	FIELD_BOOL,
	FIELD_INT, /* 0 is empty */
	FIELD_FIGURE, /* double; NaN is empty */
	FIELD_RECORD, /* a pointer to a record; NULL is empty */
	/* Lists are never NULL. */
	FIELD_STRINGS,
	FIELD_STRING_SET, /* Strings, as the keys of an object */
	FIELD_STRING_LISTS,
	FIELD_RECORDS,
	FIELD_NAMED_RECORDS, /* as an object, each under the text of its first field */
};

struct field {
	const char *key;
	size_t offset;
	enum field_type type;
	unsigned int groups; /* bits for record_show() */
	const struct record_type *of;
};

struct record_type {
	size_t size;
	const struct field *fields; /* at most 64, and then { 0 } */
};

/* For the table OWNER_fields of struct OWNER, and the OWNER_type that is made of it. */
#define FIELD_AS(key, owner, member, ...) \
	{ \
		key, offsetof(struct owner, member), __VA_ARGS__ \
	}
#define FIELD(owner, member, ...) FIELD_AS(#member, owner, member, __VA_ARGS__)
#define DEFINE_TYPE(owner) \
	const struct record_type owner##_type = { sizeof(struct owner), owner##_fields }

/* The first member of every record. */
struct record {
	const struct record_type *type;
	guint64 shown; /* a bit for each field that is written even while it is empty */
	json_t *unknown; /* what was read under other keys, as a later release may write them */
};

DEFINE_LIST(Records, struct record)

void *record_new(const struct record_type *type);
/* Each of these takes NULL for a record that is not there. */
void record_free(void *record);
void *record_copy(const void *record);
bool record_equal(const void *a, const void *b);
bool records_equal(const Records *a, const Records *b);

/* NULL if @object is none. A value of the wrong type counts as empty. */
void *record_from_json(const struct record_type *type, const json_t *object);
json_t *record_to_json(const void *record);
/* @flags are jansson's. */
char *record_to_text(const void *record, size_t flags);
/* Has the fields of these groups written even while they are empty. */
void record_show(void *record, unsigned int groups);
/* Empties all that is in none of these groups, here and in the records within. */
void record_keep_only(void *record, unsigned int groups);
/* The key of a text of these groups that is empty, here or in the records within; or NULL. */
const char *record_find_lack(const void *record, unsigned int groups);
/* "key: value" for each text, number and truth value that would be written, but @skipped. */
Strings *record_list_values(const void *record, const char *skipped);
