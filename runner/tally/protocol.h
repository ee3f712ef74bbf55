/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/*
 * What the plugin, the guest and the controller have to agree on.
 *
 * The guest speaks through a mark: a NOP of seven bytes whose displacement is a TALLY_ number and
 * TALLY_SIGNATURE. At TALLY_CLOSE the plugin replaces its output file with these lines, in which
 * addresses are virtual and hexadecimal:
 *
 *   code ADDRESS INSNS WAITING LOCKED MOVES FAR IPIS MMIO LAST RUNS   for the block that starts
 * there move ADDRESS CALLER OUTER_CALLER DATA MOVES FALSE                 for one instruction lap
 * INSNS                                                         all of them, up to TALLY_LAP end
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
