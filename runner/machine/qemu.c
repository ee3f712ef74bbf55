// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/initramfs.h"
#include "runner/machine/machine.h"
#include "runner/machine/qemu_command.h"

#include "lib/file.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define KVM_TRIAL_TIMEOUT_US (20 * G_TIME_SPAN_SECOND)
#define CONSOLE_BYTES_KEPT (256L * 1024)
#define CONSOLE_LINES_QUOTED 15

struct machine *machine_new(const struct plan *plan, const char *const *programs,
			    struct progress *progress, GError **error)
{
	g_autoptr(Machine) machine = g_new0(struct machine, 1);
	g_autofree char *qemu = find_program(QEMU_PROGRAM);
	const char *accel = plan->machine->counted ? "tcg" : plan->machine->accel;
	const char *obstacle = qemu_kvm_obstacle();

	if (!qemu) {
		fail_broken(error,
			    "%s is not installed; \"patchbench doctor\" says what to install",
			    QEMU_PROGRAM);
		return NULL;
	}
	if (obstacle && streq(accel, "kvm")) {
		fail_input(error, "machine '%s' asks for KVM, but %s", plan->machine->name,
			   obstacle);
		return NULL;
	}
	machine->plan = plan;
	machine->progress = progress;
	machine->kvm = !obstacle && !streq(accel, "tcg");
	machine->kvm_on_trial = machine->kvm && streq(accel, "auto");
	machine->initramfs = initramfs_get(programs, error);
	return machine->initramfs ? g_steal_pointer(&machine) : NULL;
}

void machine_free(struct machine *machine)
{
	g_free(machine->initramfs);
	g_free(machine);
}

static bool launch(const struct machine *machine, const struct kernel *kernel,
		   const char *arguments, struct boot **started, GError **error)
{
	struct qemu_boot choices = { kernel->image, machine->initramfs, arguments, machine->kvm };
	g_autoptr(GPtrArray) argv = qemu_command(machine->plan, &choices);
	gint64 timeout_us = machine->plan->machine->boot_timeout;
	struct boot *boot = *started = g_new(struct boot, 1);
	int ends[2];
	bool ok;

	*boot = (struct boot){ .kernel = kernel,
			       .sent_modules = strings_new(),
			       .loaded_modules = strings_new(),
			       .console = memfd_create("console", MFD_CLOEXEC) };
	if (boot->console < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_broken(error, "cannot make the guest's channels: %s",
				   g_strerror(errno));
	boot->agent = agent_new(ends[0]);
	boot->qemu = (struct process){ .argv = strings_vector(argv), .pass_fd = ends[1] };
	ok = process_start(&boot->qemu, boot->console, error);
	boot->qemu.argv = NULL;
	close(ends[1]);
	return ok && agent_greet(boot->agent,
				 machine->kvm_on_trial ? MIN(timeout_us, KVM_TRIAL_TIMEOUT_US) :
							 timeout_us,
				 error);
}

static bool prove_kernel(const struct boot *boot, GError **error)
{
	g_autofree char *notes = agent_read_hex(boot->agent, "/sys/kernel/notes", error);
	const char *build_id = json_get_text(boot->kernel->facts, "build_id");

	if (!notes)
		return false;
	return strstr(notes, build_id) || fail_broken(error,
						      "the kernel that runs does not have the "
						      "build ID %s; remove the folder of %s to "
						      "build it again",
						      build_id, boot->kernel->image);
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
		return fail_broken(error,
				   "the kernel has CPUs %s, not %s; look at its SMP options and "
				   "command line",
				   online, planned);
	FOR_EACH(struct node, node, topology->nodes) {
		g_autofree char *dir = g_strdup_printf("/sys/devices/system/node/node%d", node->id);
		g_autofree char *expected = cpuset_to_list(node->cpus);
		g_autofree char *cpus = topology->nodes->len > 1 ?
						agent_read_value(boot->agent, dir, "cpulist",
								 error) :
						g_strdup(expected);

		if (!cpus)
			return false;
		if (!streq(cpus, expected))
			return fail_broken(error, "the kernel has CPUs %s on node %d, not %s", cpus,
					   node->id, expected);
	}
	return true;
}

bool machine_start(struct machine *machine, const struct kernel *kernel, const char *arguments,
		   struct boot **boot, GError **error)
{
	g_autoptr(GError) trial = NULL;
	bool ok = launch(machine, kernel, arguments, boot, machine->kvm_on_trial ? &trial : error);

	if (machine->kvm_on_trial) {
		machine->kvm_on_trial = false;
		if (!ok) {
			progress_note(machine->progress,
				      "the guest did not answer under KVM (%s); using emulation",
				      trial->message);
			machine->kvm = false;
			boot_stop(*boot);
			ok = launch(machine, kernel, arguments, boot, error);
		}
	}
	return ok && prove_kernel(*boot, error) &&
	       prove_topology(*boot, machine->plan->machine->topology, error);
}

void boot_stop(struct boot *boot)
{
	/* A guest has nothing to save, and one that hangs may ignore anything gentler. */
	if (boot->qemu.pid)
		kill(boot->qemu.pid, SIGKILL);
	process_clear(&boot->qemu);
	g_clear_pointer(&boot->agent, agent_free);
	g_ptr_array_unref(boot->sent_modules);
	g_ptr_array_unref(boot->loaded_modules);
	if (boot->console >= 0)
		close(boot->console);
	g_free(boot);
}

char *boot_console(const struct boot *boot)
{
	g_autofree char *bytes = g_malloc(CONSOLE_BYTES_KEPT);
	off_t end = lseek(boot->console, 0, SEEK_CUR);
	ssize_t length = pread(boot->console, bytes, CONSOLE_BYTES_KEPT,
			       MAX(end - CONSOLE_BYTES_KEPT, 0));

	return g_utf8_make_valid(bytes, MAX(length, 0));
}

void boot_explain(const struct boot *boot, GError *error)
{
	g_autofree char *console = boot_console(boot);
	/* A stack trace pushes its own first line out of the last few. */
	g_autofree char *trouble = first_match("((?:WARNING: |BUG: |kernel BUG at|Oops|int3: "
					       "|general "
					       "protection fault|Kernel panic)[^\\r\\n]*)",
					       console);
	g_autofree char *last = quote_last_lines(console, CONSOLE_LINES_QUOTED);
	g_autofree char *earlier = error->message;

	error->message = g_strdup_printf("%s%s%s\n  the console's last lines:\n%s", earlier,
					 trouble ? ": " : "", trouble ?: "",
					 *last ? last : "    (none)");
}
