// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/posted/modprobe.h"

#include "lib/process.h"
#include "runner/posted/words.h"

#include <string.h>

/* The modules that make disks. */
static const char *const types[][2] = {
	{ "null_blk", "null_blk" },	{ "brd", "brd" },	{ "zram", "zram" },
	{ "scsi_debug", "scsi_debug" }, { "nvme", "nvme-pci" }, { "ublk_drv", "ublk" },
};

/* The parameters that a type of device sets by a key of its own. Without a key, it is left out. */
static const struct parameter {
	const char *names, *key, *unit;
} parameters[] = {
	{ "(null_blk|scsi_debug)\\.submit_queues", "io_queues" },
	{ "(null_blk|nvme)\\.poll_queues", "poll_queues" },
	{ "nvme\\.write_queues", "write_queues" },
	{ "null_blk\\.zoned", "zoned" },
	{ "null_blk\\.zone_size", "zone_size", "M" },
	{ "null_blk\\.shared_tags", "shared_tags" },
	{ "null_blk\\.discard", "discard" },
	{ "null_blk\\.cache_size", "cache", "M" },
	{ "null_blk\\.gb", "size", "G" },
	{ "brd\\.rd_size", "size", "k" },
	{ "scsi_debug\\.dev_size_mb", "size", "M" },
	{ "null_blk\\.nr_devices|brd\\.rd_nr|zram\\.num_devices|scsi_debug\\.(add_host|num_tgts|"
	  "max_luns)" },
};

static void set_parameter(Ini *keys, const char *name, const char *value, Strings *notes)
{
	for (size_t i = 0; i < G_N_ELEMENTS(parameters); i++) {
		const struct parameter *parameter = &parameters[i];
		g_autofree char *text = g_strconcat(
			matches("[yYnN]", value) ? (strchr("yY", *value) ? "1" : "0") : value,
			parameter->unit, NULL);

		if (!matches(parameter->names, name))
			continue;
		if (parameter->key)
			ini_set(keys, "device", parameter->key, text, MODPROBE_FLAG);
		else if (!matches("[01]", value))
			strings_add(notes,
				    MODPROBE_FLAG ": %s is left out, since the job has the disks "
						  "that it names; --set device.count gives it more",
				    name);
		return;
	}
	ini_set(keys, "module", name, value, MODPROBE_FLAG);
}

static bool take_type(Ini *keys, const char *module, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
		if (!streq(types[i][0], module))
			continue;
		if (!streq(ini_value(keys, "device", "type") ?: types[i][1], types[i][1]))
			return fail_input(error,
					  MODPROBE_FLAG
					  ": both %s and %s would make the disks; give one",
					  ini_value(keys, "device", "type"), types[i][1]);
		ini_set(keys, "device", "type", types[i][1], MODPROBE_FLAG);
	}
	return true;
}

static bool read_line(Ini *keys, const char *line, Strings *notes, GError **error)
{
	g_autoptr(Strings) words = posted_words(line, MODPROBE_FLAG, error);
	g_autofree char *module = NULL;
	const char *const *word;

	if (!words)
		return false;
	word = strings_vector(words) + posted_find_program(words, "modprobe|insmod") + 1;
	while (*word && **word == '-')
		word++;
	module = first_match("\\A(?:.*/)?([\\w-]+)(?:\\.ko)?\\z", *word ?: "");
	if (!module)
		return fail_input(
			error, MODPROBE_FLAG
			": expected a module and its parameters, such as 'null_blk irqmode=0'");
	if (!take_type(keys, g_strdelimit(module, "-", '_'), error))
		return false;
	for (word++; *word; word++) {
		g_auto(GStrv) sides = g_strsplit(*word, "=", 2);
		g_autofree char *name = NULL;

		if (!matches("[\\w-]+(=[\\w,.:+-]+)?", *word))
			return fail_input(
				error,
				MODPROBE_FLAG
				": '%.60s' is no PARAMETER=VALUE; no shell fills in a variable",
				*word);
		name = g_strjoin(".", module, g_strdelimit(sides[0], "-", '_'), NULL);
		set_parameter(keys, name, sides[1] ?: "1", notes);
	}
	return true;
}

Ini *modprobe_read(const Strings *lines, Strings *notes, GError **error)
{
	g_autoptr(Ini) keys = ini_new();

	FOR_EACH(char, line, lines)
		if (!read_line(keys, line, notes, error))
			return NULL;
	return g_steal_pointer(&keys);
}
