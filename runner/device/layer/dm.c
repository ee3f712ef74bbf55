// SPDX-License-Identifier: GPL-2.0-or-later
/* The targets of the device mapper. */
#include "runner/device/layer/helpers.h"

#include "lib/units.h"

#define SECTOR_BYTES 512
#define THIN_METADATA_BYTES (4 * MIB)
#define THIN_BLOCK_SECTORS 128
#define NAME_FILES "/sys/block/dm-*/dm/name"
#define DM_KCONFIG "CONFIG_MD=y CONFIG_BLK_DEV_DM=m"

struct stripe_keys {
	gint64 chunk;
};

static const struct setting stripe_settings[] = {
	SETTING(stripe_keys, chunk, SETTING_SIZE, "64k", 4096, MIB),
	{ 0 },
};

struct crypt_keys {
	const char *cipher;
	int key_bits;
	bool workqueues;
};

static const struct setting crypt_settings[] = {
	SETTING(crypt_keys, cipher, SETTING_TEXT, "aes-xts-plain64"),
	SETTING(crypt_keys, key_bits, SETTING_INT, "256", 0, 1024),
	SETTING(crypt_keys, workqueues, SETTING_BOOL, "yes"),
	{ 0 },
};

/* A disk below, as a table names it. Its number needs no quoting, as a path would. */
struct member {
	char number[32];
	gint64 sectors;
};

static bool read_member(const struct device *device, const char *path, struct member *member,
			GError **error)
{
	struct agent *agent = device->host.boot->agent;
	g_autoptr(json_t) facts = agent_inspect(agent, path, error);
	const char *dir = json_get_text(facts, "sysfs");
	g_autofree char *number = NULL;
	g_autofree char *size = NULL;

	if (facts)
		number = agent_read_value(agent, dir ?: path, "dev", error);
	if (number)
		size = agent_read_value(agent, dir, "size", error);
	if (!size)
		return false;
	g_strlcpy(member->number, number, sizeof(member->number));
	return parse_integer(size, &member->sectors) ||
	       fail_broken(error, "%s has the size '%s'", path, size);
}

/* The kernel's name for the disk, such as dm-0; NULL if there is none. */
static char *find_disk(const struct device *device, const char *name)
{
	g_autoptr(json_t) files = agent_read_files(device->host.boot->agent, NAME_FILES, NULL);
	g_autofree char *line = g_strconcat(name, "\n", NULL);

	JSON_FOR_EACH_KEY(path, files)
		if (streq(json_get_text(files, path), line))
			return first_match("/(dm-\\d+)/", path);
	return NULL;
}

/* That of the next device, where a layer has made @names so far. */
static char *name_for(const struct device *device, const Strings *names)
{
	return g_strdup_printf("patchbench-%u-%u", device->levels->len, names->len);
}

/* @table has its lines separated by commas. Adds the new disk to @names. */
static bool create(const struct device *device, const char *table, Strings *names, GError **error)
{
	bool is_read_only = device->spec->is_given && !device->machine->disposable;
	g_autofree char *name = name_for(device, names);
	g_autofree char *whole = g_strdup_printf("%s,,,%s,%s", name, is_read_only ? "ro" : "rw",
						 table);
	g_autofree char *disk = find_disk(device, name);
	json_t *conditions;

	if (disk)
		return fail_broken(
			error, "the machine has a dm device %s that is not ours; remove it", name);
	conditions = json_pack("{s{ss ss}}", "if_any", "files", NAME_FILES, "holding", name);
	if (!layer_journal(device, name, ARGV("dmsetup", "remove", "--noudevsync", name),
			   conditions, error) ||
	    !layer_run(device, ARGV("dmsetup", "create", "--noudevsync", "--concise", whole),
		       error))
		return false;
	disk = find_disk(device, name);
	if (!disk)
		return fail_broken(error, "dmsetup made no device %s", name);
	strings_add(names, "%s", disk);
	return true;
}

static bool create_only(struct device *device, const struct layer_spec *layer, const char *table,
			GError **error)
{
	g_autoptr(Strings) names = strings_new();

	return create(device, table, names, error) && stack_add_level(device, layer, names, error);
}

static bool fit_joined(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		       GError **error)
{
	spec->top.bytes *= spec->top.paths;
	return true;
}

static bool set_up_linear(struct device *device, const struct layer_spec *layer, GError **error)
{
	g_autoptr(GString) table = g_string_new(NULL);
	gint64 start = 0;

	FOR_EACH(char, path, device->paths) {
		struct member member;

		if (!read_member(device, path, &member, error))
			return false;
		g_string_append_printf(table,
				       "%s%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " linear %s 0",
				       table->len ? "," : "", start, member.sectors, member.number);
		start += member.sectors;
	}
	return create_only(device, layer, table->str, error);
}

static bool fit_stripe(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		       GError **error)
{
	const struct stripe_keys *keys = layer->keys;

	if (keys->chunk % 4096)
		return fail_input(error, "%s: chunk has to be a multiple of 4k",
				  setting_origin(ini, "layer dm-stripe", "chunk"));
	return fit_joined(spec, layer, ini, error);
}

static bool set_up_stripe(struct device *device, const struct layer_spec *layer, GError **error)
{
	const struct stripe_keys *keys = layer->keys;
	gint64 chunk = keys->chunk / SECTOR_BYTES, chunks = G_MAXINT64;
	g_autoptr(GString) members = g_string_new(NULL);
	g_autofree char *table = NULL;

	FOR_EACH(char, path, device->paths) {
		struct member member;

		if (!read_member(device, path, &member, error))
			return false;
		chunks = MIN(chunks, member.sectors / chunk);
		g_string_append_printf(members, " %s 0", member.number);
	}
	table = g_strdup_printf("0 %" G_GINT64_FORMAT " striped %u %" G_GINT64_FORMAT "%s",
				chunks * chunk * device->paths->len, device->paths->len, chunk,
				members->str);
	return create_only(device, layer, table, error);
}

static bool fit_crypt(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		      GError **error)
{
	const struct crypt_keys *keys = layer->keys;

	if (!matches("[\\w:()-]+", keys->cipher))
		return fail_input(error, "%s: cipher = %s: expected one such as aes-xts-plain64",
				  setting_origin(ini, "layer dm-crypt", "cipher"), keys->cipher);
	return keys->key_bits % 8 == 0 ||
	       fail_input(error, "%s: key_bits has to be a multiple of 8",
			  setting_origin(ini, "layer dm-crypt", "key_bits"));
}

/* It protects nothing. Its halves differ, as XTS demands. */
static char *make_key(int bits)
{
	GString *key = g_string_new(bits ? NULL : "-");

	for (int i = 0; i < bits / 8; i++)
		g_string_append_printf(key, "%02x", i + 1);
	return g_string_free(key, FALSE);
}

static bool set_up_crypt(struct device *device, const struct layer_spec *layer, GError **error)
{
	const struct crypt_keys *keys = layer->keys;
	const char *flags = keys->workqueues ? "" : " 2 no_read_workqueue no_write_workqueue";
	g_autofree char *key = make_key(keys->key_bits);
	g_autoptr(Strings) names = strings_new();

	FOR_EACH(char, path, device->paths) {
		g_autofree char *table = NULL;
		struct member member;

		if (!read_member(device, path, &member, error))
			return false;
		table = g_strdup_printf("0 %" G_GINT64_FORMAT " crypt %s %s 0 %s 0%s",
					member.sectors, keys->cipher, key, member.number, flags);
		if (!create(device, table, names, error))
			return false;
	}
	return stack_add_level(device, layer, names, error);
}

static bool fit_thin(struct device_spec *spec, const struct layer_spec *layer, const Ini *ini,
		     GError **error)
{
	spec->top.bytes -= THIN_METADATA_BYTES;
	if (spec->top.paths > 1)
		return fail_device_key(ini, "stack", error,
				       "dm-thin takes one disk; lower count, or join the disks");
	return spec->is_given || spec->top.bytes >= THIN_METADATA_BYTES ||
	       fail_device_key(ini, "size", error, "the disk is too small for dm-thin; raise it");
}

/* The disk is cut in two, for the pool's metadata and its data. One thin disk takes all of the
 * pool. */
static bool set_up_thin(struct device *device, const struct layer_spec *layer, GError **error)
{
	const gint64 metadata = THIN_METADATA_BYTES / SECTOR_BYTES;
	g_autoptr(Strings) tables = strings_new();
	g_autoptr(Strings) names = strings_new();
	g_autofree char *pool = NULL;
	struct member disk;
	gint64 data;

	if (!read_member(device, device->paths->pdata[0], &disk, error) ||
	    !layer_write_zeros(device, device->paths->pdata[0], MIB, false, error))
		return false;
	data = (disk.sectors - metadata) / THIN_BLOCK_SECTORS * THIN_BLOCK_SECTORS;
	strings_add(tables, "0 %" G_GINT64_FORMAT " linear %s 0", metadata, disk.number);
	strings_add(tables, "0 %" G_GINT64_FORMAT " linear %s %" G_GINT64_FORMAT, data, disk.number,
		    metadata);
	if (!create(device, tables->pdata[0], names, error) ||
	    !create(device, tables->pdata[1], names, error))
		return false;
	strings_add(tables, "0 %" G_GINT64_FORMAT " thin-pool /dev/%s /dev/%s %d 0", data,
		    (char *)names->pdata[0], (char *)names->pdata[1], THIN_BLOCK_SECTORS);
	pool = name_for(device, names);
	if (!create(device, tables->pdata[2], names, error) ||
	    !layer_run(device, ARGV("dmsetup", "message", pool, "0", "create_thin 0"), error))
		return false;
	strings_add(tables, "0 %" G_GINT64_FORMAT " thin /dev/%s 0", data, (char *)names->pdata[2]);
	if (!create(device, tables->pdata[3], names, error))
		return false;
	strings_set(tables, ARGV(names->pdata[3]));
	return stack_add_level(device, layer, tables, error);
}

const struct layer_kind dm_linear_layer = {
	.name = "dm-linear",
	.needs = { DM_KCONFIG, "dm_mod", "dmsetup", "dmsetup" },
	.takes = OFFER_DISK,
	.gives = OFFER_DISK,
	.typical_path = "/dev/dm-%d",
	.least_disks = 1,
	.passes_polling = true,
	.fit = fit_joined,
	.set_up = set_up_linear,
};

const struct layer_kind dm_stripe_layer = {
	.name = "dm-stripe",
	.own_keys = { stripe_settings, sizeof(struct stripe_keys) },
	.needs = { DM_KCONFIG, "dm_mod", "dmsetup", "dmsetup" },
	.takes = OFFER_DISK,
	.gives = OFFER_DISK,
	.typical_path = "/dev/dm-%d",
	.least_disks = 2,
	.fit = fit_stripe,
	.set_up = set_up_stripe,
};

/* A guest has no modprobe with which the kernel could load a cipher. */
const struct layer_kind dm_crypt_layer = {
	.name = "dm-crypt",
	.own_keys = { crypt_settings, sizeof(struct crypt_keys) },
	.needs = { DM_KCONFIG " CONFIG_DM_CRYPT=m CONFIG_CRYPTO_AES=y CONFIG_CRYPTO_XTS=y",
		   "dm_crypt", "dmsetup", "dmsetup" },
	.takes = OFFER_DISK,
	.gives = OFFER_DISK,
	.typical_path = "/dev/dm-%d",
	.fit = fit_crypt,
	.set_up = set_up_crypt,
};

const struct layer_kind dm_thin_layer = {
	.name = "dm-thin",
	.needs = { DM_KCONFIG " CONFIG_DM_THIN_PROVISIONING=m", "dm_thin_pool", "dmsetup dd",
		   "dmsetup" },
	.takes = OFFER_DISK,
	.gives = OFFER_DISK,
	.typical_path = "/dev/dm-3",
	.usual_size = 32 * MIB,
	.keeps_data = true,
	.fit = fit_thin,
	.set_up = set_up_thin,
};
