// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/hooks.h"

#include "lib/settings.h"

static const struct setting hook_settings[] = {
	SETTING(hooks, before, SETTING_ENTRY),
	SETTING(hooks, after, SETTING_ENTRY),
	SETTING(hooks, timeout, SETTING_DURATION, "60s", G_TIME_SPAN_SECOND, G_TIME_SPAN_DAY),
	{ 0 },
};

static const struct setting precondition_settings[] = {
	{ "each", offsetof(struct hooks, precondition_each), SETTING_TEXT, "run",
	  .choices = "run boot cell" },
	{ "cases", offsetof(struct hooks, precondition_cases), SETTING_ENTRY },
	{ "deadline", offsetof(struct hooks, precondition_timeout), SETTING_DURATION, "12h",
	  G_TIME_SPAN_SECOND, 7 * G_TIME_SPAN_DAY },
	{ 0 },
};

static bool read_commands(struct hooks *hooks, const Ini *ini, GError **error)
{
	g_autoptr(Ini) plain = ini_new();

	INI_FOR_EACH(entry, ini, "hooks") {
		if (!entry->raw || !entry->words[0])
			return fail_input(
				error, "%s: %s has no value; give it a command, or remove the line",
				entry->origin, entry->key);
		if (!ini_check_no_shell(entry, error))
			return false;
		if (matches("user\\.[\\w-]+", entry->key))
			g_ptr_array_add(hooks->metrics, (void *)entry);
		else
			ini_set(plain, "hooks", entry->key, entry->raw, entry->origin);
	}
	if (!settings_read(plain, "hooks", hook_settings, hooks, error))
		return false;
	hooks->before = ini_find(ini, "hooks", "before");
	hooks->after = ini_find(ini, "hooks", "after");
	return true;
}

/* Any key that is not ours is the workload's. */
static bool read_precondition(struct hooks *hooks, const struct kinds *kinds, const Ini *ini,
			      GError **error)
{
	g_autoptr(Ini) keys = ini_new();

	if (!ini_find(ini, "precondition", NULL) && !ini_first(ini, "precondition"))
		return true;
	if (!settings_read_known(ini, "precondition", precondition_settings, hooks, error))
		return false;
	INI_FOR_EACH(entry, ini, "precondition")
		if (!setting_find(precondition_settings, entry->key))
			ini_set(keys, entry->section, entry->key, entry->raw, entry->origin);
	FOR_EACH_KIND(workload_kind, kind, kinds->workloads) {
		if (!kind->read_precondition)
			continue;
		hooks->precondition = g_new0(struct job, 1);
		hooks->precondition->kind = kind;
		return kind->read_precondition(hooks->precondition, keys, error);
	}
	return fail_input(error, "%s: no workload can precondition a device; remove the section",
			  setting_origin(ini, "precondition", NULL));
}

bool hooks_read(struct hooks *hooks, const struct kinds *kinds, const Ini *ini, GError **error)
{
	hooks->metrics = g_ptr_array_new();
	return read_commands(hooks, ini, error) && read_precondition(hooks, kinds, ini, error);
}

void hooks_clear(struct hooks *hooks)
{
	g_clear_pointer(&hooks->metrics, g_ptr_array_unref);
	g_clear_pointer(&hooks->precondition, job_free);
}

Strings *hooks_programs(const struct hooks *hooks)
{
	Strings *programs = strings_new();

	if (hooks->before)
		strings_add_once(programs, hooks->before->words[0]);
	if (hooks->after)
		strings_add_once(programs, hooks->after->words[0]);
	FOR_EACH(struct ini_entry, entry, hooks->metrics)
		strings_add_once(programs, entry->words[0]);
	return programs;
}

const struct ini_entry *hooks_find_use(const struct hooks *hooks, const char *variable)
{
	const struct ini_entry *around[] = { hooks->before, hooks->after };

	for (size_t i = 0; i < G_N_ELEMENTS(around); i++)
		if (words_use(ini_words(around[i]), variable))
			return around[i];
	FOR_EACH(struct ini_entry, entry, hooks->metrics)
		if (words_use(ini_words(entry), variable))
			return entry;
	return NULL;
}

bool hooks_precondition_cell(const struct hooks *hooks, const struct cell *cell)
{
	return hooks->precondition &&
	       (!hooks->precondition_cases ||
		g_strv_contains(ini_words(hooks->precondition_cases),
				cell_keys_value(cell->keys, CASE_AXIS) ?: ""));
}
