/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/text.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

/* Each target defines this. Parsers get text that has been through read_text_input(), or the agent.
 */
static void fuzz(const char *text);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	g_autofree char *text = g_utf8_make_valid((const char *)bytes, (gssize)length);

	fuzz(text);
	return 0;
}
