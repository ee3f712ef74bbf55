// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/qemu/version.h"

#include "lib/process.h"
#include "lib/text.h"
#include "runner/machine/qemu/command.h"

struct version {
	char *text;
	int number;
	const char *environment[2];
};

static void *ask_qemu(void *unused)
{
	static struct version version;
	g_autofree char *banner = process_output(ARGV(QEMU_PROGRAM, "--version"), NULL);

	version.text = first_match("version (\\d+\\.\\d\\S*)", banner);
	if (version.text)
		version.number =
			(int)QEMU_VERSION(g_ascii_strtoll(version.text, NULL, 10),
					  g_ascii_strtoll(strchr(version.text, '.') + 1, NULL, 10));
	version.environment[0] = g_strdup_printf(QEMU_VERSION_VARIABLE "=%d", version.number);
	return &version;
}

static const struct version *known_version(void)
{
	static GOnce once = G_ONCE_INIT;

	return g_once(&once, ask_qemu, NULL);
}

const char *qemu_version_text(void)
{
	return known_version()->text;
}

int qemu_version_number(void)
{
	return known_version()->number;
}

const char *const *qemu_environment(void)
{
	return known_version()->environment;
}
