// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/bench.h"

#include "collectors/collector.h"
#include "collectors/environment.h"
#include "runner/bench/context.h"
#include "runner/bench/measure.h"
#include "runner/plan/order.h"

/* The boots of some rounds, shared out among as many threads as guests may run at once. */
struct schedule {
	struct bench *bench;
	int first_round, last_round;
	gint64 start;

	GMutex lock; /* over all below, and over the bench */
	int next_boot, measured;
	GError *error;
};

/* One boot of one variant. */
struct turn {
	struct schedule *schedule;
	const struct variant *variant;
	const struct kernel *kernel;
	int round;
};

GPtrArray *bench_programs(const struct plan *plan)
{
	g_autoptr(json_t) chosen = plan_collectors(plan);
	g_autoptr(GPtrArray) wanted = collectors_programs(chosen);
	GPtrArray *programs = strings_new();

	/* The plan has shown that fio is there. Without any other, its counters are missing. */
	FOR_EACH(char, name, wanted) {
		g_autofree char *path = find_program(name);

		if (path)
			strings_add(programs, "%s", name);
	}
	return programs;
}

static int boot_count(const struct schedule *schedule)
{
	return (schedule->last_round - schedule->first_round + 1) *
	       (int)schedule->bench->plan->variants->len;
}

static void show(const struct turn *turn, const char *step)
{
	struct schedule *schedule = turn->schedule;
	const struct plan *plan = schedule->bench->plan;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&schedule->lock);
	int cells = (int)plan->cells->len, left = boot_count(schedule) * cells - schedule->measured;
	double each = plan_seconds_per_boot(plan) / cells /
		      MIN(plan->machine->parallel, boot_count(schedule));

	if (schedule->measured >= MIN(cells, 4))
		each = seconds_since(schedule->start) / schedule->measured;
	progress_status(schedule->bench->progress, left * each, "round %d/%d: %s: %s", turn->round,
			schedule->last_round, turn->variant->name, step);
}

static bool learn_environment(const struct turn *turn, const struct boot *boot,
			      struct measurement *measurement, GError **error)
{
	struct bench *bench = turn->schedule->bench;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&turn->schedule->lock);
	g_autofree char *version = first_match("\"fio version\" *: *\"([^\"]*)\"",
					       evidence_text(measurement, "fio", "json"));
	g_autofree char *files = NULL;
	json_t *facts;

	if (json_object_get(bench->environments, turn->variant->name))
		return true;
	if (!agent_read(boot->agent, ENVIRONMENT_FILES, &files, error))
		return false;
	facts = environment_parse(files);
	json_set_text(facts, "fio", version);
	json_object_set_new_nocheck(bench->environments, turn->variant->name, facts);
	return true;
}

/* False also when another thread has failed, so that this one stops. */
static bool hand_over(const struct turn *turn, struct measurement *measurement, GError **error)
{
	struct schedule *schedule = turn->schedule;
	struct bench *bench = schedule->bench;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&schedule->lock);

	schedule->measured++;
	bench->invalid_count += measurement->invalid != NULL;
	return bench->store(measurement, bench->data, error) &&
	       (!schedule->error || fail_broken(error, "stopped"));
}

static void keep_console(const struct boot *boot, struct measurement *measurement, const char *name)
{
	g_autofree char *console = boot_console(boot);

	json_set_text(measurement->evidence, name, console);
}

/* What broke the boot is kept as an invalid measurement, with the console as evidence. */
static bool keep_wreck(const struct turn *turn, const struct boot *boot,
		       struct measurement *measurement, GError **error)
{
	if (error_is(*error, PB_ERROR_INTERRUPTED)) {
		measurement_free(measurement);
		return false;
	}
	boot_explain(boot, *error);
	keep_console(boot, measurement, "console.log");
	measurement_invalidate(measurement, "%s", (*error)->message);
	hand_over(turn, measurement, NULL);
	return false;
}

static bool start(const struct turn *turn, struct boot **boot, GError **error)
{
	struct bench *bench = turn->schedule->bench;
	g_autoptr(GPtrArray) tuning = plan_tuning(bench->plan, turn->variant,
						  bench->plan->cells->pdata[0], NULL);
	g_autofree char *arguments = kernel_arguments(turn->kernel, turn->variant, tuning);

	show(turn, "booting");
	return machine_start(bench->machine, turn->kernel, arguments, boot, error) ||
	       fail_within(error, "booting: ");
}

static bool take_turn(const struct turn *turn, GError **error)
{
	const struct plan *plan = turn->schedule->bench->plan;
	g_autoptr(Boot) boot = NULL;
	g_auto(Rig) rig = { .plan = plan, .variant = turn->variant };
	g_autofree char *last_reason = NULL;
	bool started = start(turn, &boot, error), any_valid = false;

	rig.boot = boot;
	FOR_EACH(struct cell, cell, plan->cells) {
		struct measurement *measurement = measurement_new(
			plan->machine->name, turn->variant->name, cell->name, turn->round, true);

		if (!started)
			return keep_wreck(turn, boot, measurement, error);
		if (cell == plan->cells->pdata[0])
			keep_console(boot, measurement, "boot.log");
		show(turn, cell->name);
		if (!rig_prepare(&rig, cell, error) ||
		    !measure_cell(&rig, cell, measurement, error) ||
		    !learn_environment(turn, boot, measurement, error)) {
			keep_wreck(turn, boot, measurement, error);
			return fail_within(error, "%s: ", cell->name);
		}
		any_valid |= !measurement->invalid;
		g_free(last_reason);
		last_reason = g_strdup(measurement->invalid);
		if (!hand_over(turn, measurement, error))
			return false;
	}
	return any_valid || fail_broken(error, "no measurement is valid: %s", last_reason);
}

static bool next_turn(struct schedule *schedule, struct turn *turn)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&schedule->lock);
	const struct bench *bench = schedule->bench;
	int count = (int)bench->plan->variants->len, number = schedule->next_boot++;
	int round = schedule->first_round + number / count;
	int index = order_variant_at(count, round, number % count);

	if (schedule->error || round > schedule->last_round)
		return false;
	*turn = (struct turn){ schedule, bench->plan->variants->pdata[index],
			       bench->kernels->pdata[index], round };
	return true;
}

static void *work(void *data)
{
	struct schedule *schedule = data;
	g_autoptr(GError) error = NULL;
	struct turn turn = { 0 };

	while (next_turn(schedule, &turn)) {
		if (take_turn(&turn, &error))
			continue;
		g_prefix_error(&error, "%s, round %d: ", turn.variant->name, turn.round);
		g_mutex_lock(&schedule->lock);
		if (!schedule->error)
			schedule->error = g_steal_pointer(&error);
		g_mutex_unlock(&schedule->lock);
	}
	return NULL;
}

bool bench_rounds(struct bench *bench, int first, int last, GError **error)
{
	struct schedule schedule = { bench, first, last, g_get_monotonic_time() };
	g_autoptr(GPtrArray) threads = g_ptr_array_new();

	g_mutex_init(&schedule.lock);
	for (int i = 0; i < MIN(bench->plan->machine->parallel, boot_count(&schedule)); i++)
		g_ptr_array_add(threads, g_thread_new("guest", work, &schedule));
	FOR_EACH(GThread, thread, threads)
		g_thread_join(thread);
	g_mutex_clear(&schedule.lock);
	if (schedule.error)
		g_propagate_error(error, schedule.error);
	return !schedule.error;
}
