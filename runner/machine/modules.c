// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/modules.h"

static void append_argument(GString *arguments, const char *key, const struct ini_entry *entry)
{
	const char *quote = strchr(entry->value, ' ') ? "\"" : "";

	list_append(arguments, " ", key);
	if (entry->raw)
		g_string_append_printf(arguments, "=%s%s%s", quote, entry->value, quote);
}

void add_command_line_parameters(GPtrArray *tuning, const struct kernel *kernel,
				 const struct variant *variant)
{
	INI_FOR_EACH(entry, variant->settings, "cmdline") {
		g_autofree char *key = g_strdelimit(g_strdup(entry->key), "-", '_');
		g_autofree char *module = module_name_of(key);

		if (strchr(key, '.') && kernel_has_module(kernel, module) &&
		    !ini_find(tuning, "module", key))
			ini_set(tuning, "module", key, entry->raw, entry->origin);
	}
}

char *kernel_arguments(const struct kernel *kernel, const struct variant *variant,
		       const GPtrArray *tuning)
{
	GString *arguments = g_string_new(NULL);

	INI_FOR_EACH(entry, variant->settings, "cmdline")
		append_argument(arguments, entry->key, entry);
	INI_FOR_EACH(entry, tuning, "module") {
		g_autofree char *module = module_name_of(entry->key);

		if (!kernel_has_module(kernel, module))
			append_argument(arguments, entry->key, entry);
	}
	return g_string_free(arguments, FALSE);
}

static bool prove_module(struct boot *boot, const char *name, const char *file, GError **error)
{
	g_autofree char *path = g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id", name);
	g_autofree char *build_id = elf_build_id(file, error);
	g_autofree char *note = build_id ? agent_read_hex(boot->agent, path, error) : NULL;

	return note && (strstr(note, build_id) ||
			fail_broken(error, "the module %s that runs does not have the build ID %s",
				    name, build_id));
}

static bool load_file(struct boot *boot, const char *file, const GPtrArray *tuning, GError **error)
{
	g_autofree char *name = module_name_of(file);
	g_autofree char *path = g_strdup_printf("/tmp/%s.ko", name);
	g_autoptr(GString) parameters = g_string_new(NULL);
	bool is_new = !strings_have(boot->sent_modules, name);
	g_autofree char *answer = NULL;

	if (strings_have(boot->loaded_modules, name))
		return true;
	INI_FOR_EACH(entry, tuning, "module")
		if (g_str_has_prefix(entry->key, name) && entry->key[strlen(name)] == '.')
			append_argument(parameters, entry->key + strlen(name) + 1, entry);
	if (is_new && !agent_put(boot->agent, file, path, error))
		return false;
	strings_add_once(boot->sent_modules, name);
	answer = agent_change_undone_by(boot->agent, "load", path, parameters->str,
					json_pack("{ss ss}", "action", "unload", "path", name),
					error);
	if (!answer)
		return false;
	strings_add(boot->loaded_modules, "%s", name);
	return !is_new || prove_module(boot, name, file, error);
}

bool boot_load_module(struct boot *boot, const char *name, const GPtrArray *tuning, GError **error)
{
	g_autoptr(GPtrArray) files = kernel_module_files(boot->kernel, name);

	FOR_EACH(char, file, files)
		if (!load_file(boot, file, tuning, error))
			return false;
	return true;
}

bool boot_reset(struct boot *boot, GError **error)
{
	g_ptr_array_unref(boot->loaded_modules);
	boot->loaded_modules = strings_new();
	return agent_undo(boot->agent, error);
}
