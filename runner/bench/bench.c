// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/bench/bench.h"

#include "collectors/collector.h"
#include "collectors/environment.h"
#include "lib/interrupt.h"
#include "runner/bench/context.h"
#include "runner/bench/course.h"
#include "runner/bench/measure.h"
#include "runner/plan/order.h"
#include "runner/plan/needs.h"
#include "runner/bench/data_check.h"
#include "runner/bench/kernel_warnings.h"
#include "runner/bench/checks.h"

/* Where this many in a row stay disturbed, the host is busy for good, and is not waited for. */
#define MOST_ATTEMPTS 3
#define MOST_DISTURBED_IN_A_ROW 2

DEFINE_LIST(Threads, GThread)

/* The boots of some rounds, shared out among as many threads as guests may run at once. */
struct schedule {
	struct bench *bench;
	int first_round, last_round;
	GMutex lock; /* over all below, and over the bench */
	int boots_begun;
	GError *error;
};

/* One boot of one variant. */
struct scheduled_boot {
	struct schedule *schedule;
	const struct variant *variant;
	int round;
	const struct machine_spec *machine;
	struct boot *host, *target;
};

void bench_init(struct bench *bench)
{
	bench->environments = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, record_free);
	bench->crashed = strings_new();
	bench->pace = pace_new();
	bench->decided = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void bench_clear(struct bench *bench)
{
	g_clear_pointer(&bench->environments, g_hash_table_unref);
	g_clear_pointer(&bench->crashed, g_ptr_array_unref);
	g_clear_pointer(&bench->pace, g_hash_table_unref);
	g_clear_pointer(&bench->decided, g_hash_table_unref);
}

void bench_decide(struct bench *bench, const char *variant, const char *cell)
{
	g_hash_table_add(bench->decided, g_strjoin("\n", variant, cell, NULL));
}

bool bench_is_decided(const struct bench *bench, const char *variant, const char *cell)
{
	g_autofree char *key = g_strjoin("\n", variant, cell, NULL);

	return g_hash_table_contains(bench->decided, key);
}

Strings *bench_programs(const struct plan *plan)
{
	g_autoptr(json_t) chosen = plan_collectors(plan, plan->workload);
	g_autoptr(Strings) wanted = collectors_programs(chosen);
	Strings *programs = strings_new();

	FOR_EACH(struct cell, cell, plan->cells) {
		g_autoptr(Strings) own = cell_programs(plan, cell);

		FOR_EACH(char, name, own)
			strings_add_once(programs, name);
	}
	/* Without a collector's program, only its counters are missing. */
	FOR_EACH(char, name, wanted) {
		g_autofree char *path = find_program(name);

		if (path)
			strings_add_once(programs, name);
	}
	return programs;
}

static int boot_count(const struct schedule *schedule)
{
	const struct plan *plan = schedule->bench->plan;

	return (schedule->last_round - schedule->first_round + 1) *
	       (int)(plan->variants->len * plan->machines->len);
}

/* @work, which began at @start, is done; NULL where none is yet. */
static void show(struct schedule *schedule, const void *work, gint64 start)
{
	struct bench *bench = schedule->bench;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&schedule->lock);

	if (work)
		pace_note(bench->pace, work, start);
	progress_status(bench->progress,
			pace_forecast(bench->pace,
				      MIN(bench->plan->machine->parallel, boot_count(schedule))),
			"measuring up to round %d%s", schedule->last_round,
			bench->leaves_out_several_cpus ? " on one CPU" : "");
}

void bench_recall_environment(struct bench *bench, const struct variant *variant,
			      const struct measurement *measurement)
{
	const struct workload_kind *workload = bench->plan->workload;
	const char *files = evidence_text(measurement, "environment", "files");
	struct environment *seen;

	if (!files)
		return;
	seen = environment_parse(files);
	if (workload->version)
		seen->workload_version = workload->version(measurement);
	g_hash_table_insert(bench->environments, variant->name, seen);
}

static bool learn_environment(const struct scheduled_boot *scheduled, const struct boot *boot,
			      struct measurement *measurement, GError **error)
{
	struct bench *bench = scheduled->schedule->bench;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker =
		g_mutex_locker_new(&scheduled->schedule->lock);
	g_autofree char *files = NULL;

	if (g_hash_table_contains(bench->environments, scheduled->variant->name))
		return true;
	if (!agent_read(boot->agent, ENVIRONMENT_FILES, &files, error))
		return false;
	measurement_keep(measurement, "environment", "files", files ?: "");
	bench_recall_environment(bench, scheduled->variant, measurement);
	return true;
}

/* False also when another thread has failed, so that this one stops. */
static bool store_measurement(const struct scheduled_boot *scheduled,
			      struct measurement *measurement, GError **error)
{
	struct schedule *schedule = scheduled->schedule;
	struct bench *bench = schedule->bench;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&schedule->lock);

	/* A signal cuts the line to the agent wherever it falls, and that is no fault of the
	 * variant. */
	if (measurement->invalid && interrupt_signal()) {
		measurement_free(measurement);
		return fail_with(error, PB_ERROR_INTERRUPTED, "interrupted");
	}

	return bench->store(measurement, bench->data, error) &&
	       (!schedule->error || fail_broken(error, "stopped"));
}

static void keep_console(const struct boot *boot, struct measurement *measurement, const char *name)
{
	g_autofree char *console = boot->machine->ops->console(boot);

	json_set_text(measurement->evidence, name, console);
}

/*
 * What broke the boot is kept as an invalid measurement, with the console as evidence. True if the
 * run can go on without this variant.
 */
static bool record_failure(const struct scheduled_boot *scheduled, struct measurement *measurement,
			   GError **error)
{
	struct bench *bench = scheduled->schedule->bench;
	bool is_on_target = scheduled->target &&
			    (!scheduled->host || boot_is_lost(scheduled->target));
	struct boot *boot = is_on_target ? scheduled->target : scheduled->host;
	bool is_interrupted = error_is(*error, PB_ERROR_INTERRUPTED) || interrupt_signal();
	enum boot_failure failure = FAILURE_ENDS_RUN;

	if (!is_interrupted)
		failure = boot->machine->ops->explain(boot, *error);
	if (is_on_target)
		g_prefix_error(error, "on the target: ");
	if (failure == FAILURE_OF_LINE)
		g_atomic_int_set(&bench->was_cut, true);
	if (is_interrupted || failure == FAILURE_OF_LINE) {
		measurement_free(measurement);
		return false;
	}
	keep_console(boot, measurement, "console.log");
	measurement_invalidate(measurement, "%s", (*error)->message);
	if (!store_measurement(scheduled, measurement, NULL) || failure != FAILURE_OF_VARIANT)
		return false;
	progress_note(bench->progress, "going on without %s", scheduled->variant->name);
	strings_add(bench->crashed, "%s", scheduled->variant->name);
	g_clear_error(error);
	return true;
}

static bool start(struct scheduled_boot *scheduled, const struct cell *first, GError **error)
{
	struct machine *machine = scheduled->schedule->bench->machine;
	gint64 began = g_get_monotonic_time();

	if (machine->target &&
	    !machine_start(machine->target, first, scheduled->variant, &scheduled->target, error))
		return fail_within(error, "booting: ");
	if (!machine_start(machine, first, scheduled->variant, &scheduled->host, error))
		return fail_within(error, "booting: ");
	show(scheduled->schedule, first->machine, began);
	return true;
}

static struct course course_of(const struct scheduled_boot *scheduled)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker =
		g_mutex_locker_new(&scheduled->schedule->lock);

	return course_of_boot(scheduled->schedule->bench, scheduled->variant, scheduled->round,
			      scheduled->machine);
}

/* Leaves what was found before the cell was measured. */
static void start_again(struct measurement *measurement, guint observations, json_t *evidence)
{
	g_clear_pointer(&measurement->invalid, g_free);
	g_ptr_array_set_size(measurement->samples, 0);
	g_ptr_array_set_size(measurement->observations, (int)observations);
	json_object_clear(measurement->evidence);
	json_object_update(measurement->evidence, evidence);
}

/* Guests that feel the host's load run one at a time. A kernel may not warn a second time. */
static bool measure_undisturbed(struct bench *bench, struct rig *rig, const struct cell *cell,
				struct measurement *measurement, GError **error)
{
	g_autoptr(json_t) evidence = json_copy(measurement->evidence);
	guint observations = measurement->observations->len;
	int attempts = bench->disturbed_in_a_row < MOST_DISTURBED_IN_A_ROW ? MOST_ATTEMPTS : 1;

	while (measure_cell(rig, cell, measurement, error)) {
		if (!rig->host.boot->spec->feels_host_load)
			return true;
		if (!evidence_is_disturbed(measurement)) {
			bench->disturbed_in_a_row = 0;
			return true;
		}
		if (!--attempts || measurement->invalid || has_kernel_warning(measurement)) {
			bench->disturbed++;
			bench->disturbed_in_a_row++;
			return true;
		}
		progress_note(bench->progress,
			      "other programs took the guest's cores, so %s is measured again",
			      cell->name);
		start_again(measurement, observations, evidence);
	}
	return false;
}

static bool measure_in_turn(const struct scheduled_boot *scheduled, struct rig *rig,
			    const struct cell *cell, struct measurement *measurement,
			    GError **error)
{
	struct bench *bench = scheduled->schedule->bench;
	bool is_first_round = scheduled->round == bench->first_round;

	if (is_first_round && !data_check(rig, cell, measurement, error))
		return false;
	if (!rig_prepare(rig, cell, error) ||
	    !measure_undisturbed(bench, rig, cell, measurement, error))
		return false;
	if (cell->job.writes)
		rig_note_writes(rig, cell);
	return !is_first_round || observe_changed_modules(measurement, rig, error);
}

/* Its figures are not wanted, but a fault or a warning in it counts against the @next cell. */
static bool pass_through(const struct scheduled_boot *scheduled, struct rig *rig,
			 const struct cell *cell, struct measurement *next, GError **error)
{
	g_autoptr(Measurement) passing = measurement_new(next->machine, next->variant, cell->name,
							 next->round, false);
	gint64 began = g_get_monotonic_time();

	if (!measure_in_turn(scheduled, rig, cell, passing, error) ||
	    (passing->invalid && !fail_broken(error, "%s", passing->invalid))) {
		json_object_update(next->evidence, passing->evidence);
		return fail_within(error, "in %s, on the way to it: ", cell->name);
	}
	show(scheduled->schedule, cell, began);
	FOR_EACH(struct observation, seen, passing->observations)
		if (streq(seen->subject, SUBJECT_KERNEL_WARNING))
			measurement_observe(next, seen->subject, seen->asked, seen->observed);
	return true;
}

/* A guest could simply be ended, but then a fault in the way out would go unseen. */
static bool clean_up(struct rig *rig, struct measurement *last, GError **error)
{
	return (rig_take_down(rig, error) && kernel_warnings_after_clean_up(last, rig, error)) ||
	       fail_within(error, "cleaning up: ");
}

static const struct watch *watch_of(const struct bench *bench, const struct variant *variant)
{
	guint index = 0;

	g_ptr_array_find(bench->plan->variants, variant, &index);
	return bench->watches->pdata[index];
}

static bool measure_boot(struct scheduled_boot *scheduled, const struct course *course,
			 GError **error)
{
	struct bench *bench = scheduled->schedule->bench;
	const struct plan *plan = bench->plan;
	const Cells *cells = course->cells;
	bool started = start(scheduled, cells->pdata[0], error);
	bool any_valid = false;
	g_auto(Rig) rig = { plan,
			    scheduled->variant,
			    { scheduled->host },
			    { scheduled->target },
			    .facts = setup_find_variant(bench->setup, scheduled->variant->name),
			    .watch = watch_of(bench, scheduled->variant),
			    .is_preconditioned = streq(plan->hooks.precondition_each, "run") &&
						 bench->drive_is_preconditioned };
	g_autofree char *last_reason = NULL;
	guint next = 0;

	FOR_EACH(struct cell, cell, course->wanted) {
		struct measurement *measurement =
			measurement_new(plan->machine_label, scheduled->variant->name, cell->name,
					scheduled->round, !scheduled->variant->is_running);
		gint64 began;

		if (!started)
			return record_failure(scheduled, measurement, error);
		if (!next)
			keep_console(scheduled->host, measurement, "boot.log");
		for (const struct cell *before; (before = cells->pdata[next++]) != cell;)
			if (!pass_through(scheduled, &rig, before, measurement, error))
				return record_failure(scheduled, measurement, error) ||
				       fail_within(error, "%s: ", cell->name);
		began = g_get_monotonic_time();
		if (!measure_in_turn(scheduled, &rig, cell, measurement, error) ||
		    !learn_environment(scheduled, scheduled->host, measurement, error) ||
		    (next == cells->len && !clean_up(&rig, measurement, error)))
			return record_failure(scheduled, measurement, error) ||
			       fail_within(error, "%s: ", cell->name);
		show(scheduled->schedule, cell, began);
		if (cell->device.is_given)
			bench->drive_is_preconditioned = rig.is_preconditioned;
		any_valid |= !measurement->invalid;
		g_free(last_reason);
		last_reason = g_strdup(measurement->invalid);
		if (!store_measurement(scheduled, measurement, error))
			return false;
	}
	return any_valid || fail_broken(error, "no measurement is valid: %s", last_reason);
}

static bool next_boot(struct schedule *schedule, struct scheduled_boot *scheduled)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&schedule->lock);
	const struct plan *plan = schedule->bench->plan;
	int variants = (int)plan->variants->len, number = schedule->boots_begun++;
	int machine = number / variants % (int)plan->machines->len;
	int round = schedule->first_round + number / variants / (int)plan->machines->len;

	if (schedule->error || round > schedule->last_round)
		return false;
	*scheduled = (struct scheduled_boot){
		.schedule = schedule,
		.variant =
			plan->variants->pdata[order_variant_at(variants, round, number % variants)],
		.round = round,
		.machine = plan->machines->pdata[machine],
	};
	return true;
}

static void *work(void *data)
{
	struct schedule *schedule = data;
	g_autoptr(GError) error = NULL;
	struct scheduled_boot scheduled = { 0 };

	while (next_boot(schedule, &scheduled)) {
		g_auto(Course) course = course_of(&scheduled);
		bool ok = !course.cells->len || measure_boot(&scheduled, &course, &error);

		g_clear_pointer(&scheduled.host, boot_stop);
		g_clear_pointer(&scheduled.target, boot_stop);

		if (ok)
			continue;
		g_prefix_error(&error, "%s, round %d: ", scheduled.variant->name, scheduled.round);
		g_mutex_lock(&schedule->lock);
		if (!schedule->error)
			schedule->error = g_steal_pointer(&error);
		g_mutex_unlock(&schedule->lock);
	}
	return NULL;
}

static void foresee_boots(struct schedule *schedule)
{
	struct scheduled_boot scheduled;

	pace_begin_step(schedule->bench->pace);
	while (next_boot(schedule, &scheduled)) {
		g_auto(Course) course = course_of(&scheduled);

		pace_expect_boot(schedule->bench->pace, course.cells);
	}
	schedule->boots_begun = 0;
	show(schedule, NULL, 0);
}

bool bench_rounds(struct bench *bench, int first, int last, GError **error)
{
	struct schedule schedule = { bench, first, last };
	g_autoptr(Threads) threads = g_ptr_array_new();

	g_mutex_init(&schedule.lock);
	bench->has_begun = true;
	foresee_boots(&schedule);
	/* This thread works too: a box's ssh would end with the thread that started it. */
	for (int i = 1; i < MIN(bench->plan->machine->parallel, boot_count(&schedule)); i++)
		g_ptr_array_add(threads, g_thread_new("guest", work, &schedule));
	work(&schedule);
	FOR_EACH(GThread, thread, threads)
		g_thread_join(thread);
	g_mutex_clear(&schedule.lock);
	if (schedule.error)
		g_propagate_error(error, schedule.error);
	return !schedule.error;
}
