// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/qemu/host_checks.h"

#include "lib/file.h"
#include "model/cache.h"
#include "model/paths.h"
#include "runner/kernel/sandbox.h"
#include "runner/machine/qemu/command.h"
#include "runner/machine/qemu/initramfs.h"
#include "runner/machine/qemu/known.h"
#include "runner/machine/qemu/passthrough.h"

#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CACHE_GIB_WANTED 3.0

/* A program, or a file if it starts with a slash. */
static const struct host_need {
	const char *name, *package, *purpose;
	bool optional;
} host_needs[] = {
	{ "make", "make", "builds kernels" },
	{ "gcc", "gcc", "builds kernels" },
	{ "flex", "flex", "builds kernels" },
	{ "bison", "bison", "builds kernels" },
	{ "bc", "bc", "builds kernels" },
	{ "/usr/include/gelf.h", "libelf-dev", "builds kernels" },
	{ "depmod", "kmod", "orders modules" },
	{ "readelf", "binutils", "reads build IDs" },
	{ "git", "git", "applies patches" },
	{ QEMU_PROGRAM, "qemu-system-x86", "runs guests" },
	{ "fio", "fio", "does the I/O" },
	{ "/usr/include/openssl/ssl.h", "libssl-dev", "builds most configs given to --config",
	  true },
	{ "/usr/bin/ccache", "ccache", "spares compiling a file again for another config or commit",
	  true },
	{ "pahole", "dwarves", "builds distributions' configs", true },
	{ "zstd", "zstd", "builds distributions' configs", true },
	{ "perf", "linux-perf", "counts migrations and perf events", true },
};

static void check_need(Findings *findings, const struct host_need *need)
{
	g_autofree char *path = *need->name == '/' ? g_strdup(need->name) :
						     initramfs_find_program(need->name);

	if (path && file_exists(path))
		findings_add(findings, FINDING_OK, "%s %s", need->name, need->purpose);
	else
		findings_add(findings, need->optional ? FINDING_NOTE : FINDING_MISSING,
			     "%s %s; to get it on Debian: apt-get install %s", need->name,
			     need->purpose, need->package);
}

static void check_default_source(Findings *findings)
{
	g_autofree char *path = source_default_path();

	if (path)
		findings_add(findings, FINDING_OK, "%s is the kernel unless --kernel names one",
			     path);
	else
		findings_add(findings, FINDING_NOTE,
			     "/usr/src has no kernel source, so --kernel has to name one; to get "
			     "it on Debian or Ubuntu: apt-get install linux-source");
}

bool check_host_runs_guests(GError **error)
{
	struct utsname host;

	uname(&host);
	return streq(host.machine, "x86_64") ||
	       fail_input(error,
			  "a guest is x86-64 and runs this host's fio, and this host is %s. What "
			  "works here: "
			  "a box over ssh or --machine local, and compare, import, report and gate",
			  host.machine);
}

static void check_passthrough(const struct machine_spec *machine, Findings *findings)
{
	g_autofree char *obstacle = passthrough_obstacle();

	if (machine->pci)
		findings_add(findings, FINDING_OK, "the drive %s is unused, and %s", machine->pci,
			     machine->disposable ? "may be overwritten" : "is only read");
	else if (obstacle)
		findings_add(findings, FINDING_NOTE,
			     "giving a drive of this host to a guest takes %s", obstacle);
	else
		findings_add(findings, FINDING_OK, "a drive of this host can be given to a guest");
}

static void check_agent(Findings *findings)
{
	g_autofree char *agent = agent_path();
	g_autofree char *headers = NULL;

	if (!file_exists(agent)) {
		findings_add(findings, FINDING_MISSING, "%s; run make", agent);
		return;
	}
	findings_add(findings, FINDING_OK, "%s", agent);
	headers = process_output(ARGV("readelf", "--program-headers", agent), NULL);
	if (headers && strstr(headers, "INTERP"))
		findings_add(
			findings, FINDING_NOTE,
			"the agent is not static, for want of a static jansson or libc. Guests "
			"and this host work; a box behind ssh needs this host's libraries");
}

static void check_cpus(Findings *findings)
{
	const char *obstacle = qemu_kvm_obstacle();

	if (obstacle)
		findings_add(findings, FINDING_NOTE,
			     "no KVM: %s. Guests are emulated, which shows mechanism but not "
			     "speed; the counted machine is not affected",
			     obstacle);
	else
		findings_add(
			findings, FINDING_OK,
			"KVM is there; if a guest does not answer under it, emulation takes over");
	if (g_get_num_processors() < 2)
		findings_add(findings, FINDING_NOTE,
			     "one CPU only: the CPUs of a guest take turns on it, so prefer the "
			     "counted machine");
}

static void check_cache(Findings *findings)
{
	struct statvfs disk = { 0 };
	bool usable = make_dirs(cache_dir(), NULL) && !access(cache_dir(), W_OK) &&
		      !statvfs(cache_dir(), &disk) && !strpbrk(cache_dir(), " \t:");
	double free_gib = (double)disk.f_bavail * (double)disk.f_frsize / 0x1p30;

	if (!usable)
		findings_add(findings, FINDING_MISSING,
			     "the cache %s has to be writable, with no blank or colon in its "
			     "path; set PATCHBENCH_CACHE",
			     cache_dir());
	else
		findings_add(
			findings, free_gib >= CACHE_GIB_WANTED ? FINDING_OK : FINDING_NOTE,
			"the cache %s has %.1f GiB free; a source and its builds take about %.0f",
			cache_dir(), free_gib, CACHE_GIB_WANTED);
}

static void check_sandbox(Findings *findings)
{
	if (sandbox_obstacle())
		findings_add(
			findings, FINDING_NOTE,
			"there is no sandbox for builds, since %s; packs and downloads are refused",
			sandbox_obstacle());
	else
		findings_add(findings, FINDING_OK, "kernels are built in a sandbox");
}

static void check_tally(Findings *findings)
{
	g_auto(Survey) survey = { 0 };
	g_autoptr(GError) cause = NULL;

	if (!try_known_programs(&survey, &cause))
		findings_add(findings, FINDING_NOTE, "%s", cause->message);
	else if (survey.no_tally)
		findings_add(findings, FINDING_NOTE, "there is no tally, since %s",
			     survey.no_tally);
	else if (survey.no_turns)
		findings_add(findings, FINDING_NOTE, "the tally counts only one CPU, since %s",
			     survey.no_turns);
	else
		findings_add(findings, FINDING_OK,
			     "the tally counts a known program rightly, on one CPU and on two");
	if (survey.no_drive)
		findings_add(findings, FINDING_NOTE, "nvme-pci cannot be counted, since %s",
			     survey.no_drive);
	else if (!cause)
		findings_add(findings, FINDING_OK, "the NVMe drive keeps the counted clock's time");
}

void examine_host(struct machine *machine, Findings *findings)
{
	for (size_t i = 0; i < G_N_ELEMENTS(host_needs); i++)
		check_need(findings, &host_needs[i]);
	check_default_source(findings);

	check_agent(findings);
	check_cpus(findings);
	check_passthrough(machine->spec, findings);
	check_tally(findings);
	check_sandbox(findings);
	check_cache(findings);
}
