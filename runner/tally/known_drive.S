/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A firmware image that drives an NVMe controller, on which each QEMU is tried before its drive is
 * believed. It reads a block at a time, and waits in one loop for the completion and in another for
 * the interrupt. The instructions of those loops are the times.
 */
#include "runner/tally/firmware.inc"
#include "runner/tally/protocol.h"

#define PCI_ADDRESS 0xcf8
#define PCI_DATA 0xcfc
#define PCI_COMMAND 0x04
#define MEMORY_AND_MASTER 6
#define PCI_BAR 0x10
#define PCI_CAPABILITIES 0x34
#define MSIX 0x11
#define MSIX_ON 0x80000000
#define APIC_END_OF_INTERRUPT 0xfee000b0

#define REGISTERS 0xfe000000
#define CC (REGISTERS + 0x14)
#define ON_WITH_USUAL_ENTRIES 0x460001
#define AQA (REGISTERS + 0x24)
#define ASQ (REGISTERS + 0x28)
#define ACQ (REGISTERS + 0x30)
#define DOORBELL(number) (REGISTERS + 0x1000 + 4 * (number))
#define CREATE_SQ 1
#define READ 2
#define CREATE_CQ 5
#define PHASE 0x10000
#define SLOTS 16

/* In RAM. An interrupt is a write, so it can go there too. */
#define ADMIN_SQ 0x10000
#define ADMIN_CQ 0x11000
#define SQ 0x12000
#define CQ (KNOWN_NODE_MIB << 20)
#define BLOCK 0x13000
#define HAS_INTERRUPTED 0x14000

	.macro	choose_register offset
	mov	\offset, %eax
	or	$0x80000000 | KNOWN_DRIVE_SLOT << 11, %eax
	mov	$PCI_ADDRESS, %dx
	out	%eax, %dx
	mov	$PCI_DATA, %dx
	.endm

	.macro	write_register offset, value
	choose_register \offset
	mov	\value, %eax
	out	%eax, %dx
	.endm

	/* Of queue 1. Its partner is vector 1 or CQ 1. */
	.macro	create slot, opcode, ring, flags
	movl	$\opcode, ADMIN_SQ + 64 * \slot
	movl	$\ring, ADMIN_SQ + 64 * \slot + 24
	movl	$(SLOTS - 1) << 16 | 1, ADMIN_SQ + 64 * \slot + 40
	movl	$1 << 16 | \flags, ADMIN_SQ + 64 * \slot + 44
	.endm

	begin_firmware
	write_register $PCI_BAR, $REGISTERS
	write_register $PCI_COMMAND, $MEMORY_AND_MASTER
	choose_register $PCI_CAPABILITIES
	in	%dx, %eax
	shl	$8, %eax
1:	movzbl	%ah, %ebx
	test	%ebx, %ebx
	jz	give_up
	choose_register %ebx
	in	%dx, %eax
	cmp	$MSIX, %al
	jne	1b
	write_register %ebx, $MSIX_ON
	add	$4, %ebx
	choose_register %ebx
	in	%dx, %eax
	movl	$HAS_INTERRUPTED, REGISTERS + 16(%eax)
	movl	$1, REGISTERS + 24(%eax)
	movl	$0, REGISTERS + 28(%eax)

	movl	$(SLOTS - 1) << 16 | (SLOTS - 1), AQA
	movl	$ADMIN_SQ, ASQ
	movl	$ADMIN_CQ, ACQ
	movl	$ON_WITH_USUAL_ENTRIES, CC
	create	0, CREATE_CQ, CQ, 3
	create	1, CREATE_SQ, SQ, 1
	movl	$2, DOORBELL(0)

	.byte	TALLY_MARK(TALLY_WATCH)
	mov	$PATIENCE, %ecx
1:	loop	1b
	/* The slot, and the phase that its completion will have. */
	mov	$0, %ebx
	mov	$PHASE, %edi
	mov	$KNOWN_COMMANDS + 1, %ebp

submit:	cmp	$KNOWN_COMMANDS, %ebp
	jne	1f
	.byte	TALLY_MARK(TALLY_OPEN)
1:	imul	$16, %ebx, %esi
	movl	$READ, SQ(, %esi, 4)
	movl	$1, SQ + 4(, %esi, 4)
	movl	$BLOCK, SQ + 24(, %esi, 4)
	movl	$1, BLOCK
	movl	$0, HAS_INTERRUPTED
	inc	%ebx
	and	$SLOTS - 1, %ebx
	mov	$PATIENCE, %ecx
	mov	%ebx, DOORBELL(2)
	jmp	completion

	PART(KNOWN_COMPLETION_AT)
completion:
	mov	CQ + 12(%esi), %eax
	xor	%edi, %eax
	test	$PHASE, %eax
	loopnz	completion
	jmp	interrupt

	PART(KNOWN_INTERRUPT_AT)
interrupt:
	jecxz	1f
	cmpl	$0, HAS_INTERRUPTED
	loopz	interrupt
1:	jmp	reap

	/* Every other command is reaped as a handler would. The disk holds zeros. */
	PART(KNOWN_REAPING_AT)
reap:	jecxz	give_up
	cmpl	$0, BLOCK
	jne	give_up
	test	$1, %ebx
	jz	1f
	movl	$0, APIC_END_OF_INTERRUPT
1:	mov	%ebx, DOORBELL(3)
	sti
	cli
	test	%ebx, %ebx
	jnz	1f
	xor	$PHASE, %edi
1:	dec	%ebp
	jnz	submit
	.byte	TALLY_MARK(TALLY_CLOSE)
	mov	$PATIENCE, %ecx
1:	loop	1b
give_up:
	end_firmware
