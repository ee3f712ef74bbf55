/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* What a guest's programs tell QEMU's tally. On any other machine these do nothing. */

#include "runner/tally/protocol.h"

#define AS_TEXT(...) #__VA_ARGS__
#define MARK_BYTES(...) ".byte " AS_TEXT(__VA_ARGS__)

#ifdef __x86_64__
#define mark_tally(number) asm volatile(MARK_BYTES(TALLY_MARK(number)))
#else
#define mark_tally(number) (void)0
#endif
