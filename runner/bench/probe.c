// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/probe.h"

#include "lib/interrupt.h"
#include "runner/bench/measure.h"

/* Each share sets its stack up anew. */
#define LARGEST_SHARE 64
/* What it takes to set a stack up, in cells. */
#define COST_OF_DISK 2
#define COST_OF_FILESYSTEM 6

DEFINE_LIST(Threads, GThread)

struct queue {
	const struct probing *probing;
	guint largest_share;
	gint64 start;
	GMutex lock;
	guint shares, begun, ended;
	bool is_stopped;
};

/* One guest after another. */
struct prober {
	struct queue *queue;
	struct rig rig;
};

static bool shares_stack(const struct cell *a, const struct cell *b)
{
	return a->machine == b->machine &&
	       streq(cell_keys_value(a->keys, CASE_AXIS), cell_keys_value(b->keys, CASE_AXIS));
}

static bool next_share(struct queue *queue, guint *first, guint *end)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
	const Cells *cells = queue->probing->cells;
	const GArray *ends = queue->probing->ends;

	*first = queue->begun;
	if (ends && queue->shares < ends->len)
		queue->begun = g_array_index(ends, guint, queue->shares++);
	while (!ends && queue->begun < cells->len && queue->begun - *first < queue->largest_share &&
	       shares_stack(cells->pdata[*first], cells->pdata[queue->begun]))
		queue->begun++;
	*end = queue->begun;
	return !queue->is_stopped && *first < *end;
}

static bool hand_over(struct queue *queue, const struct cell *cell,
		      const struct measurement *measurement, bool may_be_chance)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);
	const struct probing *probing = queue->probing;
	double share = (double)++queue->ended / probing->cells->len;

	queue->is_stopped |= interrupt_signal() ||
			     !probing->take(cell, measurement, may_be_chance, probing->data);
	progress_status(probing->machine->progress,
			queue->ended > LARGEST_SHARE ? forecast_at_even_pace(queue->start, share) :
						       (struct forecast){ share, -1 },
			"%s: %u of %u workloads", probing->purpose, queue->ended,
			probing->cells->len);
	return !queue->is_stopped;
}

static void end_guest(struct prober *prober)
{
	rig_clear(&prober->rig);
	g_clear_pointer(&prober->rig.host.boot, boot_stop);
}

static bool have_guest_for(struct prober *prober, const struct cell *cell, GError **error)
{
	const struct probing *probing = prober->queue->probing;
	struct boot **boot = &prober->rig.host.boot;

	if (*boot && (*boot)->spec != cell->machine)
		end_guest(prober);
	return *boot || machine_start(probing->machine, cell, probing->variant, boot, error) ||
	       fail_within(error, "booting: ");
}

static void probe_share(struct prober *prober, guint first, guint end)
{
	const Cells *cells = prober->queue->probing->cells;
	g_autoptr(GError) no_stack = NULL;
	bool is_lost = false;

	for (guint i = first; i < end; i++) {
		const struct cell *cell = cells->pdata[i];
		g_autoptr(Measurement) measurement = measurement_new("", prober->rig.variant->name,
								     cell->name, 1, false);
		g_autoptr(GError) failure = NULL;
		struct boot *boot;

		if (no_stack && !shares_stack(cells->pdata[i - 1], cell))
			g_clear_error(&no_stack);
		if (!no_stack && have_guest_for(prober, cell, &no_stack) &&
		    rig_prepare(&prober->rig, cell, &no_stack))
			measure_cell(&prober->rig, cell, measurement, &failure);
		boot = prober->rig.host.boot;
		if (boot)
			is_lost = !boot->agent || boot->agent->lost;
		if (boot && is_lost)
			boot->machine->ops->explain(boot, failure ?: no_stack);
		if (failure || no_stack)
			measurement_invalidate(measurement, "%s", (failure ?: no_stack)->message);
		/* What a failed workload leaves behind could fail the next. */
		if (measurement->invalid)
			end_guest(prober);
		if (!hand_over(prober->queue, cell, measurement, is_lost || no_stack))
			return;
	}
}

static void *work(void *data)
{
	struct queue *queue = data;
	struct prober prober = { queue,
				 { queue->probing->machine->plan, queue->probing->variant } };
	guint first, end;

	while (next_share(queue, &first, &end)) {
		probe_share(&prober, first, end);
		if (queue->probing->ends)
			end_guest(&prober);
	}
	end_guest(&prober);
	return NULL;
}

bool probe_cells(const struct probing *probing, GError **error)
{
	guint guests = MIN((guint)probing->machine->spec->parallel, probing->cells->len);
	struct queue queue = { probing,
			       MIN(LARGEST_SHARE, probing->cells->len / MAX(guests, 1) + 1),
			       g_get_monotonic_time() };
	g_autoptr(Threads) threads = g_ptr_array_new();

	g_mutex_init(&queue.lock);
	for (guint i = 0; i < guests; i++)
		g_ptr_array_add(threads, g_thread_new("guest", work, &queue));
	FOR_EACH(GThread, thread, threads)
		g_thread_join(thread);
	g_mutex_clear(&queue.lock);
	return !interrupt_signal() || fail_with(error, PB_ERROR_INTERRUPTED, "interrupted");
}

static guint cost_of(const Cells *cells, guint index)
{
	const struct cell *cell = cells->pdata[index];

	if (index && shares_stack(cells->pdata[index - 1], cell))
		return 1;
	return 1 + (cell->device.top.offer == OFFER_FILE ? COST_OF_FILESYSTEM : COST_OF_DISK);
}

GArray *probe_cut_courses(const struct machine *machine, const Cells *cells)
{
	GArray *ends = g_array_new(FALSE, FALSE, sizeof(guint));
	guint total = 0, so_far = 0;

	for (guint i = 0; i < cells->len; i++)
		total += cost_of(cells, i);
	for (guint end = 1; end <= cells->len; end++) {
		so_far += cost_of(cells, end - 1);
		if (so_far * machine->spec->parallel >= total * (ends->len + 1) ||
		    end == cells->len)
			g_array_append_val(ends, end);
	}
	return ends;
}
