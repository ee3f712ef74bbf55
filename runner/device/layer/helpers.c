// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/device/layer/helpers.h"

#define UNDO_TIMEOUT_MS 120000

bool layer_run(const struct device *device, const char *const *argv, GError **error)
{
	return agent_do(device->host.boot->agent, argv, LAYER_TIMEOUT_S, error);
}

bool layer_journal(const struct device *device, const char *subject, const char *const *argv,
		   json_t *conditions, GError **error)
{
	json_t *undo = json_pack("{ss ss so sb si}", "action", "run", "path", subject, "argv",
				 json_texts(argv), "retry", true, "timeout_ms", UNDO_TIMEOUT_MS);

	json_object_update_new(undo, conditions);
	return agent_journal(device->host.boot->agent, undo, error);
}

void layer_add_options(Strings *argv, const struct ini_entry *options)
{
	if (options)
		strings_add_all(argv, ini_words(options));
}

struct level *stack_add_level(struct device *device, const struct layer_spec *layer,
			      const Strings *names, GError **error)
{
	struct level *level = g_new(struct level, 1);

	*level = (struct level){ .layer = layer, .disks = strings_new() };
	g_ptr_array_add(device->levels, level);
	strings_clear(device->paths);
	FOR_EACH(char, name, names) {
		if (!end_await_disk(&device->host, name, error))
			return NULL;
		strings_add(device->paths, "/dev/%s", name);
		strings_add(level->disks, "/sys/block/%s", name);
	}
	return level;
}

const struct level *stack_level_of(const struct device *device, const struct layer_spec *layer)
{
	FOR_EACH(struct level, level, device->levels)
		if (level->layer == layer)
			return level;
	g_assert_not_reached();
}

static Strings *zeroing_command(const char *path, gint64 bytes, bool creates)
{
	Strings *argv = strings_of(ARGV("dd", "if=/dev/zero", "bs=1M"));

	strings_add(argv, "of=%s", path);
	strings_add(argv, "count=%" G_GINT64_FORMAT, (gint64)(bytes / MIB));
	strings_add(argv, "conv=fsync,%s", creates ? "excl" : "nocreat");
	return argv;
}

bool layer_write_zeros(const struct device *device, const char *path, gint64 bytes, bool creates,
		       GError **error)
{
	g_autoptr(Strings) argv = zeroing_command(path, bytes, creates);

	strings_add(argv, "oflag=direct");
	return layer_run(device, strings_vector(argv), error);
}

bool layer_fill_cache(const struct device *device, const char *path, gint64 bytes, GError **error)
{
	g_autoptr(Strings) argv = zeroing_command(path, bytes, true);

	return layer_run(device, strings_vector(argv), error);
}
