// SPDX-License-Identifier: GPL-2.0-or-later
/* What overlayfs does with a lower layer that has files. It mounts one of its own, in memory. */
#include <dirent.h>
#include <sys/mount.h>

#include "runner/micro/micro.h"

#define BASE "/run/patchbench-micro-overlay"

static void mount_overlay(struct worker *worker)
{
	mkdir(BASE, 0755);
	must(mount("tmpfs", BASE, "tmpfs", 0, NULL));
	must(chdir(BASE));
	for (const char *const *dir = (const char *[]){ "lower", "upper", "work", "merged", NULL };
	     *dir; dir++)
		must(mkdir(*dir, 0755));
	for (int number = 0; number < worker->benchmark->count; number++) {
		create_file(name_of(worker, "lower/file", number));
		write_text(name_of(worker, "lower/file", number), "content");
	}
	must(mount("overlay", "merged", "overlay", 0,
		   "lowerdir=lower,upperdir=upper,workdir=work"));
	must(chdir("merged"));
}

static void unmount_overlay(struct worker *worker)
{
	must(chdir("/"));
	must(umount(BASE "/merged"));
	must(umount(BASE));
}

static void read_lower(struct worker *worker, int number)
{
	read_text(name_of(worker, "file", number));
}

static void copy_up(struct worker *worker, int number)
{
	write_text(name_of(worker, "file", number), "changed");
}

static void white_out_and_list(struct worker *worker, int number)
{
	DIR *folder;

	must(unlink(name_of(worker, "file", number)));
	folder = opendir(".");
	if (!folder)
		give_up("opendir");
	while (readdir(folder))
		;
	closedir(folder);
}

const struct benchmark overlay_benchmarks[] = {
	{ "overlay-read-lower", ON_FILES | IN_GUEST, 64, mount_overlay, read_lower,
	  .finish = unmount_overlay },
	{ "overlay-copy-up", ON_FILES | IN_GUEST, 64, mount_overlay, copy_up,
	  .finish = unmount_overlay },
	{ "overlay-whiteout", ON_FILES | IN_GUEST, 32, mount_overlay, white_out_and_list,
	  .finish = unmount_overlay },
	{ 0 },
};
