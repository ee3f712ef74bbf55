// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/hooks.h"

#include "lib/process.h"
#include "lib/settings.h"
#include "runner/plan/job.h"

static const struct setting hook_settings[] = {
	SETTING(hooks, before, SETTING_ENTRY),
	SETTING(hooks, after, SETTING_ENTRY),
	SETTING(hooks, timeout, SETTING_DURATION, "60s", G_TIME_SPAN_SECOND, G_TIME_SPAN_DAY),
	{ 0 },
};

static const struct setting precondition_settings[] = {
	{ "each", offsetof(struct hooks, precondition_each), SETTING_TEXT, "run",
	  .choices = "run boot cell" },
	{ "deadline", offsetof(struct hooks, precondition_timeout), SETTING_DURATION, "12h",
	  G_TIME_SPAN_SECOND, 7 * G_TIME_SPAN_DAY },
	{ 0 },
};

static bool read_commands(struct hooks *hooks, const GPtrArray *ini, GError **error)
{
	g_autoptr(GPtrArray) plain = ini_new();

	INI_FOR_EACH(entry, ini, "hooks") {
		if (!entry->raw || !entry->words[0])
			return fail_input(error, "%s: %s has no value", entry->origin, entry->key);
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

/* Any key that is not ours is fio's. With none, the drive is written once from end to end. */
static bool read_precondition(struct hooks *hooks, const GPtrArray *ini, GError **error)
{
	g_autoptr(GPtrArray) own = ini_new();
	bool wanted = ini_find(ini, "precondition", NULL);
	g_autoptr(GPtrArray) options =
		ini_parse("[fio]\nioengine=libaio\ndirect=1\nrw=write\nbs=128k\niodepth=32",
			  "[precondition]", NULL);

	g_ptr_array_remove_index(options, 0);
	INI_FOR_EACH(entry, ini, "precondition") {
		if (matches("each|deadline", entry->key))
			ini_set(own, "precondition", entry->key, entry->raw, entry->origin);
		else
			job_set_option(options, entry->key, entry->raw, entry->origin);
		wanted = true;
	}
	if (!wanted)
		return true;
	if (!settings_read(own, "precondition", precondition_settings, hooks, error))
		return false;
	hooks->precondition_each = ini_value(ini, "precondition", "each") ?: "run";
	hooks->precondition = g_steal_pointer(&options);
	return job_check_side_job(hooks->precondition, error);
}

bool hooks_read(struct hooks *hooks, const GPtrArray *ini, GError **error)
{
	hooks->metrics = g_ptr_array_new();
	return read_commands(hooks, ini, error) && read_precondition(hooks, ini, error);
}

void hooks_clear(struct hooks *hooks)
{
	g_clear_pointer(&hooks->metrics, g_ptr_array_unref);
	g_clear_pointer(&hooks->precondition, g_ptr_array_unref);
}

GPtrArray *hooks_programs(const struct hooks *hooks)
{
	GPtrArray *programs = strings_new();

	if (hooks->before)
		strings_add_once(programs, hooks->before->words[0]);
	if (hooks->after)
		strings_add_once(programs, hooks->after->words[0]);
	FOR_EACH(struct ini_entry, entry, hooks->metrics)
		strings_add_once(programs, entry->words[0]);
	return programs;
}
