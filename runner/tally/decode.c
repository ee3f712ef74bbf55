// SPDX-License-Identifier: GPL-2.0-or-later
/* The few things that the tally has to know of an x86 instruction. */
#include "runner/tally/tally.h"

#include <string.h>

enum {
	PREFIX_LOCK = 0xf0,
	PREFIX_REP = 0xf3,
	PREFIX_DS = 0x3e,
	OP_TWO_BYTES = 0x0f,
	OP_XCHG_BYTE = 0x86,
	OP_XCHG = 0x87,
	OP_NOP = 0x90,
	OP_RETURN = 0xc3,
	OP_IRET = 0xcf,
	OP_CALL = 0xe8,
	OP_STI = 0xfb,
	OP_GROUP_5 = 0xff, /* inc, dec, and the indirect calls and jumps */
	OP2_FLUSHES = 0xae,
	GROUP_5_CALL = 2,
};

static bool is_prefix(uint8_t byte)
{
	static const uint8_t legacy[] = { 0xf0, 0xf2, 0xf3, 0x2e, 0x36, 0x3e,
					  0x26, 0x64, 0x65, 0x66, 0x67 };
	bool is_rex = (byte & 0xf0) == 0x40;

	return is_rex || memchr(legacy, byte, sizeof(legacy));
}

static int operation_in_group(const uint8_t *opcode)
{
	return opcode[1] >> 3 & 7;
}

/* On one CPU, Linux rewrites each lock prefix as DS, which it otherwise gives only to these. */
static bool takes_ds_prefix(const uint8_t *opcode)
{
	if (*opcode == OP_GROUP_5)
		return operation_in_group(opcode) >= GROUP_5_CALL;
	return opcode[0] == OP_TWO_BYTES && opcode[1] == OP2_FLUSHES;
}

enum insn_kind insn_kind(const uint8_t code[LONGEST_INSN])
{
	const uint8_t *opcode = code;
	size_t prefixes;

	while (opcode < code + LONGEST_INSN - 2 && is_prefix(*opcode))
		opcode++;
	prefixes = opcode - code;
	if (memchr(code, PREFIX_LOCK, prefixes))
		return INSN_LOCKED;
	if (memchr(code, PREFIX_DS, prefixes) && !takes_ds_prefix(opcode))
		return INSN_LOCKED;
	/* An exchange with memory locks by itself. */
	if ((*opcode == OP_XCHG || *opcode == OP_XCHG_BYTE) && opcode[1] < 0xc0)
		return INSN_LOCKED;
	if (*opcode == OP_NOP && memchr(code, PREFIX_REP, prefixes))
		return INSN_PAUSE;
	if (*opcode == OP_CALL ||
	    (*opcode == OP_GROUP_5 && operation_in_group(opcode) == GROUP_5_CALL))
		return INSN_CALL;
	if (*opcode == OP_STI || *opcode == OP_IRET)
		return INSN_ALLOWS_INTERRUPTS;
	return *opcode == OP_RETURN ? INSN_RETURN : INSN_OTHER;
}

int insn_mark(const uint8_t code[LONGEST_INSN])
{
	for (uint8_t number = TALLY_WATCH; number <= TALLY_LAP; number++) {
		const uint8_t mark[] = { TALLY_MARK(number) };

		if (!memcmp(code, mark, sizeof(mark)))
			return number;
	}
	return 0;
}
