// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/qemu/known.h"

#include <unistd.h>

#include "collectors/tally.h"
#include "lib/file.h"
#include "lib/process.h"
#include "runner/machine/qemu/command.h"
#include "runner/machine/qemu/tally.h"
#include "runner/machine/qemu/version.h"

#define KNOWN_TIMEOUT_S 120
/* The instructions of known_drive.S's round that are in neither of its loops. */
#define KNOWN_SLACK 40

struct known_program {
	const char *file;
	int cpus;
	const char *plugin_arguments;
	const char *const *options;
	bool (*check)(const struct tally_output *output, int cpus, GError **error);
};

/* What the part of the program that starts at @start did, for each of its rounds. */
static struct tally_counts per_round(const struct tally_output *output, int rounds, guint64 start,
				     guint64 end)
{
	struct tally_counts sum = { 0 };

	for (guint i = 0; i < output->code->len; i++) {
		const struct counted_code *code = &g_array_index(output->code, struct counted_code,
								 i);

		if (code->address >= start && code->address < end)
			tally_counts_add(&sum, &code->counts, 1.0 / rounds);
	}
	return sum;
}

/* A loop's first or last round may lack a step. */
static bool expect(const char *what, double counted, double least, double most, GError **error)
{
	const double slack = 2.0 / KNOWN_ROUNDS;

	if (counted > least - slack && counted < most + slack)
		return true;
	return fail_broken(error, "it counted %g %s where there are %g", counted, what,
			   CLAMP(counted, least, most));
}

static bool check_one_cpu(const struct tally_output *output, GError **error)
{
	struct tally_counts alone = per_round(output, KNOWN_ROUNDS, KNOWN_ALONE_AT, KNOWN_BALL_AT);

	return expect("instructions", alone.of[COUNT_INSNS], KNOWN_ALONE_INSNS, KNOWN_ALONE_INSNS,
		      error) &&
	       expect("locked operations", alone.of[COUNT_LOCKED], KNOWN_ALONE_LOCKED,
		      KNOWN_ALONE_LOCKED, error) &&
	       expect("IPIs", alone.of[COUNT_IPIS], KNOWN_ALONE_IPIS, KNOWN_ALONE_IPIS, error) &&
	       expect("MMIO accesses", alone.of[COUNT_MMIO], KNOWN_ALONE_MMIO, KNOWN_ALONE_MMIO,
		      error) &&
	       expect("line moves", alone.of[COUNT_MOVES], 0, 0, error);
}

/* The two CPUs are on a node each. */
static bool check_two_cpus(const struct tally_output *output, GError **error)
{
	struct tally_counts ball = per_round(output, KNOWN_ROUNDS, KNOWN_BALL_AT, KNOWN_RACE_AT);
	struct tally_counts race = per_round(output, KNOWN_ROUNDS, KNOWN_RACE_AT, KNOWN_END_AT);
	const double turns = 2.0 * KNOWN_RACE_INSNS / TALLY_TURN;

	return expect("line moves", ball.of[COUNT_MOVES], KNOWN_BALL_MOVES, KNOWN_BALL_MOVES,
		      error) &&
	       expect("moves between nodes", ball.of[COUNT_FAR_MOVES], KNOWN_BALL_MOVES,
		      KNOWN_BALL_MOVES, error) &&
	       expect("instructions", race.of[COUNT_INSNS], 2 * KNOWN_RACE_INSNS,
		      2 * KNOWN_RACE_INSNS + 0.01, error) &&
	       expect("turns", race.of[COUNT_MOVES], 0.75 * turns, 1.25 * turns, error);
}

static bool check_each_cpu(const struct tally_output *output, int cpus, GError **error)
{
	double all = per_round(output, KNOWN_ROUNDS, 0, G_MAXUINT64).of[COUNT_INSNS], sum = 0;

	for (int cpu = 0; cpu < cpus; cpu++) {
		g_autofree char *name = g_strdup_printf(SUM_OF_OTHER_INSNS, cpu);

		sum += json_get_figure(output->sums, name) / KNOWN_ROUNDS;
	}
	return expect("instructions by CPU", sum, all, all, error);
}

static bool check_counts(const struct tally_output *output, int cpus, GError **error)
{
	return check_one_cpu(output, error) && (cpus == 1 || check_two_cpus(output, error)) &&
	       check_each_cpu(output, cpus, error);
}

static bool expect_sum(const struct tally_output *output, const char *name, double each,
		       GError **error)
{
	return expect(name, json_get_figure(output->sums, name) / KNOWN_COMMANDS, each, each,
		      error);
}

static bool check_drive(const struct tally_output *output, int cpus, GError **error)
{
	double to_completion = per_round(output, KNOWN_COMMANDS, KNOWN_COMPLETION_AT,
					 KNOWN_INTERRUPT_AT)
				       .of[COUNT_INSNS];
	double to_interrupt = per_round(output, KNOWN_COMMANDS, KNOWN_COMPLETION_AT,
					KNOWN_REAPING_AT)
				      .of[COUNT_INSNS];

	if (!expect("ns of latency", to_completion, KNOWN_LATENCY - KNOWN_SLACK,
		    KNOWN_LATENCY + KNOWN_SLACK, error) ||
	    !expect("ns between interrupts", to_interrupt, KNOWN_IRQ_GAP - KNOWN_SLACK,
		    KNOWN_IRQ_GAP, error) ||
	    !expect_sum(output, SUM_OF_DOORBELLS, 2, error) ||
	    !expect_sum(output, SUM_OF_INTERRUPTS, 1, error) ||
	    !expect_sum(output, SUM_OF_POLLED, 0.5, error))
		return false;
	return cpus == 1 || (expect_sum(output, SUM_OF_RING_LINES, 2, error) &&
			     expect_sum(output, SUM_OF_FAR_RING_LINES, 1, error) &&
			     expect_sum(output, SUM_OF_DRIVE_FAR_LINES, 1, error));
}

static bool run_known_program(const struct known_program *known, int file, GError **error)
{
	g_autofree char *program = tally_own_file(known->file);
	g_autoptr(GString) plugin = g_string_append(tally_option(file, known->cpus, known->cpus),
						    known->plugin_arguments);
	g_autofree char *smp = g_strdup_printf("%d", known->cpus);
	g_autoptr(Strings) argv = strings_of(
		ARGV(QEMU_PROGRAM, QEMU_BARE_MACHINE, QEMU_COUNTED_CLOCK, "-accel", "tcg", "-cpu",
		     EMULATED_CPU, "-smp", smp, "-bios", program, "-plugin", plugin->str));
	g_auto(Process) qemu = { .env = qemu_environment(), .timeout_s = KNOWN_TIMEOUT_S };
	g_auto(TallyOutput) output = { 0 };
	g_autofree char *text = NULL;

	strings_add_all(argv, known->options);
	qemu.argv = strings_vector(argv);
	if (!process_check(&qemu, error))
		return false;
	text = tally_file_take(file);
	if (!tally_output_parse(&output, text))
		return fail_broken(error, "the plugin gave no counts");
	return known->check(&output, known->cpus, error);
}

/* It takes a tenth of a second, so no result is kept that an upgrade of QEMU could outdate. */
static bool try_program(const struct known_program *known, const char *subject, char **fault,
			GError **error)
{
	g_autoptr(GError) cause = NULL;
	int file = tally_file_new(error);

	if (file < 0)
		return false;
	run_known_program(known, file, &cause);
	close(file);
	if (error_is(cause, PB_ERROR_TIMEOUT) || error_is(cause, PB_ERROR_INTERRUPTED)) {
		g_propagate_error(error, g_steal_pointer(&cause));
		return fail_within(error, "trying the %s: ", subject);
	}
	if (cause)
		*fault = g_strdup_printf("this QEMU failed the %s's test on a known program: %s",
					 subject, g_strdelimit(cause->message, "\n", ' '));
	return true;
}

static bool try_counts(int cpus, char **fault, GError **error)
{
	return try_program(&(struct known_program){ "patchbench-known.bin", cpus, "", NULL,
						    check_counts },
			   "tally", fault, error);
}

static bool try_drive(int cpus, char **fault, GError **error)
{
	g_autofree char *arguments = g_strdup_printf(",memory=%lld:0:1,drive=known:0:%d:0:%d",
						     KNOWN_NODE_MIB * MIB, KNOWN_LATENCY,
						     KNOWN_IRQ_GAP);
	g_autoptr(Strings) options =
		strings_of(ARGV("-blockdev", "null-co,node-name=disk,read-zeroes=on", "-m"));

	strings_add(options, "%dM", 2 * KNOWN_NODE_MIB);
	strings_add(options, "-device");
	strings_add(options,
		    "nvme,id=known,addr=%d,drive=disk,serial=known,max_ioqpairs=1,msix_qsize=2",
		    KNOWN_DRIVE_SLOT);
	for (int node = 0; node < 2; node++) {
		strings_add(options, "-object");
		strings_add(options, "memory-backend-ram,id=memory%d,size=%dM", node,
			    KNOWN_NODE_MIB);
		strings_add(options, "-numa");
		strings_add(options, "node,memdev=memory%d", node);
	}
	return try_program(&(struct known_program){ "patchbench-known_drive.bin", cpus, arguments,
						    strings_vector(options), check_drive },
			   "drive", fault, error);
}

bool try_known_programs(struct survey *survey, GError **error)
{
	if (!try_counts(1, &survey->no_tally, error))
		return false;
	survey->no_turns = g_strdup(survey->no_tally);
	survey->no_drive = g_strdup(survey->no_tally);
	return survey->no_tally || (try_counts(2, &survey->no_turns, error) &&
				    try_drive(survey->no_turns ? 1 : 2, &survey->no_drive, error));
}
