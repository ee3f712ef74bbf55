// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/device/helpers.h"

#include "lib/file.h"

struct keys {
	const char *compressor;
};

static const struct setting settings[] = {
	SETTING(keys, compressor, SETTING_TEXT, "lzo-rle"),
	{ 0 },
};

/* From Linux 6.12 on, zram has compressors of its own. */
#define COMPRESSOR(name, symbol, backend) \
	{ \
		name, \
		{ \
			.kconfig = symbol, \
			.older_kconfig = "# only: since 6.12\nCONFIG_ZRAM_BACKEND_" backend "=y" \
		} \
	}

static const struct compressor {
	const char *name;
	struct needs needs;
} compressors[] = {
	COMPRESSOR("lzo-rle", NULL, "LZO"),
	COMPRESSOR("lzo", NULL, "LZO"),
	COMPRESSOR("lz4", "CONFIG_CRYPTO_LZ4=y", "LZ4"),
	COMPRESSOR("lz4hc", "CONFIG_CRYPTO_LZ4HC=y", "LZ4HC"),
	COMPRESSOR("zstd", "CONFIG_CRYPTO_ZSTD=y", "ZSTD"),
	COMPRESSOR("deflate", "CONFIG_CRYPTO_DEFLATE=y", "DEFLATE"),
	COMPRESSOR("842", "CONFIG_CRYPTO_842=y", "842"),
};

static bool fit(struct device_spec *spec, const Ini *ini, const struct machine_spec *machine,
		GError **error)
{
	const struct keys *keys = spec->keys;

	for (size_t i = 0; i < G_N_ELEMENTS(compressors); i++)
		if (streq(compressors[i].name, keys->compressor))
			spec->more_needs = &compressors[i].needs;
	return ram_disks_fit(spec, ini, machine, error);
}

static bool give_size(const struct device *device, int index, GError **error)
{
	const struct keys *keys = device->spec->keys;
	struct agent *agent = device->host.boot->agent;
	g_autofree char *compressor = g_strdup_printf("/sys/block/zram%d/comp_algorithm", index);
	g_autofree char *disksize = g_strdup_printf("/sys/block/zram%d/disksize", index);
	g_autofree char *reset = g_strdup_printf("/sys/block/zram%d/reset", index);
	g_autofree char *bytes = g_strdup_printf("%" G_GINT64_FORMAT, device->spec->size);
	g_autofree char *answer = NULL;

	if (!agent_change(agent, "write", compressor, keys->compressor, error))
		return fail_within(error, "the kernel's config may lack that compressor: ");
	answer = agent_change_undone_by(
		agent, "write", disksize, bytes,
		json_pack("{ss ss ss}", "action", "write", "path", reset, "value", "1"), error);
	return answer;
}

static bool set_up(struct device *device, GError **error)
{
	end_need_parameter(&device->host, "zram.num_devices", device->spec->count);
	for (int i = 0; i < device->spec->count; i++) {
		g_autofree char *disk = g_strdup_printf("zram%d", i);

		if (!end_check_absent(&device->host, disk, error))
			return false;
	}
	if (!end_load(&device->host, "zram", error))
		return false;
	for (int i = 0; i < device->spec->count; i++)
		if (!give_size(device, i, error))
			return false;
	return device_add_numbered_disks(device, "zram", NULL, error);
}

static char *describe(const struct device_spec *spec, const struct machine_spec *machine)
{
	const struct keys *keys = spec->keys;

	return g_strconcat("zram with ", keys->compressor, NULL);
}

const struct device_kind zram_device = {
	.name = "zram",
	.description = "zram",
	.typical_path = "/dev/zram%d",
	.shared_keys = KEY_COUNT,
	.own_keys = { settings, sizeof(struct keys) },
	.needs.kconfig = "CONFIG_ZRAM=m CONFIG_CRYPTO_LZO=y",
	.needs.modules = "zram",
	.takes_bios = true,
	.fit = fit,
	.set_up = set_up,
	.describe = describe,
};
