// SPDX-License-Identifier: GPL-2.0-or-later
/* What the agent does as a guest's first process. */
#include "runner/agent/agent.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/random.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <net/if.h>
#include <unistd.h>

static const struct {
	const char *type, *path;
} filesystems[] = {
	{ "devtmpfs", "/dev" },
	{ "proc", "/proc" },
	{ "sysfs", "/sys" },
	{ "tmpfs", "/tmp" },
	{ "tmpfs", "/run" },
	{ "tmpfs", "/dev/shm" },
	{ "devpts", "/dev/pts" },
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

/* Without RDRAND, the first read of /dev/urandom spins for a second. A guest keeps no secrets. */
static void declare_randomness_ready(void)
{
	int fd = open("/dev/urandom", O_WRONLY | O_CLOEXEC), bits = 256;

	if (ioctl(fd, RNDADDTOENTCNT, &bits))
		perror("patchbench-agent: /dev/urandom");
	close(fd);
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
	declare_randomness_ready();
	raise_loopback();
	return chdir("/tmp") ? -1 : open_port();
}
