// SPDX-License-Identifier: GPL-2.0-or-later
/* What the agent does as a guest's first process. */
#include "runner/agent/agent.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <net/if.h>
#include <unistd.h>

static const struct {
	const char *type, *path;
} filesystems[] = {
	{ "devtmpfs", "/dev" },
	{ "proc", "/proc" },
	{ "sysfs", "/sys" },
	{ "tmpfs", "/tmp" },
	{ "tmpfs", "/dev/shm" },
	{ "configfs", "/sys/kernel/config" },
	{ "debugfs", "/sys/kernel/debug" },
	{ "tracefs", "/sys/kernel/tracing" },
};

static void raise_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo",
				 .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING };
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (ioctl(fd, SIOCSIFFLAGS, &request))
		perror("patchbench-agent: lo");
	close(fd);
}

/*
 * Opening and closing a perf event makes the kernel rewrite its scheduler's code. If another
 * emulated CPU is running that code, QEMU can keep a half-done version, and the kernel dies of an
 * int3. These events stay open, disabled, so it happens once, while nothing else runs.
 */
static void hold_perf_hooks(void)
{
	const int events[] = { PERF_COUNT_SW_CPU_MIGRATIONS, PERF_COUNT_SW_PAGE_FAULTS,
			       PERF_COUNT_SW_CONTEXT_SWITCHES };

	for (size_t i = 0; i < sizeof(events) / sizeof(*events); i++) {
		struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE,
						 .size = sizeof(event),
						 .config = events[i],
						 .disabled = 1 };

		syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	}
}

/* The port appears in the host's time, which a counted guest outruns: the host keeps the deadline.
 */
static int open_port(void)
{
	int fd = -1;

	while (fd < 0) {
		glob_t found;

		if (!glob("/dev/vport*", 0, NULL, &found))
			fd = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);
		globfree(&found);
		sleep_until(now_ns() + NS_PER_MS);
	}
	return fd;
}

int become_init(void)
{
	/* A kernel may lack the last two; whatever needs a missing one says so when it is used. */
	for (size_t i = 0; i < sizeof(filesystems) / sizeof(*filesystems); i++) {
		mkdir(filesystems[i].path, 0755);
		mount(filesystems[i].type, filesystems[i].path, filesystems[i].type, 0, NULL);
	}
	setenv("PATH", "/bin", 1);
	setenv("LD_LIBRARY_PATH", "/lib", 1);
	raise_loopback();
	if (getenv("PATCHBENCH_EMULATED") && sysconf(_SC_NPROCESSORS_ONLN) > 1)
		hold_perf_hooks();
	return chdir("/tmp") ? -1 : open_port();
}
