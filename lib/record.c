// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/record.h"

#include "lib/text.h"

#include <math.h>

/* Any field's place in its record. */
union value {
	char *text;
	bool truth;
	int number;
	double figure;
	void *record;
	GPtrArray *list;
};

#define FOR_EACH_FIELD(field, record) \
	for (const struct field *field = (record)->type->fields; field->key; field++)
#define VALUE(record, field, member) \
	(*(__typeof__(((union value *)NULL)->member) *)((char *)(record) + (field)->offset))

static guint64 bit_of(const struct record *record, const struct field *field)
{
	return (guint64)1 << (field - record->type->fields);
}

static bool is_list(const struct field *field)
{
	return field->type >= FIELD_STRINGS;
}

static void init_field(struct record *record, const struct field *field)
{
	if (field->type == FIELD_FIGURE)
		VALUE(record, field, figure) = NAN;
	else if (field->type == FIELD_STRINGS || field->type == FIELD_STRING_SET)
		VALUE(record, field, list) = strings_new();
	else if (field->type == FIELD_STRING_LISTS)
		VALUE(record, field,
		      list) = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	else if (is_list(field))
		VALUE(record, field, list) = g_ptr_array_new_with_free_func(record_free);
}

static void clear_field(struct record *record, const struct field *field)
{
	if (field->type == FIELD_TEXT)
		g_clear_pointer(&VALUE(record, field, text), g_free);
	else if (field->type == FIELD_BOOL)
		VALUE(record, field, truth) = false;
	else if (field->type == FIELD_INT)
		VALUE(record, field, number) = 0;
	else if (field->type == FIELD_RECORD)
		g_clear_pointer(&VALUE(record, field, record), record_free);
	else if (is_list(field))
		g_ptr_array_unref(VALUE(record, field, list));
}

static bool is_empty(const struct record *record, const struct field *field)
{
	switch (field->type) {
	case FIELD_TEXT:
		return !VALUE(record, field, text);
	case FIELD_BOOL:
		return !VALUE(record, field, truth);
	case FIELD_INT:
		return !VALUE(record, field, number);
	case FIELD_FIGURE:
		return isnan(VALUE(record, field, figure));
	case FIELD_RECORD:
		return !VALUE(record, field, record);
	default:
		return !VALUE(record, field, list)->len;
	}
}

void *record_new(const struct record_type *type)
{
	struct record *record = g_malloc0(type->size);

	record->type = type;
	FOR_EACH_FIELD(field, record)
		init_field(record, field);
	return record;
}

void record_free(void *pointer)
{
	struct record *record = pointer;

	if (!record)
		return;
	FOR_EACH_FIELD(field, record)
		clear_field(record, field);
	json_decref(record->unknown);
	g_free(record);
}

static void read_item(GPtrArray *list, const struct field *field, const json_t *item)
{
	if (field->type == FIELD_STRINGS && json_is_string(item))
		strings_add(list, "%s", json_string_value(item));
	else if (field->type == FIELD_STRING_LISTS)
		g_ptr_array_add(list, json_strings(item));
	else if (field->type == FIELD_RECORDS && json_is_object(item))
		g_ptr_array_add(list, record_from_json(field->of, item));
}

static void read_member(GPtrArray *list, const struct field *field, const char *name,
			const json_t *member)
{
	if (field->type == FIELD_STRING_SET) {
		strings_add(list, "%s", name);
	} else if (field->type == FIELD_NAMED_RECORDS && json_is_object(member)) {
		void *named = record_from_json(field->of, member);

		text_set(&VALUE(named, field->of->fields, text), name);
		g_ptr_array_add(list, named);
	}
}

static void read_field(struct record *record, const struct field *field, const json_t *object)
{
	json_t *value = json_object_get(object, field->key);

	switch (field->type) {
	case FIELD_TEXT:
		VALUE(record, field, text) = g_strdup(json_string_value(value));
		break;
	case FIELD_BOOL:
		VALUE(record, field, truth) = json_is_true(value);
		break;
	case FIELD_INT:
		VALUE(record, field, number) = json_get_int(object, field->key);
		break;
	case FIELD_FIGURE:
		VALUE(record, field, figure) = json_get_figure(object, field->key);
		break;
	case FIELD_RECORD:
		VALUE(record, field, record) = record_from_json(field->of, value);
		break;
	default:
		JSON_FOR_EACH(item, value)
			read_item(VALUE(record, field, list), field, item);
		JSON_FOR_EACH_KEY(name, value)
			read_member(VALUE(record, field, list), field, name,
				    json_object_get(value, name));
	}
	/* A list that is in some group keeps its key, even if it is emptied later. */
	if (value && (is_empty(record, field) || (is_list(field) && field->groups)))
		record->shown |= bit_of(record, field);
}

void *record_from_json(const struct record_type *type, const json_t *object)
{
	struct record *record;

	if (!json_is_object(object))
		return NULL;
	record = record_new(type);
	record->unknown = json_copy((json_t *)object);
	FOR_EACH_FIELD(field, record) {
		read_field(record, field, object);
		json_object_del(record->unknown, field->key);
	}
	return record;
}

static json_t *list_to_array(const GPtrArray *list, const struct field *field)
{
	json_t *array = json_array();

	FOR_EACH(void, item, list) {
		if (field->type == FIELD_STRINGS)
			json_array_append_new(array, json_text(item));
		else if (field->type == FIELD_STRING_LISTS)
			json_array_append_new(array, json_texts(strings_vector(item)));
		else
			json_array_append_new(array, record_to_json(item));
	}
	return array;
}

static json_t *list_to_object(const GPtrArray *list, const struct field *field)
{
	json_t *object = json_object();

	FOR_EACH(void, item, list) {
		json_t *member;

		if (field->type == FIELD_STRING_SET) {
			json_object_set_new(object, item, json_true());
			continue;
		}
		member = record_to_json(item);
		json_object_del(member, field->of->fields->key);
		json_object_set_new(object, VALUE(item, field->of->fields, text), member);
	}
	return object;
}

static json_t *field_to_json(const struct record *record, const struct field *field)
{
	switch (field->type) {
	case FIELD_TEXT:
		return json_text(VALUE(record, field, text));
	case FIELD_BOOL:
		return json_boolean(VALUE(record, field, truth));
	case FIELD_INT:
		return json_integer(VALUE(record, field, number));
	case FIELD_FIGURE:
		return json_figure(VALUE(record, field, figure));
	case FIELD_RECORD:
		return record_to_json(VALUE(record, field, record));
	case FIELD_STRING_SET:
	case FIELD_NAMED_RECORDS:
		return list_to_object(VALUE(record, field, list), field);
	default:
		return list_to_array(VALUE(record, field, list), field);
	}
}

json_t *record_to_json(const void *pointer)
{
	const struct record *record = pointer;
	json_t *object;

	if (!record)
		return json_null();
	object = json_object();
	FOR_EACH_FIELD(field, record)
		if (!is_empty(record, field) || record->shown & bit_of(record, field))
			json_object_set_new(object, field->key, field_to_json(record, field));
	json_object_update(object, record->unknown);
	return object;
}

static void copy_list(GPtrArray *to, const GPtrArray *from, const struct field *field)
{
	FOR_EACH(void, item, from) {
		if (field->of)
			g_ptr_array_add(to, record_copy(item));
		else if (field->type == FIELD_STRING_LISTS)
			g_ptr_array_add(to, strings_of(strings_vector(item)));
		else
			strings_take(to, g_strdup(item));
	}
}

void *record_copy(const void *pointer)
{
	const struct record *record = pointer;
	struct record *copy;

	if (!record)
		return NULL;
	copy = g_memdup2(record, record->type->size);
	copy->unknown = json_deep_copy(record->unknown);
	FOR_EACH_FIELD(field, record) {
		if (field->type == FIELD_TEXT) {
			VALUE(copy, field, text) = g_strdup(VALUE(record, field, text));
		} else if (field->type == FIELD_RECORD) {
			VALUE(copy, field, record) = record_copy(VALUE(record, field, record));
		} else if (is_list(field)) {
			init_field(copy, field);
			copy_list(VALUE(copy, field, list), VALUE(record, field, list), field);
		}
	}
	return copy;
}

bool records_equal(const Records *a, const Records *b)
{
	if (a->len != b->len)
		return false;
	for (guint i = 0; i < a->len; i++)
		if (!record_equal(a->pdata[i], b->pdata[i]))
			return false;
	return true;
}

static bool fields_equal(const struct record *a, const struct record *b, const struct field *field)
{
	g_autoptr(json_t) first = NULL;
	g_autoptr(json_t) second = NULL;

	if (field->type == FIELD_RECORD)
		return record_equal(VALUE(a, field, record), VALUE(b, field, record));
	if (field->type == FIELD_RECORDS)
		return records_equal(VALUE(a, field, list), VALUE(b, field, list));
	first = field_to_json(a, field);
	second = field_to_json(b, field);
	return json_equal(first, second);
}

bool record_equal(const void *a, const void *b)
{
	const struct record *first = a, *second = b;

	if (!first || !second)
		return first == second;
	FOR_EACH_FIELD(field, first)
		if (!fields_equal(first, second, field))
			return false;
	return true;
}

void record_show(void *pointer, unsigned int groups)
{
	struct record *record = pointer;

	FOR_EACH_FIELD(field, record)
		if (field->groups & groups)
			record->shown |= bit_of(record, field);
}

const char *record_find_lack(const void *pointer, unsigned int groups)
{
	struct record *record = (struct record *)pointer;
	const char *key = NULL;

	if (!record)
		return NULL;
	FOR_EACH_FIELD(field, record) {
		if (field->type == FIELD_TEXT && field->groups & groups && is_empty(record, field))
			key = field->key;
		else if (field->type == FIELD_RECORD)
			key = record_find_lack(VALUE(record, field, record), groups);
		else if (field->of)
			FOR_EACH(void, item, VALUE(record, field, list))
				key = key ?: record_find_lack(item, groups);
		if (key)
			return key;
	}
	return NULL;
}

void record_keep_only(void *pointer, unsigned int groups)
{
	struct record *record = pointer;

	if (!record)
		return;
	g_clear_pointer(&record->unknown, json_decref);
	FOR_EACH_FIELD(field, record) {
		if (!(field->groups & groups)) {
			clear_field(record, field);
			init_field(record, field);
			record->shown &= ~bit_of(record, field);
		} else if (field->type == FIELD_RECORD) {
			record_keep_only(VALUE(record, field, record), groups);
		} else if (field->of) {
			FOR_EACH(void, item, VALUE(record, field, list))
				record_keep_only(item, groups);
		}
	}
}

Strings *record_list_values(const void *record, const char *skipped)
{
	g_autoptr(json_t) object = record_to_json(record);
	Strings *lines = strings_new();

	json_object_del(object, skipped);
	JSON_FOR_EACH_KEY(key, object) {
		const json_t *value = json_object_get(object, key);
		g_autofree char *text = json_to_text(value, 0);

		if (json_is_string(value))
			strings_add(lines, "%s: %s", key, json_string_value(value));
		else if (json_is_number(value) || json_is_boolean(value))
			strings_add(lines, "%s: %s", key, text);
	}
	return lines;
}

char *record_to_text(const void *record, size_t flags)
{
	g_autoptr(json_t) object = record_to_json(record);

	return json_to_text(object, flags);
}
