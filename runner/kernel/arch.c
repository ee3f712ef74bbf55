// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/arch.h"

#include "lib/text.h"

#include <sys/utsname.h>

static const struct arch arches[] = {
	{ "x86_64", "x86_64", "CONFIG_X86_64=y", "arch/x86/boot/bzImage", "x86_64-linux-gnu" },
	{ "arm64", "aarch64", "CONFIG_ARM64=y", "arch/arm64/boot/Image", "aarch64-linux-gnu" },
};

const struct arch *arch_find(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(arches); i++)
		if (streq(arches[i].name, name) || streq(arches[i].uname, name))
			return &arches[i];
	return NULL;
}

char *arch_tool_prefix(const struct arch *arch)
{
	struct utsname host;

	uname(&host);
	return streq(host.machine, arch->uname) ? g_strdup("") :
						  g_strconcat(arch->triplet, "-", NULL);
}
