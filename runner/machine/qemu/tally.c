// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/qemu/tally.h"

#include "collectors/tally.h"
#include "lib/file.h"
#include "lib/process.h"
#include "model/paths.h"
#include "runner/machine/qemu/command.h"
#include "runner/tally/protocol.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#define PLUGIN "patchbench-tally.so"
#define KNOWN_PROGRAM "patchbench-known.bin"
#define KNOWN_TIMEOUT_S 120

int tally_file_new(GError **error)
{
	int file = memfd_create("tally", MFD_CLOEXEC);

	if (file < 0)
		fail_broken(error, "cannot make a file for the tally: %s", g_strerror(errno));
	return file;
}

static char *path_of_file(int file)
{
	return g_strdup_printf("/proc/%d/fd/%d", getpid(), file);
}

static char *own_file(const char *name)
{
	g_autofree char *agent = agent_path();
	g_autofree char *dir = g_path_get_dirname(agent);

	return path_join(dir, name);
}

char *tally_plugin_hash(void)
{
	g_autofree char *plugin = own_file(PLUGIN);

	return cached_file_hash(plugin, NULL);
}

char *tally_option(int file, int cpus, int nodes)
{
	g_autofree char *plugin = own_file(PLUGIN);
	g_autofree char *output = path_of_file(file);
	GString *option = g_string_new(plugin);

	g_string_replace(option, ",", ",,", 0);
	g_string_prepend(option, "file=");
	g_string_append_printf(option, ",output=%s,cpus=%d,nodes=%d", output, cpus, nodes);
	return g_string_free(option, FALSE);
}

char *tally_file_take(int file)
{
	g_autofree char *path = path_of_file(file);
	char *text = read_file_or_null(path);

	if (ftruncate(file, 0))
		g_clear_pointer(&text, g_free);
	return text;
}

/* What the part of the program that starts at @start did, for each of its rounds. */
static struct tally_counts per_round(const struct tally_output *output, guint64 start, guint64 end)
{
	struct tally_counts sum = { 0 };

	for (guint i = 0; i < output->code->len; i++) {
		const struct counted_code *code = &g_array_index(output->code, struct counted_code,
								 i);

		if (code->address >= start && code->address < end)
			tally_counts_add(&sum, &code->counts, 1.0 / KNOWN_ROUNDS);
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
	struct tally_counts alone = per_round(output, KNOWN_ALONE_AT, KNOWN_BALL_AT);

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
	struct tally_counts ball = per_round(output, KNOWN_BALL_AT, KNOWN_RACE_AT);
	struct tally_counts race = per_round(output, KNOWN_RACE_AT, KNOWN_END_AT);
	const double turns = 2.0 * KNOWN_RACE_INSNS / TALLY_TURN;

	return expect("line moves", ball.of[COUNT_MOVES], KNOWN_BALL_MOVES, KNOWN_BALL_MOVES,
		      error) &&
	       expect("moves between nodes", ball.of[COUNT_FAR_MOVES], KNOWN_BALL_MOVES,
		      KNOWN_BALL_MOVES, error) &&
	       expect("instructions", race.of[COUNT_INSNS], 2 * KNOWN_RACE_INSNS,
		      2 * KNOWN_RACE_INSNS + 0.01, error) &&
	       expect("turns", race.of[COUNT_MOVES], 0.75 * turns, 1.25 * turns, error);
}

static bool run_known_program(int file, int cpus, GError **error)
{
	g_autofree char *program = own_file(KNOWN_PROGRAM);
	g_autofree char *plugin = tally_option(file, cpus, cpus);
	g_autofree char *smp = g_strdup_printf("%d", cpus);
	g_auto(Process) qemu = { .argv = ARGV(QEMU_PROGRAM, QEMU_BARE_MACHINE, QEMU_COUNTED_CLOCK,
					      "-accel", "tcg", "-cpu", EMULATED_CPU, "-smp", smp,
					      "-bios", program, "-plugin", plugin),
				 .timeout_s = KNOWN_TIMEOUT_S };
	g_auto(TallyOutput) output = { 0 };
	g_autofree char *text = NULL;

	if (!process_check(&qemu, error))
		return false;
	text = tally_file_take(file);
	if (!tally_output_parse(&output, text))
		return fail_broken(error, "the plugin gave no counts");
	return check_one_cpu(&output, error) && (cpus == 1 || check_two_cpus(&output, error));
}

/* It takes a tenth of a second, so no result is kept that an upgrade of QEMU could outdate. */
bool tally_try(bool on_several_cpus, char **fault, GError **error)
{
	g_autoptr(GError) cause = NULL;
	int file = tally_file_new(error);

	if (file < 0)
		return false;
	run_known_program(file, on_several_cpus ? 2 : 1, &cause);
	close(file);
	if (error_is(cause, PB_ERROR_TIMEOUT) || error_is(cause, PB_ERROR_INTERRUPTED)) {
		g_propagate_error(error, g_steal_pointer(&cause));
		return fail_within(error, "trying the tally: ");
	}
	if (cause)
		*fault = g_strdup_printf("this QEMU failed the tally's test on a known program: %s",
					 g_strdelimit(cause->message, "\n", ' '));
	return true;
}
