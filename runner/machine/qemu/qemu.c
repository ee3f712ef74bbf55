// SPDX-License-Identifier: GPL-2.0-or-later
/* A QEMU guest, which is started for each boot and then simply ended. */
#include "model/identity.h"
#include "runner/machine/modules.h"
#include "runner/machine/qemu/host_checks.h"
#include "runner/machine/qemu/initramfs.h"
#include "runner/machine/qemu/command.h"
#include "runner/machine/qemu/passthrough.h"
#include "runner/machine/qemu/pinning.h"
#include "runner/machine/qemu/tally.h"

#include "lib/file.h"
#include "model/cache.h"
#include "model/paths.h"
#include "runner/plan/needs.h"
#include "runner/machine/qemu/version.h"
#include "runner/machine/qemu/known.h"
#include "runner/machine/qemu/drives.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* Under KVM a guest should answer in this part of its boot_timeout. */
#define KVM_TRIAL_DIVISOR 6
#define SCHEDULER_FEATURES "/sys/kernel/debug/sched/features"
#define CONSOLE_BYTES_KEPT (256L * 1024)

#define INT3_ADVICE \
	" (an emulating QEMU before 8.1 does this to a kernel that rewrites its code; add --set " \
	"kconfig.JUMP_LABEL=n)"

/* What all boots share. */
struct guests {
	char *initramfs;
	bool kvm;
	bool kvm_on_trial; /* no guest has answered under it yet */
	bool stays_unpinned;
	struct passthrough *passthrough; /* or NULL */
};

struct guest {
	struct process qemu;
	int console, tally;
};

/* Its file says all that there is to know, but for this host's drive and what its QEMU can count.
 */
static bool survey(struct machine *machine, GError **error)
{
	struct guests *guests = g_new0(struct guests, 1);

	machine->state = guests;
	if (!check_host_runs_guests(error))
		return false;
	if (machine->spec->pci) {
		guests->passthrough = passthrough_open(machine, error);
		return guests->passthrough;
	}
	return !machine->spec->counts_instructions || machine->only_looks ||
	       try_known_programs(&machine->survey, error);
}

static void free_state(void *state)
{
	struct guests *guests = state;

	g_clear_pointer(&guests->passthrough, passthrough_free);
	g_free(guests->initramfs);

	g_free(guests);
}

static bool has_program(const char *name, void *machine)
{
	g_autofree char *path = initramfs_find_program(name);

	return path;
}

static bool check_plan(struct machine *machine, bool builds, GError **error)
{
	g_autoptr(NeedsList) all = plan_needs(machine->plan);
	g_autofree char *lacking = needs_lacking(all, has_program, machine);
	g_autoptr(Strings) named = plan_own_programs(machine->plan);
	g_autoptr(GString) missing = g_string_new(NULL);

	FOR_EACH(struct cell, cell, machine->plan->cells)
		if (cell->device.is_counted_drive && machine->survey.no_drive)
			return fail_broken(error,
					   "%s cannot be counted, since %s; Debian's QEMU 7.2, "
					   "10.0 and 11.1 pass it",
					   device_spec_name(&cell->device),
					   machine->survey.no_drive);
	if (!check_drives_fit(machine->plan, error))
		return false;
	FOR_EACH(char, name, named)
		if (!has_program(name, machine))
			list_append(missing, ", ", name);
	if (lacking)
		list_append(missing, ", ", lacking);
	return !missing->len ||
	       fail_broken(error, "a guest runs this host's programs, and there is no %s%s",
			   missing->str, lacking ? "" : "; install that here");
}

static bool choose_config(struct machine *machine, struct kconfig_choice *choice, GError **error)
{
	choice->arch = arch_find("x86_64");
	choice->use = KERNEL_FOR_GUEST;
	return true;
}

static void identify(const struct machine *machine, Strings *conditions)
{
	g_autofree char *qemu = find_program(QEMU_PROGRAM);
	g_autofree char *emulator = qemu ? cached_file_hash(qemu, NULL) : NULL;
	g_autofree char *plugin = tally_plugin_hash();
	g_autofree char *path = agent_path();
	g_autofree char *agent = cached_file_hash(path, NULL);

	conditions_add(conditions, "machine.kvm", machine->spec->is_emulated ? "no" : "yes");

	conditions_add(conditions, "tool.qemu", emulator);
	conditions_add(conditions, "tool.tally", plugin);
	conditions_add(conditions, "tool.agent", agent);
}

static bool prepare(struct machine *machine, const char *const *programs, GError **error)
{
	struct guests *guests = machine->state;
	g_autofree char *qemu = find_program(QEMU_PROGRAM);
	const char *accel = guest_keys_of(machine->spec)->accel;
	const char *obstacle = qemu_kvm_obstacle();

	if (!qemu)
		return fail_broken(
			error, "%s is not installed; \"patchbench doctor\" says what to install",
			QEMU_PROGRAM);
	if (obstacle && streq(accel, "kvm"))
		return fail_input(
			error,
			"machine '%s' asks for KVM, but %s; accel = auto falls back on emulation",
			machine->spec->name, obstacle);
	guests->kvm = !machine->spec->is_emulated;
	guests->kvm_on_trial = guests->kvm && streq(accel, "auto");
	guests->initramfs = initramfs_get(programs, error);
	return guests->initramfs;
}

static bool launch(struct boot *boot, const char *arguments, GError **error)
{
	const struct machine *machine = boot->machine;
	const struct guests *guests = machine->state;
	struct guest *guest = boot->state;
	struct qemu_boot choices = { boot->spec, boot->kernel->image, guests->initramfs,
				     arguments,	 guests->kvm,	      guest->tally };
	g_autoptr(Strings) argv = qemu_command(machine->plan, &choices);
	gint64 timeout_us = guest_keys_of(machine->spec)->boot_timeout;
	int ends[2];
	bool ok;

	guest->console = memfd_create("console", MFD_CLOEXEC);
	if (guest->console < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_broken(error, "cannot make the guest's channels: %s",
				   g_strerror(errno));
	boot->agent = agent_new(ends[0]);
	guest->qemu = (struct process){ .argv = strings_vector(argv),
					.env = qemu_environment(),
					.pass_fd = ends[1] };
	ok = process_start(&guest->qemu, guest->console, error);
	guest->qemu.argv = NULL;
	close(ends[1]);
	if (guests->kvm_on_trial)
		timeout_us /= KVM_TRIAL_DIVISOR;
	return ok && agent_greet(boot->agent, NULL, NULL, timeout_us, error);
}

static bool prove_siblings(const struct boot *boot, const struct topology *topology, GError **error)
{
	g_autofree char *planned = cpuset_to_list(topology->cores->pdata[0]);
	g_autofree char *siblings = NULL;

	if (hwloc_bitmap_weight(topology->cores->pdata[0]) == 1)
		return true;
	siblings = agent_read_value(boot->agent, "/sys/devices/system/cpu/cpu0/topology",
				    "thread_siblings_list", error);
	return siblings &&
	       (streq(siblings, planned) || fail_broken(error,
							"the kernel's first core has CPUs %s, not "
							"%s; look at cpu_model and its SMT options",
							siblings, planned));
}

/* Placements were resolved against the machine file, so the guest has to be just that. */
static bool prove_topology(const struct boot *boot, const struct topology *topology, GError **error)
{
	g_autofree char *online = agent_read_value(boot->agent, "/sys/devices/system/cpu", "online",
						   error);
	g_autofree char *planned = cpuset_to_list(topology->cpus);

	if (!online)
		return false;
	if (!streq(online, planned))
		return fail_broken(
			error,
			"the kernel has CPUs %s, not %s; look at its SMP options and command line",
			online, planned);
	if (topology->nodes->len == 1)
		return true;
	FOR_EACH(struct node, node, topology->nodes) {
		g_autofree char *dir = g_strdup_printf("/sys/devices/system/node/node%d", node->id);
		g_autofree char *expected = cpuset_to_list(node->cpus);
		g_autofree char *cpus = agent_read_value(boot->agent, dir, "cpulist", error);

		if (!cpus)
			return false;
		if (!streq(cpus, expected))
			return fail_broken(error,
					   "the kernel has CPUs %s on node %d, not %s; look at its "
					   "NUMA options and command line",
					   cpus, node->id, expected);
	}
	return true;
}

/* Under KVM, a CPU that the host moves or stacks on another shows in the figures. */
static bool pin_cpus(struct boot *boot, GError **error)
{
	struct machine *machine = boot->machine;
	struct guests *guests = machine->state;
	const struct guest *guest = boot->state;
	g_autoptr(GError) cause = NULL;

	if (streq(guest_keys_of(machine->spec)->pin, "yes"))
		return qemu_pin_cpus(guest->qemu.pid, boot->spec, error) ||
		       fail_within(error, "pin = yes: ");
	if (!guests->kvm || guests->stays_unpinned ||
	    streq(guest_keys_of(machine->spec)->pin, "no") ||
	    qemu_pin_cpus(guest->qemu.pid, boot->spec, &cause))
		return true;
	progress_note(machine->progress, "warning: the guest's CPUs are not pinned: %s",
		      cause->message);
	guests->stays_unpinned = true;
	return true;
}

/*
 * With DELAY_ZERO, which came with Linux 6.12, a polling fio now and then keeps the only CPU from
 * the worker that it waits for. It then spins for a whole time slice, and counts stray by 2%.
 */
static bool steady_scheduler(struct boot *boot, GError **error)
{
	g_autofree char *features = NULL;

	if (!boot->machine->spec->counts_instructions)
		return true;
	if (!agent_read(boot->agent, SCHEDULER_FEATURES, &features, error))
		return false;
	if (!features || !g_regex_match_simple("\\bDELAY_ZERO\\b", features, 0, 0))
		return true;
	boot->scheduler_feature = "NO_DELAY_ZERO";
	return agent_change(boot->agent, "write", SCHEDULER_FEATURES, boot->scheduler_feature,
			    error);
}

static void end_qemu(struct boot *boot)
{
	struct guest *guest = boot->state;

	/* A guest has nothing to save, and one that hangs may ignore anything gentler. */
	if (guest->qemu.pid)
		kill(guest->qemu.pid, SIGKILL);
	process_clear(&guest->qemu);
	g_clear_pointer(&boot->agent, agent_free);
	if (guest->console >= 0)
		close(guest->console);
	guest->console = -1;
}

static bool launch_with_fallback(struct boot *boot, const char *arguments, GError **error)
{
	struct guests *guests = boot->machine->state;
	g_autoptr(GError) cause = NULL;
	bool has_answered;

	if (!guests->kvm_on_trial)
		return launch(boot, arguments, error);
	has_answered = launch(boot, arguments, &cause);
	guests->kvm_on_trial = false;
	if (has_answered)
		return true;
	progress_note(boot->machine->progress,
		      "the guest did not answer under KVM (%s); using emulation", cause->message);
	guests->kvm = false;
	end_qemu(boot);
	return launch(boot, arguments, error);
}

static bool take_drive(const struct boot *boot, GError **error)
{
	const struct guests *guests = boot->machine->state;

	return !guest_has_passed_drive(boot->machine->plan, boot->spec) ||
	       passthrough_take(guests->passthrough, error);
}

static bool restore(struct machine *machine, GError **error)
{
	const struct guests *guests = machine->state;

	return !guests->passthrough || passthrough_give_back(guests->passthrough, error);
}

static bool start(struct boot *boot, const char *arguments, GError **error)
{
	struct guest *guest = g_new0(struct guest, 1);

	guest->console = -1;
	guest->tally = -1;
	boot->state = guest;
	if (boot->spec->counts_instructions && !boot->machine->survey.no_tally) {
		guest->tally = tally_file_new(error);
		if (guest->tally < 0)
			return false;
	}
	return take_drive(boot, error) && launch_with_fallback(boot, arguments, error) &&
	       pin_cpus(boot, error) && boot_prove_kernel(boot, error) &&
	       prove_topology(boot, boot->spec->topology, error) &&
	       prove_siblings(boot, boot->spec->topology, error) && steady_scheduler(boot, error);
}

static void stop(struct boot *boot)
{
	struct guest *guest = boot->state;

	end_qemu(boot);
	if (guest->tally >= 0)
		close(guest->tally);
	g_free(guest);
}

static char *take_tally(const struct boot *boot)
{
	const struct guest *guest = boot->state;

	return tally_file_take(guest->tally);
}

static double host_seconds(const struct boot *boot)
{
	const struct guest *guest = boot->state;
	struct timespec used;
	clockid_t clock;

	if (clock_getcpuclockid(guest->qemu.pid, &clock) || clock_gettime(clock, &used))
		return NAN;
	return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static bool load_module(struct boot *boot, const char *name, const Ini *tuning, GError **error)
{
	g_autoptr(Strings) files = kernel_module_files(boot->kernel, name);

	FOR_EACH(char, file, files) {
		g_autofree char *module = module_name_of(file);

		if (!strings_have(boot->loaded_modules, module) &&
		    !boot_insert_module(boot, file, tuning, error))
			return false;
		strings_add_once(boot->loaded_modules, module);
	}
	return true;
}

static bool has_built_in(struct boot *boot, const char *name)
{
	return !kernel_has_module(boot->kernel, name);
}

static char *read_console(const struct boot *boot)
{
	const struct guest *guest = boot->state;
	g_autofree char *bytes = g_malloc(CONSOLE_BYTES_KEPT);
	off_t end = lseek(guest->console, 0, SEEK_CUR);
	ssize_t length = pread(guest->console, bytes, CONSOLE_BYTES_KEPT,
			       MAX(end - CONSOLE_BYTES_KEPT, 0));

	return g_utf8_make_valid(bytes, MAX(length, 0));
}

static enum boot_failure explain(struct boot *boot, GError *error)
{
	struct guest *guest = boot->state;
	g_autofree char *console = read_console(boot);
	bool has_stopped = boot->agent && boot->agent->lost && !error_is(error, PB_ERROR_TIMEOUT);

	if (has_stopped && process_has_ended(&guest->qemu) &&
	    guest->qemu.status > STATUS_OF_SIGNAL) {
		g_autofree char *earlier = error->message;

		error->message = g_strdup_printf("%s: QEMU was ended by signal %d", earlier,
						 guest->qemu.status - STATUS_OF_SIGNAL);
	}
	error_quote_console(error, console, strstr(console, "int3: ") ? INT3_ADVICE : "");
	return FAILURE_ENDS_RUN;
}

static void describe(const struct machine *machine, struct environment *environment)
{
	const struct guests *guests = machine->state;

	environment->emulated = !guests->kvm;
	environment->qemu = g_strdup(qemu_version_text());
	if (guests->passthrough)
		environment->drive = g_strdup(passthrough_model(guests->passthrough));
}

static bool is_default(const struct machine_spec *machine)
{
	return true;
}

static char *identify_program(const struct machine *machine, const char *name)
{
	return initramfs_program_hash(name);
}

static const struct machine_ops ops = {
	.survey = survey,
	.has_program = has_program,
	.check_plan = check_plan,
	.identify = identify,
	.identify_program = identify_program,
	.host_seconds = host_seconds,
	.choose_config = choose_config,
	.prepare = prepare,
	.start = start,
	.load_module = load_module,
	.has_built_in = has_built_in,
	.module_dir = "/tmp",
	.take_tally = take_tally,
	.console = read_console,
	.explain = explain,
	.stop = stop,
	.restore = restore,
	.free_state = free_state,
	.describe = describe,
	.examine = examine_host,
};

const struct machine_kind qemu_machine = {
	.name = "qemu",
	.can_be_host = true,
	.is_default = is_default,
	.read = guest_read_keys,
	.ops = &ops,
};
