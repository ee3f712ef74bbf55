// SPDX-License-Identifier: GPL-2.0-or-later
/* A new filesystem with one file, which is written out in full. Each kind's name is its type. */
#include "runner/device/layer/helpers.h"
#include "lib/linux_version.h"

/* xfsprogs makes nothing under 300M. A disk in memory takes only what is written. */
#define USUAL_DISK_SIZE (320 * MIB)
#define LEAST_XFS_SIZE (300 * MIB)
#define LEAST_BTRFS_SIZE (128 * MIB)
#define LEAST_F2FS_SIZE (128 * MIB)
#define LEAST_EXT4_SIZE (16 * MIB)
#define XFS_PARENT_POINTERS LINUX_VERSION(6, 10)
#define SHARED_PROGRAMS " mount umount dd sync"

#define OPTIONS_OF_DEVICES "device|journal_dev|journal_path|logdev|rtdev|name=|file\\b"

/* Of mkfs's options, those that are known to name no file and no other disk. */
struct mkfs_options {
	const char *alone, *with_value;
};

static const struct mkfs_options of_ext4 = { "-[jqvDFK]", "-[bCeEgGiIJLmMNOrTU]" };
static const struct mkfs_options of_xfs = { "-[fqK]|--unsupported", "-[bdilLmnrs]" };
static const struct mkfs_options of_f2fs = { "-[fiq]", "-[alOoszw]" };
static const struct mkfs_options of_btrfs = {
	"-[fqvKM]|--(mixed|nodiscard)",
	"-[bdLmnORsU]|--(csum|checksum|data|metadata|nodesize|sectorsize|features|label)"
};

struct keys {
	const struct ini_entry *mkfs;
	const char *mount;
	gint64 file_size;
};

static const struct setting settings[] = {
	SETTING(keys, mkfs, SETTING_ENTRY),
	SETTING(keys, mount, SETTING_TEXT, "defaults"),
	SETTING(keys, file_size, SETTING_SIZE, "32M", MIB, 1024LL * 1024 * MIB),
	{ 0 },
};

/* Options such as mkfs.xfs -l logdev=PATH or mount's helper= would reach past the disk. */
static bool check_names_no_path(const char *value, const char *origin, GError **error)
{
	return !value ||
	       !matches("(?s).*(/|\\b(X-|x-|helper=|bind|move|remount|loop|" OPTIONS_OF_DEVICES
			")).*",
			value) ||
	       fail_input(error, "%s: '%s' could reach another file or disk; leave that option out",
			  origin, value);
}

/* A word that is no option and follows none would be taken for a further disk. */
static bool check_only_options(const struct ini_entry *mkfs, const struct mkfs_options *known,
			       GError **error)
{
	g_autofree char *joined = g_strdup_printf("(?s)(?=-[^-]|--\\w+=)(%s).+", known->with_value);

	if (!check_names_no_path(mkfs->value, mkfs->origin, error))
		return false;
	for (char **word = mkfs->words; *word; word++) {
		if (matches(known->with_value, *word) && word[1])
			word++;
		else if (**word != '-')
			return fail_input(
				error,
				"%s: '%s' could be taken for a disk; mkfs takes only options",
				mkfs->origin, *word);
		else if (!matches(known->alone, *word) && !matches(joined, *word))
			return fail_input(error,
					  "%s: '%s' lacks its value, or could reach another file "
					  "or disk; leave that option out",
					  mkfs->origin, *word);
	}
	return true;
}

static bool fit_from(gint64 least_size, const struct mkfs_options *options,
		     struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		     GError **error)
{
	const struct keys *keys = layer->keys;
	g_autofree char *section = g_strconcat("layer ", layer->kind->name, NULL);
	gint64 needed = MAX(least_size, 2 * keys->file_size);

	if ((keys->mkfs && !check_only_options(keys->mkfs, options, error)) ||
	    !check_names_no_path(keys->mount, setting_origin(ini, section, "mount"), error))
		return false;
	if (!matches("[^-\\s]\\S*", keys->mount))
		return fail_input(
			error, "%s: mount takes only what follows mount's -o, such as noatime,sync",
			setting_origin(ini, section, "mount"));
	if (keys->file_size % MIB)
		return fail_input(error, "%s: file_size has to be a multiple of 1M",
				  setting_origin(ini, section, "file_size"));
	if (!spec->is_given && spec->top.bytes < needed)
		return fail_device_key(ini, "stack", error,
				       "%s and its file take a disk of %" G_GINT64_FORMAT
				       "M, and it gets %" G_GINT64_FORMAT
				       "M; raise size, or the file_size of a filesystem below",
				       layer->kind->name, (gint64)(needed / MIB),
				       (gint64)(spec->top.bytes / MIB));
	spec->top.bytes = keys->file_size;
	return true;
}

/* Another version of mkfs makes another format, so a report names it. */
static char *version_of(struct device *device, const char *program, GError **error)
{
	g_autoptr(json_t) reply = agent_try(device->host.boot->agent, ARGV(program, "-V"),
					    LAYER_TIMEOUT_S, error);
	g_autofree char *said = g_strconcat(json_get_text(reply, "output") ?: "",
					    json_get_text(reply, "errors"), NULL);
	g_autofree char *version = first_match("(\\d+\\.\\d+[\\d.]*)", said) ?: g_strdup("unknown");
	g_autofree char *attribute = g_strdup_printf("%s=%s", program, version);

	strings_add_once(device->attributes, attribute);
	return reply ? g_steal_pointer(&version) : NULL;
}

static bool make_one(struct device *device, const struct layer_spec *layer, guint index,
		     const Strings *mkfs, const char *mount_options, GError **error)
{
	const struct keys *keys = layer->keys;
	const char *type = layer->kind->name, *disk = device->paths->pdata[index];
	g_autofree char *options = g_strjoin(",", mount_options, keys->mount, NULL);
	g_autoptr(Strings) argv = strings_of(strings_vector(mkfs));
	g_autofree char *dir = NULL;
	g_autofree char *file = NULL;

	strings_add(argv, "%s", disk);
	if (!layer_run(device, strings_vector(argv), error))
		return false;
	dir = layer_mount(device, type, options, disk, error);
	if (!dir)
		return false;
	file = path_join(dir, "data");
	layer_add_file(device, index, file);
	return layer_write_zeros(device, file, keys->file_size, true, error);
}

/* Before e2fsprogs 1.47.4, only the last -E counts. */
static void join_extended_options(Strings *argv)
{
	g_autoptr(GString) joined = g_string_new(NULL);

	for (guint i = 0; i < argv->len;) {
		if (!g_str_has_prefix(argv->pdata[i], "-E")) {
			i++;
			continue;
		}
		if (streq(argv->pdata[i], "-E"))
			strings_remove(argv, i);
		list_append(joined, ",",
			    strings_vector(argv)[i] +
				    (g_str_has_prefix(argv->pdata[i], "-E") ? 2 : 0));
		strings_remove(argv, i);
	}
	if (joined->len)
		strings_add_all(argv, ARGV("-E", joined->str));
}

/* xfsprogs turns these on from 6.18, and knows them from 6.10, as the kernel does. */
static void leave_out_new_features(Strings *argv, const struct device *device, const char *version)
{
	const struct boot *boot = device->host.boot;
	const struct kernel_facts *running = boot->kernel && !boot->spec->keeps_kernel ?
						     boot->kernel->facts :
						     boot->machine->own_kernel;
	g_autofree char *given = strings_join(argv, " ");

	if (linux_version_parse(version) < XFS_PARENT_POINTERS ||
	    linux_version_parse(running->release) >= XFS_PARENT_POINTERS)
		return;
	if (!strstr(given, "parent="))
		strings_add_all(argv, ARGV("-n", "parent=0"));
	if (!strstr(given, "exchange="))
		strings_add_all(argv, ARGV("-i", "exchange=0"));
}

static bool make_all(struct device *device, const struct layer_spec *layer, const char *const *mkfs,
		     const char *mount_options, GError **error)
{
	const struct keys *keys = layer->keys;
	g_autofree char *version = version_of(device, mkfs[0], error);
	g_autoptr(Strings) argv = strings_of(mkfs);

	if (!version)
		return false;
	layer_add_options(argv, keys->mkfs);
	if (streq(mkfs[0], "mkfs.ext4"))
		join_extended_options(argv);
	if (streq(mkfs[0], "mkfs.xfs"))
		leave_out_new_features(argv, device, version);
	for (guint i = 0; i < device->paths->len; i++)
		if (!make_one(device, layer, i, argv, mount_options, error))
			return false;
	return true;
}

static bool fit_ext4(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		     GError **error)
{
	return fit_from(LEAST_EXT4_SIZE, &of_ext4, spec, layer, ini, error);
}

/* Nothing is left for the thread that would initialise tables and read bitmaps later. */
static bool set_up_ext4(struct device *device, const struct layer_spec *layer, GError **error)
{
	/* A disk in memory is new, so nothing in its journal could be taken for a commit. */
	const char *extended = device->spec->is_given ?
				       "lazy_itable_init=1,lazy_journal_init=0,nodiscard" :
				       "lazy_itable_init=1,lazy_journal_init=1,nodiscard";

	return make_all(device, layer,
			ARGV("mkfs.ext4", "-q", "-F", "-b", "4096", "-i", "16384", "-E", extended),
			"noinit_itable,no_prefetch_block_bitmaps", error);
}

static bool fit_xfs(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		    GError **error)
{
	return fit_from(LEAST_XFS_SIZE, &of_xfs, spec, layer, ini, error);
}

static bool set_up_xfs(struct device *device, const struct layer_spec *layer, GError **error)
{
	return make_all(device, layer, ARGV("mkfs.xfs", "-q", "-f", "-K"), "rw", error);
}

static bool fit_btrfs(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		      GError **error)
{
	return fit_from(LEAST_BTRFS_SIZE, &of_btrfs, spec, layer, ini, error);
}

/* From Linux 6.2 on, it would discard in the background. */
static bool set_up_btrfs(struct device *device, const struct layer_spec *layer, GError **error)
{
	return make_all(device, layer, ARGV("mkfs.btrfs", "-q", "-f", "-K"), "nodiscard", error);
}

static bool fit_f2fs(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		     GError **error)
{
	return fit_from(LEAST_F2FS_SIZE, &of_f2fs, spec, layer, ini, error);
}

/* It would collect garbage and discard in the background. */
static bool set_up_f2fs(struct device *device, const struct layer_spec *layer, GError **error)
{
	return make_all(device, layer, ARGV("mkfs.f2fs", "-q", "-f", "-t", "0"),
			"background_gc=off,nodiscard", error);
}

#define FILESYSTEM(type, symbol, package) \
	.name = type, .own_keys = { settings, sizeof(struct keys) }, \
	.needs = { "CONFIG_" symbol "=m", type, "mkfs." type SHARED_PROGRAMS, package }, \
	.takes = OFFER_DISK, .gives = OFFER_FILE, \
	.typical_path = "/run/patchbench-" type "-%d/data", .usual_size = USUAL_DISK_SIZE, \
	.keeps_data = true, .settle = layer_empty_cache

const struct layer_kind ext4_layer = {
	FILESYSTEM("ext4", "EXT4_FS", "e2fsprogs"),
	.passes_polling = true,
	.fit = fit_ext4,
	.set_up = set_up_ext4,
};

const struct layer_kind xfs_layer = {
	FILESYSTEM("xfs", "XFS_FS", "xfsprogs"),
	.passes_polling = true,
	.fit = fit_xfs,
	.set_up = set_up_xfs,
};

const struct layer_kind btrfs_layer = {
	FILESYSTEM("btrfs", "BTRFS_FS", "btrfs-progs"),
	.ages = true,
	.fit = fit_btrfs,
	.set_up = set_up_btrfs,
};

const struct layer_kind f2fs_layer = {
	FILESYSTEM("f2fs", "F2FS_FS", "f2fs-tools"),
	/* It asks for this checksum by name, and a guest loads no module by itself. */
	.needs.older_kconfig = "# only: before 6.14\nCONFIG_CRYPTO_CRC32=y",
	.ages = true,
	.fit = fit_f2fs,
	.set_up = set_up_f2fs,
};
