// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Which CPUs hold each cache line. The rule is that of mtrace (Clements et al., SOSP 2013): caches
 * never fill up, and a line moves when a CPU reads one that another has written, or writes one that
 * another holds.
 */
#include "runner/tally/tally.h"

#define LINE_BYTES 64
#define REGION_LINES (1 << 15)
#define MOST_REGIONS (1 << 20)

/* The bytes that each CPU has used since the line first moved, one bit for each. */
struct usage {
	uint64_t touched[TALLY_MOST_CPUS], written[TALLY_MOST_CPUS];
};

struct line {
	uint16_t holders; /* a bit for each CPU, and one for the drive */
	bool is_dirty;
	uint32_t usage; /* its place in the array, from 1; 0 if it has never moved */
};

static struct line *regions[MOST_REGIONS];
static GArray *usages;

static struct line *line_at(uint64_t place)
{
	uint64_t number = place / LINE_BYTES;
	struct line **region = &regions[number / REGION_LINES % MOST_REGIONS];

	if (!*region)
		*region = g_new0(struct line, REGION_LINES);
	return &(*region)[number % REGION_LINES];
}

static struct usage *usage_of(struct line *line)
{
	if (!usages)
		usages = g_array_new(FALSE, TRUE, sizeof(struct usage));
	if (!line->usage) {
		g_array_set_size(usages, usages->len + 1);
		line->usage = usages->len;
	}
	return &g_array_index(usages, struct usage, line->usage - 1);
}

/* An access that goes on into the next line counts for its first. */
static uint64_t bytes_of(const struct access *access)
{
	return ((1ULL << access->bytes) - 1) << access->place % LINE_BYTES;
}

static bool shares_bytes(const struct usage *usage, const struct access *access)
{
	const uint64_t *theirs = access->is_store ? usage->touched : usage->written;

	for (int cpu = 0; cpu < guest.cpus; cpu++)
		if (cpu != access->cpu && theirs[cpu] & bytes_of(access))
			return true;
	return false;
}

static void note_usage(struct usage *usage, const struct access *access)
{
	usage->touched[access->cpu] |= bytes_of(access);
	if (access->is_store)
		usage->written[access->cpu] |= bytes_of(access);
}

static unsigned int cpus_of_node_with(int cpu)
{
	int first = cpu - cpu % guest.cpus_per_node;

	return ((1U << guest.cpus_per_node) - 1) << first;
}

struct move caches_access(const struct access *access)
{
	struct line *line = line_at(access->place);
	unsigned int own = 1U << access->cpu, others = line->holders & ~own;
	bool takes_line = others && (access->is_store || line->is_dirty);
	unsigned int other_cpus = access->cpu == THE_DRIVE ? 0 : others & ~(1U << THE_DRIVE);
	struct move move = { takes_line && other_cpus, takes_line && others >> THE_DRIVE };

	if (move.happened) {
		move.is_far = other_cpus & ~cpus_of_node_with(access->cpu);
		move.is_false = line->usage && !shares_bytes(usage_of(line), access);
	}
	if (takes_line)
		line->is_dirty = false;
	if (move.happened || (line->usage && access->cpu != THE_DRIVE))
		note_usage(usage_of(line), access);
	if (access->is_store) {
		line->holders = 0;
		line->is_dirty = true;
	}
	line->holders |= own;
	return move;
}

void caches_empty(void)
{
	for (size_t i = 0; i < MOST_REGIONS; i++)
		if (regions[i])
			g_clear_pointer(&regions[i], g_free);
	g_clear_pointer(&usages, g_array_unref);
}
