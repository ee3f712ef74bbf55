// SPDX-License-Identifier: GPL-2.0-or-later
/* What each block of the guest's code does. */
#include "runner/tally/tally.h"

#include <inttypes.h>

#define APIC_PAGE 0xfee00000
#define APIC_SEND 0xfee00300
#define APIC_END_OF_INTERRUPT 0xfee000b0
/* A loop that comes back to its PAUSE within so many blocks is a wait. */
#define LONGEST_WAIT_LOOP 32

struct counts {
	int64_t runs, waiting_runs;
	int64_t skipped_insns, skipped_locked; /* where a run was cut short */
	int64_t moves, far_moves, ipis, mmio;
};

struct insn {
	uint64_t address;
	enum insn_kind kind;
	struct block *block;
};

struct block {
	uint64_t address, last_address, end_address;
	int length, locked;
	enum insn_kind ending;
	struct insn *insns;
	struct counts counts;
	bool is_listed;
	struct block *next;
};

struct cpu {
	struct block *last;
	uint64_t last_pause;
	struct block *since_pause[LONGEST_WAIT_LOOP];
	int64_t insns[2]; /* of other code, and of the kernel */
	int blocks_since_pause;
	bool runs_handler;
	/* A ring. A switch of tasks makes the older ones wrong, and only the latest two are used.
	 */
	uint8_t depth;
	uint64_t callers[UINT8_MAX + 1];
};

/* The moves that one instruction causes at one address. */
struct mover {
	uint64_t code, caller, outer_caller, data;
	int64_t moves, false_moves;
};

static struct block *blocks; /* those that have a count; most of a boot's have none */
static struct cpu cpus[TALLY_MOST_CPUS];
static GHashTable *movers;
static int64_t insns_at_lap;
int64_t sums[SUMS];

struct block *block_new(uint64_t address, size_t length)
{
	struct block *block = g_new0(struct block, 1);

	block->address = address;
	block->insns = g_new(struct insn, length);
	return block;
}

static struct counts *counts_of(struct block *block)
{
	if (!block->is_listed) {
		block->is_listed = true;
		block->next = blocks;
		blocks = block;
	}
	return &block->counts;
}

struct insn *block_add_insn(struct block *block, uint64_t address, size_t bytes,
			    enum insn_kind kind)
{
	struct insn *insn = &block->insns[block->length++];

	*insn = (struct insn){ address, kind, block };
	block->locked += kind == INSN_LOCKED;
	block->ending = kind;
	block->last_address = address;
	block->end_address = address + bytes;
	return insn;
}

static void add_insns(struct cpu *cpu, const struct block *block, int insns)
{
	cpu->insns[block->address >> 63] += insns;
}

static void follow_waits(struct cpu *cpu, struct block *block)
{
	if (cpu->blocks_since_pause == LONGEST_WAIT_LOOP)
		cpu->last_pause = 0;
	else
		cpu->since_pause[cpu->blocks_since_pause++] = block;
	if (block->ending != INSN_PAUSE)
		return;
	for (int i = 0; cpu->last_pause == block->last_address && i < cpu->blocks_since_pause;
	     i++) {
		cpu->since_pause[i]->counts.waiting_runs++;
		add_insns(cpu, cpu->since_pause[i], -cpu->since_pause[i]->length);
	}
	cpu->last_pause = block->last_address;
	cpu->blocks_since_pause = 0;
}

void count_run(unsigned int told_cpu, void *data)
{
	struct block *block = data;
	struct cpu *cpu;

	if (!guest.is_watched) {
		spend_turn(block->length, UNWATCHED_TURN);
		return;
	}
	cpu = &cpus[running_cpu()];
	counts_of(block)->runs++;
	add_insns(cpu, block, block->length);
	if (cpu->last && cpu->last->ending == INSN_CALL)
		cpu->callers[++cpu->depth] = cpu->last->last_address;
	else if (cpu->last && cpu->last->ending == INSN_RETURN)
		cpu->callers[cpu->depth--] = 0;
	else if (cpu->last && cpu->last->ending == INSN_ALLOWS_INTERRUPTS)
		cpu->runs_handler = false;
	cpu->last = block;
	follow_waits(cpu, block);
	spend_turn(block->length, TALLY_TURN);
}

/*
 * QEMU leaves a block at an access to a device, and does that instruction in a block of its own,
 * of which it tells only the access. What followed it in @left runs as yet another block.
 */
static void take_back_rest(struct cpu *cpu, uint64_t access_at)
{
	struct block *left = cpu->last;

	for (int i = 0; i < left->length; i++) {
		const struct insn *insn = &left->insns[i];

		if (insn->address <= access_at)
			continue;
		left->counts.skipped_insns++;
		add_insns(cpu, left, -1);
		left->counts.skipped_locked += insn->kind == INSN_LOCKED;
	}
}

/* The local APIC is part of the CPU, and today's are not reached through memory. */
static void count_device_access(struct cpu *cpu, struct block *block, const struct access *access)
{
	if (cpu->last && cpu->last != block) {
		take_back_rest(cpu, block->address);
		cpu->last = NULL;
	}
	if (access->place >> 12 != APIC_PAGE >> 12)
		counts_of(block)->mmio++;
	else if (access->place == APIC_SEND && access->is_store)
		counts_of(block)->ipis++;
	else if (access->place == APIC_END_OF_INTERRUPT)
		cpu->runs_handler = true;
}

static guint hash_mover(const void *pointer)
{
	const struct mover *mover = pointer;

	return (guint)(mover->code * 31 + mover->caller * 17 + mover->data);
}

static gboolean same_mover(const void *first, const void *second)
{
	const struct mover *a = first, *b = second;

	return a->code == b->code && a->caller == b->caller && a->outer_caller == b->outer_caller &&
	       a->data == b->data;
}

static void count_move(const struct insn *insn, const struct cpu *cpu, uint64_t data,
		       struct move move)
{
	struct mover wanted = { insn->address, cpu->callers[cpu->depth],
				cpu->callers[(uint8_t)(cpu->depth - 1)], data };
	struct mover *mover;

	if (!movers)
		movers = g_hash_table_new_full(hash_mover, same_mover, g_free, NULL);
	mover = g_hash_table_lookup(movers, &wanted);
	if (!mover) {
		mover = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(movers, mover);
	}
	mover->moves++;
	mover->false_moves += move.is_false;
	counts_of(insn->block)->moves++;
	insn->block->counts.far_moves += move.is_far;
}

static void count_distance(const struct access *access, struct move move)
{
	bool is_far = node_of_place(access->place) != access->cpu / guest.cpus_per_node;

	sums[SUM_FAR_MEMORY_LINES] += is_far;
	sums[SUM_RING_LINES] += move.is_from_drive;
	sums[SUM_FAR_RING_LINES] += move.is_from_drive && is_far;
}

void count_access(unsigned int told_cpu, uint32_t how, uint64_t address, void *data)
{
	const struct insn *insn = data;
	const struct qemu_address *where;
	struct access access;
	struct move move;

	if (!guest.is_watched)
		return;
	where = qemu_plugin_get_hwaddr(how, address);
	if (!where || (guest.cpus == 1 && !qemu_plugin_hwaddr_is_io(where)))
		return;
	access.cpu = running_cpu();
	access.place = qemu_plugin_hwaddr_phys_addr(where);
	access.bytes = 1 << qemu_plugin_mem_size_shift(how);
	access.is_store = qemu_plugin_mem_is_store(how);
	if (qemu_plugin_hwaddr_is_io(where)) {
		count_device_access(&cpus[access.cpu], insn->block, &access);
		return;
	}
	access.place = place_of_access(access.place);
	move = caches_access(&access);
	if (move.happened)
		count_move(insn, &cpus[access.cpu], address, move);
	if (move.happened || move.is_from_drive)
		count_distance(&access, move);
}

void count_dma(int node, uint64_t physical, int bytes, bool is_store)
{
	struct access access = { THE_DRIVE, place_of_address(physical), bytes, is_store };

	if (!guest.is_watched || guest.cpus == 1)
		return;
	caches_access(&access);
	sums[SUM_DRIVE_FAR_LINES] += node_of_place(access.place) != node;
}

bool runs_interrupt_handler(void)
{
	return cpus[running_cpu()].runs_handler;
}

void counts_zero(void)
{
	for (; blocks; blocks = blocks->next) {
		blocks->counts = (struct counts){ 0 };
		blocks->is_listed = false;
	}
	memset(cpus, 0, sizeof(cpus));
	memset(sums, 0, sizeof(sums));
	insns_at_lap = 0;
	g_clear_pointer(&movers, g_hash_table_unref);
}

void counts_note_lap(void)
{
	for (const struct block *block = blocks; block; block = block->next)
		insns_at_lap += block->counts.runs * block->length - block->counts.skipped_insns;
}

static void write_block(FILE *file, const struct block *block)
{
	const struct counts *counts = &block->counts;
	int64_t working_runs = counts->runs - counts->waiting_runs;
	const int64_t figures[] = { working_runs * block->length - counts->skipped_insns,
				    counts->waiting_runs * block->length,
				    working_runs * block->locked - counts->skipped_locked,
				    counts->moves,
				    counts->far_moves,
				    counts->ipis,
				    counts->mmio };

	fprintf(file, "code %" PRIx64, block->address);
	for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
		fprintf(file, " %" PRId64, figures[i]);
	fprintf(file, " %" PRIx64 " %" PRId64 "\n", block->end_address - 1, counts->runs);
}

static void write_mover(void *key, void *value, void *file)
{
	const struct mover *mover = key;

	fprintf(file,
		"move %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRId64 " %" PRId64 "\n",
		mover->code, mover->caller, mover->outer_caller, mover->data, mover->moves,
		mover->false_moves);
}

static void write_sums(FILE *file)
{
	static const char *const names[SUMS] = { SUM_OF_DOORBELLS,	 SUM_OF_INTERRUPTS,
						 SUM_OF_POLLED,		 SUM_OF_RING_LINES,
						 SUM_OF_FAR_RING_LINES,	 SUM_OF_DRIVE_FAR_LINES,
						 SUM_OF_FAR_MEMORY_LINES };

	for (int sum = 0; sum < SUMS; sum++)
		fprintf(file, "sum %s %" PRId64 "\n", names[sum], sums[sum]);
	for (int cpu = 0; cpu < guest.cpus; cpu++)
		fprintf(file,
			"sum " SUM_OF_OTHER_INSNS " %" PRId64 "\nsum " SUM_OF_KERNEL_INSNS
			" %" PRId64 "\n",
			cpu, cpus[cpu].insns[0], cpu, cpus[cpu].insns[1]);
}

void counts_write(FILE *file)
{
	for (const struct block *block = blocks; block; block = block->next)
		write_block(file, block);
	if (movers)
		g_hash_table_foreach(movers, write_mover, file);
	write_sums(file);
	fprintf(file, "lap %" PRId64 "\nend\n", insns_at_lap);
}
