// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/modules.h"

static void append_argument(GString *arguments, const char *key, const struct ini_entry *entry)
{
	const char *quote = strchr(entry->value, ' ') ? "\"" : "";

	list_append(arguments, " ", key);
	if (entry->raw)
		g_string_append_printf(arguments, "=%s%s%s", quote, entry->value, quote);
}

void add_command_line_parameters(Ini *tuning, const struct boot *boot)
{
	if (!boot->kernel)
		return;
	INI_FOR_EACH(entry, boot->variant->settings, "cmdline") {
		g_autofree char *key = g_strdelimit(g_strdup(entry->key), "-", '_');
		g_autofree char *module = module_name_of(key);

		if (strchr(key, '.') && kernel_has_module(boot->kernel, module) &&
		    !ini_find(tuning, "module", key))
			ini_set(tuning, "module", key, entry->raw, entry->origin);
	}
}

char *kernel_arguments(const struct boot *boot, const Ini *tuning)
{
	GString *arguments = g_string_new(NULL);

	INI_FOR_EACH(entry, boot->variant->settings, "cmdline")
		append_argument(arguments, entry->key, entry);
	/* A box loads modules as it boots, and may not be able to let go of them. */
	INI_FOR_EACH(entry, tuning, "module") {
		g_autofree char *module = module_name_of(entry->key);

		if (!boot->machine->spec->is_guest || !kernel_has_module(boot->kernel, module))
			append_argument(arguments, entry->key, entry);
	}
	return g_string_free(arguments, FALSE);
}

const char *module_parameter_of(const struct ini_entry *entry, const char *module)
{
	size_t length = strlen(module);

	return g_str_has_prefix(entry->key, module) && entry->key[length] == '.' ?
		       entry->key + length + 1 :
		       NULL;
}

static char *module_parameters(const char *module, const Ini *tuning)
{
	GString *parameters = g_string_new(NULL);

	INI_FOR_EACH(entry, tuning, "module")
		if (module_parameter_of(entry, module))
			append_argument(parameters, module_parameter_of(entry, module), entry);
	return g_string_free(parameters, FALSE);
}

bool boot_prove_module(struct boot *boot, const char *file, GError **error)
{
	g_autofree char *name = module_name_of(file);
	g_autofree char *path = g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id", name);
	g_autofree char *build_id = elf_build_id(file, error);
	g_autofree char *note = NULL;

	if (build_id)
		note = agent_read_hex(boot->agent, path, error);
	if (note && !strstr(note, build_id))
		return fail_broken(error,
				   "the module %s that runs does not have the build ID %s; see "
				   "that the machine loads no other copy of it",
				   name, build_id);
	return note;
}

static bool is_loaded(const struct boot *boot, const char *name)
{
	g_autofree char *dir = g_strconcat("/sys/module/", name, NULL);
	g_autofree char *state = agent_read_value(boot->agent, dir, "initstate", NULL);

	return state;
}

bool boot_insert_module(struct boot *boot, const char *file, const Ini *tuning, GError **error)
{
	g_autofree char *name = module_name_of(file);
	g_autofree char *path = g_strdup_printf("%s/%s.ko", boot->machine->ops->module_dir, name);
	g_autofree char *parameters = module_parameters(name, tuning);
	bool is_new = !strings_have(boot->sent_modules, name);
	g_autofree char *answer = NULL;

	/* One that cannot be unloaded is still there from an earlier cell. */
	if (!is_new && !*parameters && is_loaded(boot, name))
		return true;
	if (is_new && !agent_put(boot->agent, file, path, error))
		return false;
	strings_add_once(boot->sent_modules, name);
	answer = agent_change_undone_by(boot->agent, "load", path, parameters,
					json_pack("{ss ss}", "action", "unload", "path", name),
					error);
	return answer && (!is_new || boot_prove_module(boot, file, error));
}

bool boot_load_module(struct boot *boot, const char *name, const Ini *tuning, GError **error)
{
	return boot->machine->ops->load_module(boot, name, tuning, error);
}

bool boot_module_is_built_in(struct boot *boot, const char *name)
{
	return boot->machine->ops->has_built_in(boot, name);
}

bool boot_renew_modules(struct boot *boot, const Ini *tuning, GError **error)
{
	const struct machine_ops *ops = boot->machine->ops;

	return !ops->renew_modules || ops->renew_modules(boot, tuning, error);
}

bool boot_reset(struct boot *boot, GError **error)
{
	strings_clear(boot->loaded_modules);
	return agent_undo(boot->agent, error);
}
