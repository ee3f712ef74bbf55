/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * What the plugin, the guest and the controller have to agree on.
 *
 * The plugin takes these arguments, with times in nanoseconds:
 *
 *   output=PATH cpus=N nodes=N
 *   memory=BYTES:NODE:NODE...               the share of each node that has memory, and those nodes
 *   drive=ID:NODE:LATENCY:GAP:IRQ_GAP       for each nvme device; GAP is between completions
 *
 * The guest speaks through a mark: a NOP of seven bytes whose displacement is a TALLY_ number and
 * TALLY_SIGNATURE. At TALLY_CLOSE the plugin replaces its output file with these lines, in which
 * addresses are virtual and hexadecimal:
 *
 *   code ADDRESS INSNS WAITING LOCKED MOVES FAR IPIS MMIO LAST RUNS   for the block there
 *   move ADDRESS CALLER OUTER_CALLER DATA MOVES FALSE                 for one instruction
 *   sum NAME COUNT                                                    for what is no block's
 *   lap INSNS                                                         all, up to TALLY_LAP
 *   end
 *
 * LAST is the address of the block's last byte. FALSE counts those of the moves in which the
 * CPUs shared no byte.
 */

#define TALLY_WATCH 1 /* from here on the caches fill */
#define TALLY_OPEN 2
#define TALLY_CLOSE 3
#define TALLY_LAP 4

#define TALLY_NOP 0x0f, 0x1f, 0x80
#define TALLY_SIGNATURE 0x62, 0x70, 0x7e
#define TALLY_MARK(number) TALLY_NOP, number, TALLY_SIGNATURE

#define TALLY_MOST_CPUS 8

/* The plugin has to declare its API before it gets any argument, so the environment tells it this.
 */
#define QEMU_VERSION_VARIABLE "PATCHBENCH_QEMU_VERSION"
#define QEMU_VERSION(major, minor) ((major)*100 + (minor))

/* The names of the sums. The last two are for each CPU, and leave waiting out. */
#define SUM_OF_DOORBELLS "doorbells"
#define SUM_OF_INTERRUPTS "device_irqs"
#define SUM_OF_POLLED "polled_completions"
#define SUM_OF_RING_LINES "ring_lines"
#define SUM_OF_FAR_RING_LINES "far_ring_lines"
#define SUM_OF_DRIVE_FAR_LINES "drive_far_lines"
#define SUM_OF_FAR_MEMORY_LINES "far_memory_lines"
#define SUM_OF_KERNEL_INSNS "cpu%d_kernel_insns"
#define SUM_OF_OTHER_INSNS "cpu%d_other_insns"
/* The mean length of a CPU's turn while the plugin watches, in instructions. */
#define TALLY_TURN 500

/* What each of the rounds of known.S does, and how many there are. */
#define KNOWN_ROUNDS 1000
#define KNOWN_ALONE_AT 0xf1000
#define KNOWN_ALONE_INSNS 12
#define KNOWN_ALONE_LOCKED 2
#define KNOWN_ALONE_IPIS 1
#define KNOWN_ALONE_MMIO 3
/* Both CPUs take part in these. */
#define KNOWN_BALL_AT 0xf2000
#define KNOWN_BALL_MOVES 4
#define KNOWN_RACE_AT 0xf3000
#define KNOWN_RACE_INSNS 100
#define KNOWN_END_AT 0xf4000

/* The same for known_drive.S. Its CQ is on node 1, and all else on node 0. */
#define KNOWN_COMMANDS 200
#define KNOWN_DRIVE_SLOT 5
#define KNOWN_NODE_MIB 16
#define KNOWN_LATENCY 1000
#define KNOWN_IRQ_GAP 3000
#define KNOWN_COMPLETION_AT 0xf1000
#define KNOWN_INTERRUPT_AT 0xf2000
#define KNOWN_REAPING_AT 0xf3000

/* Each CPU of a counted guest gets one, after those for legacy devices. */
#define TALLY_HPET_TIMERS 16
