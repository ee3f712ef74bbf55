// SPDX-License-Identifier: GPL-2.0-or-later
/* What the agent tells QEMU's tally. On any other machine these do nothing. */
#include "runner/agent/agent.h"
#include "runner/tally/protocol.h"

#define AS_TEXT(...) #__VA_ARGS__
#define BYTES(...) ".byte " AS_TEXT(__VA_ARGS__)

void mark_tally(int number)
{
#ifdef __x86_64__
	if (number == TALLY_WATCH)
		asm volatile(BYTES(TALLY_MARK(TALLY_WATCH)));
	else if (number == TALLY_OPEN)
		asm volatile(BYTES(TALLY_MARK(TALLY_OPEN)));
	else
		asm volatile(BYTES(TALLY_MARK(TALLY_CLOSE)));
#endif
}
