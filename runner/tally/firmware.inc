/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For the known programs: a firmware image that runs in 32 bits, with all memory at its address. */
#define ROM 0xf0000
#define AT(label) (ROM + (label) - start)
#define PART(address) .org (address) - ROM, 0x90
#define PATIENCE 100000

	.macro	begin_firmware
	.code16
start:	cli
	lgdtl	%cs:gdt_pointer - start
	mov	$1, %eax
	mov	%eax, %cr0
	ljmpl	$8, $AT(wide)

	.p2align 3
gdt:	.quad	0, 0x00cf9b000000ffff, 0x00cf93000000ffff
gdt_pointer:
	.word	23
	.long	AT(gdt)
no_gates:
	.word	0, 0, 0

	.code32
wide:	mov	$16, %eax
	mov	%eax, %ds
	.endm

	/* A fault with no handler resets the machine, which ends QEMU. */
	.macro	end_firmware
	lidt	AT(no_gates)
	ud2

	.code16
	.org	0xfff0
	ljmp	$ROM >> 4, $0
	.org	0x10000
	.endm
