// SPDX-License-Identifier: GPL-2.0-or-later
/* The tally: a QEMU plugin that counts what the guest's code does between two marks. */
#include "runner/tally/tally.h"

#include <stdlib.h>
#include <string.h>

#define API_THAT_COPIES_CODE 3
#define API_WITH_DATA_FOR_ALL_HOOKS 7

EXPORTED int qemu_plugin_version = 1;
struct guest guest = { 1, 1 };
int qemu_version;

static uint64_t plugin_id;
static int api;
static char *output_path;
static bool is_hooked, is_open;

/* QEMU reads the version once it has loaded the plugin, so one build can serve them all. */
__attribute__((constructor)) static void choose_api(void)
{
	qemu_version = (int)strtol(getenv(QEMU_VERSION_VARIABLE) ?: "", NULL, 10);
	if (qemu_version >= QEMU_VERSION(11, 1))
		qemu_plugin_version = API_WITH_DATA_FOR_ALL_HOOKS;
	else if (qemu_version >= QEMU_VERSION(9, 0))
		qemu_plugin_version = 2;
}

static void translate(void *first, void *second);

/* QEMU 7.2 can leave a CPU pointing at the hooks of code that it has dropped, and then crashes. */
static void forget_dropped_hooks(void)
{
	for (int i = 0; qemu_plugin_disable_mem_helpers && qemu_get_cpu && qemu_get_cpu(i); i++)
		qemu_plugin_disable_mem_helpers(qemu_get_cpu(i));
}

static void begin_watching(void)
{
	guest.is_watched = true;
	if (guest.cpus == 1)
		return;
	caches_empty();
	drives_hold_their_sqs();
}

static void begin_hooking(void *unused)
{
	forget_dropped_hooks();
	is_hooked = true;
	begin_watching();
	qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, translate, NULL);
}

/*
 * Hooks are built into translated code, so QEMU has to drop that. It does so a moment later. They
 * then stay, since they cost less while they idle than translating everything again.
 */
static void watch(void)
{
	if (is_hooked)
		begin_watching();
	else
		qemu_plugin_reset(plugin_id, begin_hooking, NULL);
}

/* The controller reports a result that is absent or has no end. */
static void write_result(void)
{
	FILE *file = fopen(output_path, "we");

	if (!file)
		return;
	counts_write(file);
	fclose(file);
}

static void pass_mark(unsigned int told_cpu, void *data)
{
	switch (GPOINTER_TO_INT(data)) {
	case TALLY_WATCH:
		watch();
		break;
	case TALLY_OPEN:
		is_open = guest.is_watched;
		counts_zero();
		break;
	case TALLY_LAP:
		counts_note_lap();
		break;
	default:
		if (is_open)
			write_result();
		is_open = guest.is_watched = false;
	}
}

static void run_unwatched(unsigned int told_cpu, void *length)
{
	spend_turn(GPOINTER_TO_INT(length), UNWATCHED_TURN);
}

static void read_code(const struct qemu_insn *insn, uint8_t code[LONGEST_INSN])
{
	size_t size = MIN(qemu_plugin_insn_size(insn), LONGEST_INSN);
	const void *bytes = qemu_plugin_insn_data(insn, code, size);

	if (api < API_THAT_COPIES_CODE)
		memcpy(code, bytes, size);
}

/* With one CPU only devices matter. Those are reached at a block's end, and not through the stack.
 */
static bool may_reach_device(enum insn_kind kind)
{
	return kind != INSN_CALL && kind != INSN_RETURN;
}

static void translate(void *first, void *second)
{
	struct qemu_block *translated = api < API_WITH_DATA_FOR_ALL_HOOKS ? second : first;
	size_t length = qemu_plugin_tb_n_insns(translated);
	struct block *block = NULL;

	for (size_t i = 0; i < length; i++) {
		struct qemu_insn *insn = qemu_plugin_tb_get_insn(translated, i);
		uint8_t code[LONGEST_INSN] = { 0 };
		struct insn *counted;

		read_code(insn, code);
		if (insn_mark(code))
			qemu_plugin_register_vcpu_insn_exec_cb(insn, pass_mark, NO_REGISTERS,
							       GINT_TO_POINTER(insn_mark(code)));
		if (!is_hooked)
			continue;
		if (!block)
			block = block_new(qemu_plugin_insn_vaddr(insn), length);
		counted = block_add_insn(block, qemu_plugin_insn_vaddr(insn),
					 qemu_plugin_insn_size(insn), insn_kind(code));
		if (guest.cpus > 1 || (i == length - 1 && may_reach_device(insn_kind(code))))
			qemu_plugin_register_vcpu_mem_cb(insn, count_access, NO_REGISTERS,
							 LOADS_AND_STORES, counted);
	}
	if (block)
		qemu_plugin_register_vcpu_tb_exec_cb(translated, count_run, NO_REGISTERS, block);
	else if (guest.cpus > 1)
		qemu_plugin_register_vcpu_tb_exec_cb(translated, run_unwatched, NO_REGISTERS,
						     GINT_TO_POINTER(length));
}

static const char *argument(char **argv, int argc, const char *prefix)
{
	for (int i = 0; i < argc; i++)
		if (g_str_has_prefix(argv[i], prefix))
			return argv[i] + strlen(prefix);
	return "";
}

int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv)
{
	int nodes = (int)strtol(argument(argv, argc, "nodes="), NULL, 10);

	guest.cpus = (int)strtol(argument(argv, argc, "cpus="), NULL, 10);
	if (nodes < 1 || guest.cpus < nodes || guest.cpus > TALLY_MOST_CPUS)
		return 1;
	if (guest.cpus > 1 && (!qemu_get_cpu || !cpu_exit)) {
		fputs("this QEMU does not export cpu_exit; one that is built with modules does\n",
		      stderr);
		return 1;
	}
	guest.cpus_per_node = guest.cpus / nodes;
	for (int i = 0; i < argc; i++)
		if (g_str_has_prefix(argv[i], "drive=") && !drive_add(strchr(argv[i], '=') + 1))
			return 1;
	memory_describe(argument(argv, argc, "memory="));
	output_path = g_strdup(argument(argv, argc, "output="));
	plugin_id = id;
	api = info->api;
	qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, translate, NULL);
	return 0;
}
