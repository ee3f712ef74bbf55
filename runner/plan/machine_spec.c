// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/plan/machine_spec.h"

#include "lib/process.h"
#include "lib/settings.h"
#include "runner/plan/config_file.h"

/* A guest that is given a drive has no other on PCI, and finds it before any of a fabric. */
#define PATH_OF_PASSED_DRIVE "/dev/nvme0n1"
#define SECTIONS \
	"machine", "device", TUNING_SECTIONS, "target", "target module", "target sysctl", \
		"target sysfs", "kernel log"

static const struct setting device_settings[] = {
	SETTING(machine_spec, path, SETTING_TEXT),
	SETTING(machine_spec, pci, SETTING_TEXT),
	SETTING(machine_spec, serial, SETTING_TEXT),
	SETTING(machine_spec, disposable, SETTING_BOOL, "no"),
	{ 0 },
};

bool is_machine_key(const struct ini_entry *entry)
{
	return matches("machine|target( .*)?", entry->section) ||
	       (streq(entry->section, "device") &&
		matches("path|pci|serial|disposable", entry->key));
}

/* What the file gives up for writing is one device on one machine; a flag cannot move that. */
static bool apply_overrides(Ini *ini, const Ini *overrides, GError **error)
{
	FOR_EACH(struct ini_entry, flag, overrides) {
		if (!is_machine_key(flag))
			continue;
		if (streq(flag->key, "disposable"))
			return fail_input(
				error, "%s: only the machine file can give a device up for writing",
				flag->origin);
		if (matches("path|pci|serial|type|host|ssh_.*|address|port|nqn|nsid", flag->key) &&
		    !streq(ini_value(ini, flag->section, flag->key), flag->value))
			ini_remove(ini, "device", "disposable");
		ini_set(ini, flag->section, flag->key, flag->raw, flag->origin);
	}
	return true;
}

static void gather_tuning(struct machine_spec *machine, const char *prefix)
{
	for (const char *const *name = ARGV(TUNING_SECTIONS); *name; name++) {
		g_autofree char *section = g_strconcat(prefix, *name, NULL);

		INI_FOR_EACH(entry, machine->ini, section)
			config_set(machine->tuning, *name, entry->key, entry->raw, entry->origin);
	}
}

bool machine_read_keys(const struct machine_spec *machine, const struct setting *table,
		       void *target, GError **error)
{
	g_autoptr(Strings) known = strings_of(ARGV("type"));

	settings_list_keys(table, known);
	return settings_check_keys(machine->ini, machine->section, known, error) &&
	       settings_read_known(machine->ini, machine->section, table, target, error);
}

bool machine_check_key(const struct machine_spec *machine, const char *key, bool needed,
		       const char *pattern, const char *expected, GError **error)
{
	const char *value = ini_value(machine->ini, machine->section, key);

	if ((!value && !needed) || matches(pattern, value))
		return true;
	return fail_machine_key(machine, key, error, "[%s] needs %s = %s", machine->section, key,
				expected);
}

static bool choose_kind(struct machine_spec *machine, const struct kinds *kinds, GError **error)
{
	const char *type = ini_value(machine->ini, machine->section, "type");
	g_autoptr(Strings) known = strings_new();
	g_autofree char *advice = NULL;

	FOR_EACH_KIND(machine_kind, kind, kinds->machines) {
		bool is_default = !type && kind->is_default && kind->is_default(machine);

		if (!(machine->is_target ? kind->can_be_target : kind->can_be_host))
			continue;
		if (is_default || streq(type, kind->name)) {
			machine->kind = kind;
			return true;
		}
		strings_add(known, "%s", kind->name);
	}
	advice = suggest_name(type ?: "", strings_vector(known));
	return fail_machine_key(machine, "type", error, "type = %s: unknown value; %s", type ?: "",
				advice);
}

/* The host and its target each have a section, of that name. */
static bool read_section(struct machine_spec *machine, const struct kinds *kinds, GError **error)
{
	machine->section = machine->is_target ? "target" : "machine";
	machine->tuning = ini_new();
	machine->parallel = 1;
	machine->usual_slowdown = 1;
	machine->worst_slowdown = 1;
	if (!choose_kind(machine, kinds, error) || !machine->kind->read(machine, error))
		return false;
	gather_tuning(machine, machine->is_target ? "target " : "");
	return settings_read(machine->ini, "device", device_settings, machine, error);
}

static bool has_target(const Ini *ini)
{
	FOR_EACH(struct ini_entry, entry, ini)
		if (g_str_has_prefix(entry->section, "target"))
			return true;
	return false;
}

/* A comma would add options to the kernel's connect string. */
static bool check_reach(const struct machine_spec *target, GError **error)
{
	if (!target->reach.address || !g_hostname_is_ip_address(target->reach.address))
		return fail_machine_key(
			target, "address", error,
			"[target] needs address = the IP address at which the host reaches it");
	return machine_check_key(target, "nqn", !target->kind->ops, "[^,\\s]+",
				 "the subsystem's NQN, without commas", error) &&
	       machine_check_key(target, "hostnqn", false, "[^,\\s]+", "an NQN, without commas",
				 error);
}

static bool read_target(struct machine_spec *machine, const struct kinds *kinds, GError **error)
{
	struct machine_spec *target = g_new0(struct machine_spec, 1);

	machine->target = target;
	target->is_target = true;
	target->name = g_strconcat(machine->name, " (target)", NULL);
	target->ini = g_ptr_array_ref(machine->ini);
	if (machine->is_guest)
		return fail_input(error,
				  "%s: a guest is its own target; remove the [target] sections",
				  setting_origin(machine->ini, "target", NULL));
	if (!read_section(target, kinds, error) || !check_reach(target, error))
		return false;
	if (machine_has_foreign_target(machine) && (machine->path || target->tuning->len))
		return fail_machine_key(target, "nqn", error,
					"an array is only connected to; remove path from [device], "
					"and the target's settings");
	return true;
}

static bool check_pci(struct machine_spec *machine, GError **error)
{
	const char *origin = setting_origin(machine->ini, "device", "pci");

	if (!matches("[0-9a-f]{4,5}:[0-9a-f]{2}:[01][0-9a-f]\\.[0-7]", machine->pci))
		return fail_input(error,
				  "%s: pci = %s: expected an address as \"lspci -D\" prints it, "
				  "such as 0000:03:00.0",
				  origin, machine->pci);
	if (!machine->is_guest)
		return fail_input(
			error,
			"%s: pci gives a drive to a guest; on a real machine, name it with path",
			origin);
	if (machine->counts_instructions)
		return fail_input(error,
				  "%s: a real drive cannot keep the counted clock's time; remove "
				  "clock from [machine]",
				  origin);
	machine->path = PATH_OF_PASSED_DRIVE;
	return true;
}

static bool check_drive(struct machine_spec *machine, GError **error)
{
	const char *origin = setting_origin(machine->ini, "device", "path");

	if (machine->path && machine->is_guest)
		return fail_input(error,
				  "%s: a guest has only the devices that an experiment makes, and "
				  "a drive that pci names; "
				  "remove path, or use a machine of type local or ssh",
				  origin);
	if (machine->path && *machine->path != '/')
		return fail_input(error, "%s: path = %s: the path has to be absolute", origin,
				  machine->path);
	if (machine->serial && !machine->pci)
		return fail_input(error,
				  "%s: serial goes with pci; name any other drive by its link in "
				  "/dev/disk/by-id",
				  setting_origin(machine->ini, "device", "serial"));
	return !machine->pci || check_pci(machine, error);
}

struct machine_spec *machine_spec_load(const struct kinds *kinds, const char *name_or_path,
				       const Ini *overrides, GError **error)
{
	g_autoptr(MachineSpec) machine = g_new0(struct machine_spec, 1);

	machine->ini = config_file_load("machine", name_or_path, &machine->name, error);
	if (!machine->ini)
		return NULL;
	if (!machine->ini->len) {
		fail_input(error,
			   "%s: there is no [machine] section; see configs/machines/ for examples",
			   name_or_path);
		return NULL;
	}
	if (overrides && !apply_overrides(machine->ini, overrides, error))
		return NULL;
	if (!ini_check_sections(machine->ini, ARGV(SECTIONS), error) ||
	    !read_section(machine, kinds, error) || !check_drive(machine, error))
		return NULL;
	if (has_target(machine->ini) && !read_target(machine, kinds, error))
		return NULL;
	return g_steal_pointer(&machine);
}

static bool have_same_cpus(const struct machine_spec *a, const struct machine_spec *b)
{
	return a->cpus == b->cpus && a->nodes == b->nodes;
}

const struct machine_spec *machine_spec_vary(struct machine_spec *machine,
					     const struct kinds *kinds, const Ini *cell,
					     GError **error)
{
	g_autoptr(MachineSpec) varied = NULL;

	if (!ini_first(cell, "machine"))
		return machine;
	varied = g_new0(struct machine_spec, 1);
	varied->name = g_strdup(machine->name);
	varied->ini = ini_new();
	ini_overlay(varied->ini, machine->ini, NULL);
	INI_FOR_EACH(entry, cell, "machine") {
		if (!machine->is_guest || !matches("cpus|nodes", entry->key)) {
			fail_input(
				error,
				"%s: machine.%s cannot vary in a matrix; only a guest's cpus and "
				"nodes can",
				entry->origin, entry->key);
			return NULL;
		}
		ini_set(varied->ini, "machine", entry->key, entry->raw, entry->origin);
	}
	if (!read_section(varied, kinds, error) || !check_drive(varied, error))
		return NULL;
	if (have_same_cpus(varied, machine))
		return machine;
	if (!machine->variations)
		machine->variations =
			g_ptr_array_new_with_free_func((GDestroyNotify)machine_spec_free);
	FOR_EACH(struct machine_spec, known, machine->variations)
		if (have_same_cpus(varied, known))
			return known;
	g_ptr_array_add(machine->variations, varied);
	return g_steal_pointer(&varied);
}

void survey_clear(struct survey *survey)
{
	topology_free(survey->topology);
	g_free(survey->no_tally);
	g_free(survey->no_turns);
	g_free(survey->no_drive);
}

void machine_spec_take_survey(struct machine_spec *machine, struct survey *survey)
{
	if (survey->target)
		machine_spec_take_survey(machine->target, survey->target);
	if (!survey->topology)
		return;
	machine->topology = g_steal_pointer(&survey->topology);
	machine->cpus = hwloc_bitmap_weight(machine->topology->cpus);
	machine->nodes = (int)machine->topology->nodes->len;
	machine->memory = survey->memory;
	machine->device_node = survey->device_node;
}

void machine_spec_free(struct machine_spec *machine)
{
	if (!machine)
		return;
	machine_spec_free(machine->target);
	g_clear_pointer(&machine->variations, g_ptr_array_unref);
	g_free(machine->name);
	g_free(machine->keys);
	g_clear_pointer(&machine->ini, g_ptr_array_unref);
	g_clear_pointer(&machine->tuning, g_ptr_array_unref);
	topology_free(machine->topology);
	g_free(machine);
}
