/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

/* A counted guest's CPUs all run on one thread of QEMU, so nothing here is locked. */
#include "runner/tally/protocol.h"
#include "runner/tally/qemu.h"

#include <glib.h>
#include <stdio.h>

#define LONGEST_INSN 15
/* Short turns are slow, and only a window needs them. */
#define UNWATCHED_TURN 20000

struct guest {
	int cpus, cpus_per_node;
	bool is_watched; /* otherwise the hooks do nothing */
};

extern struct guest guest;
extern int qemu_version;

/* decode.c */
enum insn_kind {
	INSN_OTHER,
	INSN_LOCKED,
	INSN_PAUSE,
	INSN_CALL,
	INSN_RETURN,
	INSN_ALLOWS_INTERRUPTS
};

enum insn_kind insn_kind(const uint8_t code[LONGEST_INSN]);
/* Its TALLY_ number, or 0 if it is no mark. */
int insn_mark(const uint8_t code[LONGEST_INSN]);

/* turns.c */
int running_cpu(void);
/* Ends the running CPU's turn once it has had about @usual_length instructions. */
void spend_turn(int insns, int usual_length);

/* memory.c */

void memory_describe(const char *description);
uint64_t place_of_address(uint64_t physical);

/* Of memory, from what QEMU gives as its physical address. */
uint64_t place_of_access(uint64_t told);
int node_of_place(uint64_t place);

/* caches.c */

/* All drives together hold lines as one more CPU would. */
#define THE_DRIVE TALLY_MOST_CPUS

struct access {
	int cpu;
	uint64_t place; /* or a device's address */
	int bytes;
	bool is_store;
};

struct move {
	bool happened; /* from another CPU */
	bool is_from_drive;
	bool is_far; /* from a CPU of another node */
	bool is_false; /* the CPUs use different bytes of the line */
};

struct move caches_access(const struct access *access);
void caches_empty(void);

/* counts.c */
struct block;
struct insn;

/* A run of instructions that QEMU has translated as one. */
struct block *block_new(uint64_t address, size_t length);
struct insn *block_add_insn(struct block *block, uint64_t address, size_t bytes,
			    enum insn_kind kind);
/* The first is given a block, and the second an instruction. */
qemu_run_hook count_run;
qemu_access_hook count_access;
void counts_zero(void);
void counts_note_lap(void);
void counts_write(FILE *file);

/* A drive's own access to a ring. */
void count_dma(int node, uint64_t physical, int bytes, bool is_store);

/* From the end of interrupt that a CPU signals, until it allows the next. */
bool runs_interrupt_handler(void);

enum {
	SUM_DOORBELLS,
	SUM_INTERRUPTS,
	SUM_POLLED,
	SUM_RING_LINES,
	SUM_FAR_RING_LINES,
	SUM_DRIVE_FAR_LINES,
	SUM_FAR_MEMORY_LINES,
	SUMS
};
extern int64_t sums[SUMS];

/* drive_device.c */

bool drive_add(const char *description);

/* As it would after a lap of each, so that the first lap counts as any other. */
void drives_hold_their_sqs(void);
