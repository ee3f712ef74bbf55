// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/configure.h"

#include <stdlib.h>

#include "lib/file.h"
#include "lib/process.h"
#include "runner/kernel/object_tree.h"
#include "runner/kernel/tools.h"
#include "runner/plan/needs.h"
#include "runner/plan/tuning.h"

/* The lines without which the run is not what was asked for. */
static char *needed_lines(const struct builder *builder, const struct variant *variant)
{
	return builder_config_lines(builder, variant, "");
}

/* Adds @lines to the .config that is there, and lets Kconfig settle the rest. */
static bool add_lines(struct kbuild *kbuild, const char *path, const char *lines, GError **error)
{
	g_autofree char *present = read_file_or_null(path);
	g_autofree char *whole = g_strconcat(present ?: "", lines, NULL);

	return write_file(path, whole, -1, error) &&
	       kbuild_make(kbuild, ARGV("olddefconfig"), error);
}

/* "make localmodconfig" reads a list in the form that lsmod prints, after a line of headings. */
static bool trim_modules(const struct builder *builder, struct kbuild *kbuild, GError **error)
{
	g_autofree char *path = path_join(kbuild->objects, "loaded-modules");
	g_autofree char *dir = realpath(kbuild->objects, NULL);
	g_autofree char *setting = g_strconcat("LSMOD=", dir, "/loaded-modules", NULL);
	g_autofree char *names = strings_join(builder->modules, "\n");
	g_autofree char *list = g_strconcat("Module\n", names, "\n", NULL);

	return write_file(path, list, -1, error) &&
	       kbuild_make(kbuild, ARGV(setting, "localmodconfig"), error);
}

static bool write_config(const struct builder *builder, const struct variant *variant,
			 struct kbuild *kbuild, GError **error)
{
	g_autofree char *path = path_join(kbuild->objects, ".config");
	g_autofree char *asked = config_asked_lines(builder, variant);
	g_autofree char *needed = needed_lines(builder, variant);

	remove(path);
	if (builder->kconfig.from_tinyconfig && !kbuild_make(kbuild, ARGV("tinyconfig"), error))
		return false;
	if (!add_lines(kbuild, path, asked, error))
		return false;
	if (builder->kconfig.is_trimmed &&
	    (!trim_modules(builder, kbuild, error) || !add_lines(kbuild, path, needed, error)))
		return false;
	/* Kconfig's remarks on the symbols that we override are no warnings of this variant. */
	g_string_truncate(kbuild->log, 0);
	return true;
}

/* A search does without the microbenchmarks whose stacks a kernel cannot have. */
static void forgive_wishes(Strings *lost, const struct builder *builder, const struct plan *firm)
{
	g_autoptr(Strings) all = plan_kconfig(builder->plan, builder->machine);
	g_autoptr(Strings) needed = plan_kconfig(firm, builder->machine);

	for (guint i = lost->len; i--;)
		if (strings_have(all, lost->pdata[i]) && !strings_have(needed, lost->pdata[i]))
			strings_remove(lost, i);
}

bool config_check_needs(const struct builder *builder, const struct variant *variant,
			const char *config, GError **error)
{
	g_autofree char *needed = needed_lines(builder, variant);
	g_autoptr(Strings) lost = kconfig_lost_lines(needed, config);
	g_autoptr(Cells) cells = plan_firm_cells(builder->plan);
	struct plan firm = *builder->plan;
	g_autoptr(Schedulers) schedulers = NULL;
	g_autofree char *lost_text = NULL;

	firm.cells = cells;
	schedulers = plan_schedulers(&firm, builder->machine, variant);
	forgive_wishes(lost, builder, &firm);
	lost_text = strings_join(lost, ", ");

	if (lost->len)
		return fail_input(error,
				  "\"make olddefconfig\" did not keep %s: this kernel has no such "
				  "symbol, or other symbols rule that value out; look it up with / "
				  "in \"make menuconfig\", and set what it depends on too",
				  lost_text);
	FOR_EACH(const struct scheduler, scheduler, schedulers) {
		g_autofree char *value = kconfig_value(config, scheduler->symbol);

		if (!value)
			return fail_input(error,
					  "the scheduler %s is not built; add --set kconfig.%s=m",
					  scheduler->name, scheduler->symbol);
	}
	return true;
}

bool config_check_buildable(const struct builder *builder, const struct variant *variant,
			    const char *config, GError **error)
{
	g_autofree char *asked = config_asked_lines(builder, variant);
	g_autoptr(Strings) lost = kconfig_lost_lines(asked, config);
	g_autofree char *lost_text = NULL;

	if (!config_check_needs(builder, variant, config, error))
		return false;
	/* Another's config loses much that means nothing here, but these make it another kernel. */
	for (guint i = lost->len; !builder->kconfig.from_tinyconfig && i--;)
		if (!matches("CONFIG_(RUST|LTO_CLANG\\w*)=y", lost->pdata[i]))
			strings_remove(lost, i);
	lost_text = strings_join(lost, ", ");
	if (lost->len)
		progress_note(builder->progress, "warning: \"make olddefconfig\" did not keep %s",
			      lost_text);
	return tools_check(asked, config, builder->progress, error);
}

bool configure_variant(const struct builder *builder, const struct variant *variant,
		       struct kbuild *kbuild, GError **error)
{
	g_autofree char *path = path_join(kbuild->objects, ".config");
	g_autofree char *stamp = path_join(kbuild->objects, ".config.identity");
	g_autofree char *identity = builder_config_identity(builder, variant);
	g_autofree char *present = NULL;
	g_autofree char *config = NULL;

	if (!object_tree_recover(kbuild->objects, error) ||
	    (kbuild->runs_patched_code && !object_tree_use_copy(kbuild->objects, error)))
		return false;
	present = read_file_or_null(stamp);
	if (streq(present, identity) && file_exists(path)) {
		config = read_file_or_null(path);
		return config_check_needs(builder, variant, config ?: "", error);
	}
	remove(stamp);
	if (!write_config(builder, variant, kbuild, error))
		return false;
	config = read_file_or_null(path);
	return config_check_buildable(builder, variant, config ?: "", error) &&
	       write_file(stamp, identity, -1, error);
}
