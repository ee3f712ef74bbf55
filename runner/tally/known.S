/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A firmware image whose counts are known, on which each QEMU is tried before it is believed. Each
 * part starts at the address that protocol.h gives it. With one CPU, only the first part runs.
 */
#include "runner/tally/firmware.inc"
#include "runner/tally/protocol.h"

#define APIC_SEND 0xfee00300
#define TO_OTHERS 0xc0000
#define INIT 0x4500
#define STARTUP 0x4600
#define SOME_VECTOR 0x40
#define IOAPIC 0xfec00000
#define APIC_BASE_MSR 0x1b
#define IS_FIRST_CPU 0x100

/* In RAM, a line each. */
#define HAS_COME 0x1000
#define OWN 0x1040
#define BALL 0x1080
#define COUNTERS 0x10c0
#define HAS_ENDED 0x1100

	begin_firmware
	mov	$APIC_BASE_MSR, %ecx
	rdmsr
	test	$IS_FIRST_CPU, %eax
	jz	second_cpu
	.byte	TALLY_MARK(TALLY_WATCH)
	movl	$TO_OTHERS | INIT, APIC_SEND
	movl	$TO_OTHERS | STARTUP | ROM >> 12, APIC_SEND
	mov	$PATIENCE, %ecx
1:	loop	1b
	/* So that the first round finds the ball as all others do. */
	movl	$0, BALL
	mov	$PATIENCE, %ecx
1:	loop	1b
	.byte	TALLY_MARK(TALLY_OPEN)
	mov	$KNOWN_ROUNDS, %ecx
	jmp	alone

second_cpu:
	movl	$1, HAS_COME
	mov	$1, %ebx
	mov	$COUNTERS + 8, %esi
	jmp	ball

alone_done:
	cmpl	$0, HAS_COME
	je	end
	mov	$0, %ebx
	mov	$COUNTERS, %esi
	jmp	ball

	/* Devices are reached in the middle of a block, with more behind them. */
	PART(KNOWN_ALONE_AT - 8)
alone_exit:
	jmp	alone_done
	PART(KNOWN_ALONE_AT)
alone:	movl	$0, IOAPIC
	mov	IOAPIC + 0x10, %eax
	lock addl $1, OWN
	movl	$TO_OTHERS | SOME_VECTOR, APIC_SEND
	xchg	%eax, OWN
	xchg	%eax, %edx
	mov	APIC_SEND, %eax
	mov	IOAPIC, %eax
	nop
	sub	$1, %ecx
	jz	alone_exit
	jmp	alone

	/* The CPUs count in turns. Each step is a write and the other's read: two moves. */
	PART(KNOWN_BALL_AT)
1:	pause
ball:	cmp	%ebx, BALL
	jne	1b
	lea	1(%ebx), %eax
	mov	%eax, BALL
	add	$2, %ebx
	cmp	$2 * KNOWN_ROUNDS, %ebx
	jb	ball
	mov	$KNOWN_ROUNDS, %ecx
	jmp	race

	/* Each has a counter of its own in one line, and never waits. Only turns move the line. */
	PART(KNOWN_RACE_AT)
race:	mov	%ecx, (%esi)
	.rept	KNOWN_RACE_INSNS - 3
	nop
	.endr
	sub	$1, %ecx
	jnz	race
	jmp	race_done

	PART(KNOWN_END_AT)
race_done:
	lock addl $1, HAS_ENDED
	cmp	$COUNTERS, %esi
	je	2f
1:	hlt
	jmp	1b
2:	pause
	cmpl	$2, HAS_ENDED
	jne	2b
	/* QEMU does a far jump in a helper, whose hooks can outlive the code that had them. */
end:	ljmp	$8, $AT(1f)
1:	.byte	TALLY_MARK(TALLY_CLOSE)
	mov	$PATIENCE, %ecx
1:	loop	1b
	ljmp	$8, $AT(1f)
1:	end_firmware
