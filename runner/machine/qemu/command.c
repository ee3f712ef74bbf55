// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/qemu/command.h"

#include "lib/file.h"
#include "lib/process.h"
#include "runner/plan/needs.h"
#include "runner/machine/qemu/drives.h"
#include "runner/machine/qemu/version.h"
#include "runner/machine/qemu/tally.h"
#include "runner/tally/protocol.h"

#include <unistd.h>

/* An oops or a lockup ends QEMU at once, with the reason on the console. A warning does not. */
#define KERNEL_ARGUMENTS \
	"console=ttyS0 earlycon=uart8250,io,0x3f8 loglevel=7 panic=-1 oops=panic " \
	"softlockup_panic=1 no_timer_check"
/* For an agent that is not static; the guest has no ld.so.cache. */
#define INIT_ENVIRONMENT "LD_LIBRARY_PATH=/lib"
/*
 * An emulated TSC is sound, but the watchdog doubts it whenever the host is slow. With programs at
 * fixed addresses, QEMU translates fio once a boot instead of once a measurement.
 */
#define EMULATED_ARGUMENTS "tsc=reliable norandmaps"
/*
 * One cycle is one instruction; saying so spares the calibration, and its error. Timing interrupts
 * would only add instructions.
 */
#define COUNTED_ARGUMENTS "noapictimer tsc_early_khz=1000000 tsc=noirqtime"
/* These take a tenth of an emulated boot, and nothing that is measured uses them. */
#define UNUSED_DEVICES "pty.legacy_count=0 initcall_blacklist=init_acpi_pm_clocksource"
/* Setting tracefs up takes as long again, and then a second for a module such as XFS. */
#define NO_TRACEFS "initcall_blacklist=tracer_init_tracefs,trace_eval_init"
/* Without the APIC's timer, which takes long to calibrate, each CPU needs one of the HPET's. */
#define TIMER_FOR_EACH_CPU \
	"-global", "hpet.msi=on", "-global", ("hpet.timers=" G_STRINGIFY(TALLY_HPET_TIMERS))
/* The tally names addresses by the kernel's System.map. */
#define TALLY_ARGUMENTS "nokaslr"
/* Linux has no parameter for this, but takes physical destinations on a board with these names. */
#define PHYSICAL_DESTINATIONS "x-oem-id=IBM,x-oem-table-id=EXA"

const char *qemu_kvm_obstacle(void)
{
	g_autofree char *cpuinfo = read_file_or_null("/proc/cpuinfo");
	g_autofree char *flag = first_match("^flags.*\\b(vmx|svm)\\b", cpuinfo);

	/* /dev/kvm can open on such a CPU, and a stock kernel then hangs under it. */
	if (!flag)
		return "the CPU shows neither vmx nor svm";
	if (access("/dev/kvm", R_OK | W_OK))
		return "/dev/kvm is missing or closed to this user; join the group kvm";
	return NULL;
}

static void add_option(Strings *argv, const char *option, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
static void add_option(Strings *argv, const char *option, const char *format, ...)
{
	g_autofree char *value = NULL;
	va_list arguments;

	va_start(arguments, format);
	value = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	strings_add_all(argv, ARGV(option, value));
}

static bool is_power_of_two(int number)
{
	return !(number & (number - 1));
}

static int count_nodes_with_memory(const struct machine_spec *machine)
{
	int count = 0;

	FOR_EACH(struct node, node, machine->topology->nodes)
		count += node->has_memory;
	return MAX(count, 1);
}

static int mib_of_each_node(const struct machine_spec *machine)
{
	return (int)(machine->memory / MIB / count_nodes_with_memory(machine));
}

/*
 * APIC IDs have gaps where a socket's or a core's count is no power of two. QEMU's own APIC ends
 * the search for a logical destination at the first gap, so the CPUs behind it get no interrupt.
 */
static bool has_gaps_in_apic_ids(const struct machine_spec *machine)
{
	return (machine->nodes > 1 && !is_power_of_two(machine->cpus / machine->nodes)) ||
	       !is_power_of_two(guest_keys_of(machine)->threads_per_core);
}

static void add_topology(Strings *argv, const struct machine_spec *machine)
{
	const Nodes *nodes = machine->topology->nodes;
	int node_mib = mib_of_each_node(machine);

	add_option(argv, "-m", "%dM", node_mib * count_nodes_with_memory(machine));
	add_option(argv, "-smp", "%d,sockets=%d,threads=%d", machine->cpus, machine->nodes,
		   guest_keys_of(machine)->threads_per_core);
	if (has_gaps_in_apic_ids(machine))
		add_option(argv, "-machine", PHYSICAL_DESTINATIONS);
	if (machine->nodes == 1)
		return;
	FOR_EACH(struct node, node, nodes) {
		g_autofree char *cpus = cpuset_to_list(node->cpus);
		g_autofree char *memory = g_strdup_printf(",memdev=memory%d", node->id);

		if (node->has_memory)
			add_option(argv, "-object", "memory-backend-ram,id=memory%d,size=%dM",
				   node->id, node_mib);
		add_option(argv, "-numa", "node,nodeid=%d,cpus=%s%s", node->id, cpus,
			   node->has_memory ? memory : "");
	}

	FOR_EACH(struct node, from, nodes)
		FOR_EACH(struct node, to, nodes)
			if (from != to)
				add_option(argv, "-numa", "dist,src=%d,dst=%d,val=%d", from->id,
					   to->id, node_distance(from, to));
	/* A host bridge on each node, for devices to hang from. */
	FOR_EACH(struct node, node, nodes)
		add_option(argv, "-device", "pxb-pcie,id=node%d,bus=pcie.0,bus_nr=%d,numa_node=%d",
			   node->id, (node->id + 1) * (255 / (machine->nodes + 1)), node->id);
}

/* Adds the root port "port<number>" on a node. */
static void add_port(Strings *argv, const struct machine_spec *machine, guint number, int node)
{
	g_autofree char *bus = machine->nodes > 1 ? g_strdup_printf("node%d", node) :
						    g_strdup("pcie.0");

	add_option(argv, "-device", "pcie-root-port,id=port%u,bus=%s,chassis=%u,io-reserve=0",
		   number, bus, number + 1);
}

static void add_devices(Strings *argv, const struct plan *plan, const struct machine_spec *machine)
{
	g_autoptr(GuestDrives) drives = guest_drives(plan, machine);
	bool wants_nic = false;
	guint ports = 0;

	FOR_EACH(struct guest_drive, drive, drives) {
		g_autofree char *port = g_strdup_printf("port%u", ++ports);

		add_port(argv, machine, ports, drive->cell->device.node);
		drive_add_options(argv, drive, port);
	}
	if (guest_has_passed_drive(plan, machine)) {
		add_port(argv, machine, ++ports, machine->device_node);
		add_option(argv, "-device", "vfio-pci,host=%s,bus=port%u,rombar=0", machine->pci,
			   ports);
	}
	FOR_EACH(struct cell, cell, plan->cells)
		wants_nic |= cell->machine == machine && cell_has_nic(cell, machine);
	if (!wants_nic)
		return;
	add_port(argv, machine, 0, machine->device_node);
	strings_add_all(argv, ARGV("-netdev", "user,id=net,restrict=on", "-device",
				   "virtio-net-pci,bus=port0,netdev=net,romfile="));
}

static char *plugin_option(const struct plan *plan, const struct qemu_boot *boot)
{
	const struct machine_spec *machine = boot->machine;
	g_autoptr(GuestDrives) drives = guest_drives(plan, machine);
	GString *option = tally_option(boot->tally, machine->cpus, machine->nodes);

	g_string_append_printf(option, ",memory=%lld", mib_of_each_node(machine) * MIB);
	FOR_EACH(struct node, node, machine->topology->nodes)
		if (node->has_memory)
			g_string_append_printf(option, ":%d", node->id);
	FOR_EACH(struct guest_drive, drive, drives) {
		g_autofree char *timing = drive_timing(drive);

		g_string_append_printf(option, ",drive=%s", timing);
	}
	return g_string_free(option, FALSE);
}

static char *kernel_command_line(const struct plan *plan, const struct qemu_boot *boot)
{
	g_autoptr(Strings) parts = strings_of(ARGV(KERNEL_ARGUMENTS, INIT_ENVIRONMENT));

	if (!boot->kvm)
		strings_add(parts, EMULATED_ARGUMENTS);
	if (boot->machine->counts_instructions)
		strings_add_all(parts, ARGV(COUNTED_ARGUMENTS, UNUSED_DEVICES));
	if (boot->machine->counts_instructions && !plan_may_trace(plan))
		strings_add(parts, NO_TRACEFS);
	if (boot->tally >= 0)
		strings_add(parts, TALLY_ARGUMENTS);

	strings_add(parts, "%s", boot->arguments);
	return strings_join(parts, " ");
}

/* On AMD, a guest sees the threads of a core only with topoext, which QEMU never turns on by
 * itself. */
static const char *model_of_host(void)
{
	g_autofree char *cpuinfo = read_file_or_null("/proc/cpuinfo");
	g_autofree char *flag = first_match("^flags.*\\b(topoext)\\b", cpuinfo);

	return flag ? "host,topoext=on" : "host";
}

Strings *qemu_command(const struct plan *plan, const struct qemu_boot *boot)
{
	const struct machine_spec *machine = boot->machine;
	const char *usual_model = boot->kvm ? model_of_host() : EMULATED_CPU;
	const char *cpu_model = guest_keys_of(machine)->cpu_model ?: usual_model;
	g_autofree char *arguments = kernel_command_line(plan, boot);
	Strings *argv = strings_new();

	strings_add_all(argv,
			ARGV(QEMU_PROGRAM, QEMU_BARE_MACHINE, "-accel", boot->kvm ? "kvm" : "tcg",
			     "-cpu", cpu_model, "-serial", "stdio", "-kernel", boot->image,
			     "-initrd", boot->initramfs, "-append", arguments));
	/* So that the thread of each CPU can be found by its name, as it later always can. */
	if (qemu_version_number() < QEMU_VERSION(11, 0))
		strings_add_all(argv, ARGV("-name", "patchbench,debug-threads=on"));
	if (machine->counts_instructions)
		strings_add_all(argv, ARGV(QEMU_COUNTED_CLOCK));
	if (machine->shares_clock)
		strings_add_all(argv, ARGV(TIMER_FOR_EACH_CPU));
	if (boot->tally >= 0) {
		strings_add(argv, "-plugin");
		strings_take(argv, plugin_option(plan, boot));
	}
	add_option(argv, "-chardev", "socket,id=agent,fd=%d", PROCESS_PASSED_FD);
	strings_add_all(argv, ARGV("-device", "virtio-serial-pci,max_ports=2", "-device",
				   "virtserialport,chardev=agent"));
	add_topology(argv, machine);
	add_devices(argv, plan, machine);
	return argv;
}
