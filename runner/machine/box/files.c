// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/file.h"
#include "runner/machine/box/box.h"
#include "runner/machine/box/grub.h"

#include <unistd.h>

#define FIVE_HEX_DIGITS "[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define HASH_GLOB FIVE_HEX_DIGITS FIVE_HEX_DIGITS FIVE_HEX_DIGITS FIVE_HEX_DIGITS
#define LONG_STEP_S 1800

static bool run(struct box *box, const char *const *argv, GError **error)
{
	return agent_do(box->agent, argv, LONG_STEP_S, error);
}

static bool send_kernel(struct box *box, const struct kernel *kernel, const char *dir,
			GError **error)
{
	g_autofree char *source = kernel_dir(kernel->facts->identity);
	g_autofree char *image = g_path_get_basename(kernel->image);
	g_autofree char *rename = g_strdup_printf("s,^%s$,vmlinuz,", image);
	g_autofree char *archive = g_strdup_printf("%s.%s.tar.gz", source, box->token);
	g_autofree char *copy = path_join(dir, "sent.tar.gz");
	g_auto(Process) tar = { .argv = ARGV("tar", "-I", "gzip -1", "-cf", archive, "-C", source,
					     "--transform", rename, "--exclude=lib/modules/*/build",
					     "--exclude=lib/modules/*/source", image, "config",
					     "lib"),
				.timeout_s = LONG_STEP_S };
	bool sent;

	progress_status(box->progress, NO_FORECAST, "sending a kernel to machine '%s'",
			box->spec->name);
	sent = process_check(&tar, error) && run(box, ARGV("rm", "-rf", dir), error) &&
	       run(box, ARGV("mkdir", "-p", dir), error) &&
	       agent_put(box->agent, archive, copy, error);
	unlink(archive);
	return sent && run(box, ARGV("tar", "--no-same-owner", "-xzf", copy, "-C", dir), error) &&
	       run(box, ARGV("rm", copy), error);
}

/*
 * Hard links cost nothing, where both folders are on one file system. But they keep their SELinux
 * label, under which no module may be loaded; a plain copy gets the label of its new folder.
 */
static bool place_modules(struct box *box, const char *dir, const char *release, GError **error)
{
	g_autofree char *from = path_join(dir, "lib/modules", release);
	g_autofree char *to = path_join("/lib/modules", release);
	g_autofree char *selinux = agent_read_value(box->agent, "/sys/fs/selinux", "enforce", NULL);

	if (!run(box, ARGV("rm", "-rf", to), error))
		return false;
	if (!selinux && run(box, ARGV("cp", "-al", from, to), NULL))
		return true;
	return run(box, ARGV("cp", "-RT", from, to), error);
}

static const char *const *initramfs_command(struct box *box)
{
	static const char *const debian[] = { "mkinitramfs", "-o", "${initrd}", "${release}",
					      NULL };
	static const char *const fedora[] = { "dracut", "--force", "${initrd}", "${release}",
					      NULL };
	static const char *const arch[] = { "mkinitcpio", "-g",		"${initrd}",
					    "-k",	  "${release}", NULL };

	if (box->keys->initramfs_command)
		return ini_words(box->keys->initramfs_command);
	if (box_has_program(box, debian[0]))
		return debian;
	return box_has_program(box, fedora[0]) ? fedora : arch;
}

static bool make_initramfs(struct box *box, const char *dir, const char *release, GError **error)
{
	g_autofree char *initrd = path_join(dir, "initrd");
	g_autofree char *config = path_join(dir, "config");
	g_autofree char *boot_config = g_strconcat("/boot/config-", release, NULL);
	const char *const *words = initramfs_command(box);
	g_autoptr(Strings) argv = expand_words(words, ARGV("initrd", initrd, "release", release));

	progress_status(box->progress, NO_FORECAST, "making an initramfs on machine '%s'",
			box->spec->name);
	/* The tools look there for the compressions that the kernel knows. */
	return run(box, ARGV("cp", config, boot_config), error) &&
	       run(box, strings_vector(argv), error);
}

char *box_install(struct box *box, const struct kernel *kernel, GError **error)
{
	const char *release = kernel->facts->release;
	g_autofree char *dir = path_join(box->keys->dir, "kernels", kernel->facts->identity);
	g_autofree char *stamp = path_join(dir, "complete");
	g_autofree char *present = NULL;

	box->is_altered = true;
	if (!agent_read(box->agent, stamp, &present, error) ||
	    (!present && !send_kernel(box, kernel, dir, error)) ||
	    !place_modules(box, dir, release, error))
		return NULL;
	if (!present &&
	    !(make_initramfs(box, dir, release, error) && run(box, ARGV("sync"), error) &&
	      agent_put_text(box->agent, stamp, "yes\n", false, error)))
		return NULL;
	return g_steal_pointer(&dir);
}

/* By name, since the folder may be one that the user has other things in. */
static bool remove_named(struct box *box, const char *dir, const char *pattern, GError **error)
{
	return run(box,
		   ARGV("find", "-H", dir, "-mindepth", "1", "-maxdepth", "1", "-name", pattern,
			"-exec", "rm", "-rf", "{}", "+"),
		   error);
}

bool box_remove_files(struct box *box, GError **error)
{
	const char *dir = box->keys->dir;
	g_autofree char *kernels = dir ? path_join(dir, "kernels") : NULL;
	g_autofree char *left = NULL;
	g_autofree char *size = NULL;

	if (box->swapped_modules->len && !remove_named(box, BOX_RUN_DIR, "*.ko", error))
		return false;
	if (!box->keys->host)
		return true;
	if (!agent_read(box->agent, "/lib/modules/*" BOX_RELEASE_SUFFIX "/modules.order", &left,
			error))
		return false;
	if ((left || box->is_altered) &&
	    !(grub_remove_entry(box, error) &&
	      remove_named(box, "/boot", "config-*" BOX_RELEASE_SUFFIX, error) &&
	      remove_named(box, "/lib/modules", "*" BOX_RELEASE_SUFFIX, error) &&
	      run(box, ARGV("sync"), error)))
		return false;
	box->is_altered = false;
	if (box->keys->keep_files) {
		size = agent_run(box->agent, ARGV("du", "-sh", dir), 0, NULL) ?: g_strdup("?");
		progress_note(box->progress, "left on machine '%s', for the next run: %s (%.*s)",
			      box->spec->name, dir, (int)strcspn(size, "\t"), size);
		return true;
	}
	remove_named(box, kernels, HASH_GLOB, NULL);
	return remove_named(box, dir, "agent-" HASH_GLOB "*", error) &&
	       remove_named(box, dir, "reserved", error) &&
	       run(box, ARGV("mkdir", "-p", kernels), error) &&
	       run(box, ARGV("rmdir", "--ignore-fail-on-non-empty", kernels, dir), error);
}
