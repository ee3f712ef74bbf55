// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/settings.h"

#include "lib/units.h"

static bool store_choice(const struct setting *setting, const char *value, const char **field,
			 GError **error)
{
	g_auto(GStrv) choices = split_words(setting->choices);
	g_autofree char *advice = NULL;

	*field = value;
	if (!setting->choices || g_strv_contains((const char *const *)choices, value))
		return true;
	advice = suggest_name(value, (const char *const *)choices);
	return fail_input(error, "unknown value; %s", advice);
}

static bool store_amount(const struct setting *setting, const char *value, void *field,
			 GError **error)
{
	const char *unit = "";
	gint64 amount = 0;

	if (setting->type == SETTING_SIZE) {
		unit = " bytes";
		if (!parse_size(value, &amount))
			return fail_input(error, "expected a size, such as 4k or 512M");
	} else if (setting->type == SETTING_DURATION) {
		unit = " us";
		if (!parse_duration(value, &amount))
			return fail_input(error, "expected a duration, such as 200ms or 30s");
	} else if (!parse_integer(value, &amount)) {
		return fail_input(error, "expected a whole number");
	}
	if (amount < setting->min || amount > setting->max)
		return fail_input(error,
				  "must be from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT "%s",
				  setting->min, setting->max, unit);
	if (setting->type == SETTING_INT)
		*(int *)field = (int)amount;
	else
		*(gint64 *)field = amount;
	return true;
}

static bool store(const struct setting *setting, const struct ini_entry *entry, void *target,
		  GError **error)
{
	const char *value = entry ? entry->value : setting->fallback;
	void *field = (char *)target + setting->offset;

	switch (setting->type) {
	case SETTING_TEXT:
		return store_choice(setting, value, field, error);
	case SETTING_ENTRY:
		*(const struct ini_entry **)field = entry;
		return true;
	case SETTING_BOOL:
		return parse_boolean(value, field) || fail_input(error, "expected yes or no");
	default:
		return store_amount(setting, value, field, error);
	}
}

const struct setting *setting_find(const struct setting *table, const char *key)
{
	for (; table && table->key; table++)
		if (streq(table->key, key))
			return table;
	return NULL;
}

void settings_list_keys(const struct setting *table, Strings *keys)
{
	for (; table && table->key; table++)
		strings_add_once(keys, table->key);
}

bool setting_is_usual(const struct setting *setting, const char *value)
{
	bool given, usual;

	if (setting->type != SETTING_BOOL || !setting->fallback)
		return streq(value, setting->fallback);
	return parse_boolean(value, &given) && parse_boolean(setting->fallback, &usual) &&
	       given == usual;
}

bool settings_check_keys(const Ini *ini, const char *section, const Strings *known, GError **error)
{
	INI_FOR_EACH(entry, ini, section) {
		g_autofree char *advice = NULL;

		if (strings_have(known, entry->key))
			continue;
		advice = suggest_name(entry->key, strings_vector(known));
		return fail_unknown_key(error, "%s: unknown key '%s' in [%s]; %s", entry->origin,
					entry->key, section, advice);
	}
	return true;
}

bool settings_read_known(const Ini *ini, const char *section, const struct setting *table,
			 void *target, GError **error)
{
	for (const struct setting *setting = table; setting && setting->key; setting++)
		if (setting->fallback && !store(setting, NULL, target, error))
			return false;
	INI_FOR_EACH(entry, ini, section) {
		const struct setting *setting = setting_find(table, entry->key);

		if (setting && !store(setting, entry, target, error))
			return fail_within(error, "%s: %s = %s: ", entry->origin, entry->key,
					   entry->value);
	}
	return true;
}

bool settings_read(const Ini *ini, const char *section, const struct setting *table, void *target,
		   GError **error)
{
	g_autoptr(Strings) known = strings_new();

	settings_list_keys(table, known);
	return settings_check_keys(ini, section, known, error) &&
	       settings_read_known(ini, section, table, target, error);
}

const char *setting_origin(const Ini *ini, const char *section, const char *key)
{
	const struct ini_entry *entry = ini_find(ini, section, key) ?: ini_find(ini, section, NULL);

	return entry ? entry->origin : section;
}
