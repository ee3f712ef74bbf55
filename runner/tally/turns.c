// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * On the counted clock QEMU runs one CPU until the next timer is due. A cache line would then move
 * once in milliseconds, and before 8.1 the second CPU would hardly run. So the plugin ends turns.
 */
#include "runner/tally/tally.h"
#include "runner/tally/drive.h"

#define HPET_COMPARATORS 0xfed00108
#define HPET_TIMER_BYTES 0x20
/* Only a kernel with a driver for the RTC keeps this one for that. */
#define FIRST_TIMER_OF_CPU 1

/* Ask QEMU itself: from 9.0 on, a hook is told the CPU that translated the code. */
int running_cpu(void)
{
	static struct qemu_cpu *known;
	static int index;

	if (guest.cpus == 1 || current_cpu == known)
		return index;
	known = current_cpu;
	index = 0;
	while (index < guest.cpus - 1 && qemu_get_cpu(index) != known)
		index++;
	return index;
}

/* Turns of one length could fall into step with the I/O. */
static int next_length(int usual_length)
{
	static GRand *lengths;

	if (!lengths)
		lengths = g_rand_new_with_seed(0);
	return g_rand_int_range(lengths, usual_length / 2, usual_length * 3 / 2);
}

/*
 * The HPET's comparators start at -1, which QEMU takes for the past. So a timer fires as soon as
 * Linux unmasks it, on another CPU, and if its own CPU's turn ends while that sets it up, the tick
 * handler loops for ever. This moves them a month ahead, before the guest has started the HPET.
 */
static void put_timers_off(void)
{
	uint32_t upper_half = 0x10000;

	for (uint64_t timer = FIRST_TIMER_OF_CPU; address_space_rw && timer < TALLY_HPET_TIMERS;
	     timer++)
		guest_write(HPET_COMPARATORS + timer * HPET_TIMER_BYTES + sizeof(uint32_t),
			    &upper_half, sizeof(upper_half));
}

void spend_turn(int insns, int usual_length)
{
	static int left, owner;

	if (guest.cpus == 1)
		return;
	/* Only at the first block is nothing left of a turn. */
	if (!left)
		put_timers_off();
	if (owner != running_cpu()) {
		owner = running_cpu();
		left = next_length(usual_length);
	}
	left -= insns;
	if (left > 0)
		return;
	left = next_length(usual_length);
	cpu_exit(current_cpu);
}
