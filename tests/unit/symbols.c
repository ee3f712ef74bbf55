// SPDX-License-Identifier: GPL-2.0-or-later
/* Which symbols keep a change from being compiled. */
#include "tests/unit/unit.h"

#include "runner/plan/file_map.h"
#include "runner/coverage/symbols.h"
#include "lib/file.h"

#define CONFIG "CONFIG_ON=y\nCONFIG_MODULE=m\n# CONFIG_OFF is not set\n"

static char *read_makefile(const char *path, void *data)
{
	if (streq(path, "drivers/disk/Makefile"))
		return g_strdup(
			"obj-$(CONFIG_MODULE) += disk.o\ndisk-y := core.o \\\n\tparts/extra.o\n"
			"disk-$(CONFIG_PATHS) += paths.o\nobj-$(CONFIG_OFF) += other.o inner/\n");
	if (streq(path, "drivers/disk/inner/Makefile"))
		return g_strdup("obj-$(CONFIG_INNER) += inner.o\ninner-objs = a.o b.o\n");
	return streq(path, "block/Makefile") ? g_strdup("obj-$(CONFIG_WBT)\t+= wbt.o\n") : NULL;
}

static void test_files(void)
{
	const char *const cases[][2] = {
		{ "drivers/disk/core.c", "" },
		{ "drivers/disk/parts/extra.c", "" },
		{ "drivers/disk/paths.c", "PATHS=y" },
		{ "drivers/disk/other.c", "OFF=m" },
		{ "drivers/disk/inner/b.c", "INNER=m OFF=m" },
		{ "block/wbt.c", "WBT=y" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(Strings) symbols = symbols_lacking_for_file(
			cases[i][0], CONFIG, (struct source_reader){ read_makefile });
		g_autofree char *text = strings_join(symbols, " ");

		g_assert_true(is_storage_code(cases[i][0]) == (*cases[i][0] == 'b'));
		g_assert_cmpstr(text, ==, cases[i][1]);
	}
}

/* Of the line that follows @above. */
static char *guard_after(const char *above)
{
	g_autofree char *text = g_strconcat(above, "\nadded();\n#endif", NULL);
	g_autoptr(Strings) guards = symbols_lacking_for_lines(text, CONFIG);

	return g_strdup(guards->pdata[guards->len - 2]);
}

static void test_lines(void)
{
	const char *const cases[][2] = {
		{ "#ifdef CONFIG_OFF", "OFF=y" },
		{ "#ifdef CONFIG_ON", "" },
		{ "#ifndef CONFIG_ON", "ON=n" },
		{ "#ifdef CONFIG_MODULE", "MODULE=y" },
		{ "#if IS_ENABLED(CONFIG_MODULE)", "" },
		{ "#if defined(CONFIG_OFF) && X", "OFF=y" },
		{ "#if defined(CONFIG_OFF) || X", "" },
		{ "#if defined(CONFIG_OFF) || defined CONFIG_ABSENT /* why */", "OFF=y" },
		{ "#if defined(CONFIG_ON) && \\\n\tIS_ENABLED(CONFIG_OFF)", "OFF=y" },
		{ "#if (defined(CONFIG_OFF) || X) && !(defined(CONFIG_ON) || X)", "ON=n" },
		{ "#if (defined(CONFIG_OFF)) == 0", "" },
		{ "#if IS_BUILTIN(CONFIG_MODULE)", "MODULE=y" },
		{ "#if IS_MODULE(CONFIG_ON)", "ON=m" },
		{ "#if defined(CONFIG_MODULE) || defined(CONFIG_MODULE_MODULE)", "" },
		{ "#if X\n#elif defined(CONFIG_OFF)", "OFF=y" },
		{ "#if X\n#elif defined(CONFIG_ON)\n#else", "ON=n" },
		{ "#ifdef CONFIG_OFF\n#elif X", "" },
		{ "#ifdef CONFIG_OFF\n#else", "" },
		{ "#ifdef CONFIG_ON\n#else", "ON=n" },
		{ "#if defined(CONFIG_ON) && X\n#else", "" },
		{ "#ifdef CONFIG_OFF\n#if X\n#endif", "OFF=y" },
		{ "#ifdef CONFIG_OFF\n#endif\n#if X", "" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *symbols = guard_after(cases[i][0]);

		g_assert_cmpstr(symbols, ==, cases[i][1]);
	}
}

static void test_dependencies(void)
{
	const char *const cases[][2] = {
		{ "DISK=y", "DISK=m BUS=m MENU=y" },
		{ "PART=y", "PART=y" },
		{ "HIDDEN=y", "" },
		{ "NEEDS_HIDDEN=y", "" },
		{ "DISK_DEBUG=y", "" },
		{ "ABSENT=m", "" },
		{ "ON=n", "" },
	};
	g_autofree char *tree = make_scratch_dir(NULL);
	g_autofree char *path = path_join(tree, "drivers/Kconfig");

	write_file(
		path,
		"menuconfig MENU\n\tbool \"menu\"\nif MENU\nconfig BUS\n\ttristate \"bus\"\nendif\n"
		"config DISK\n\ttristate \"disk\"\n\tdepends on BUS && ON && !OFF\n\thelp\n\t  "
		"depends on HIDDEN\n"
		"config PART\n\tbool \"part\"\n\tdepends on MODULE\n\tdepends on X || Y\n"
		"config HIDDEN\n\tbool\nconfig NEEDS_HIDDEN\n\tbool \"x\"\n\tdepends on HIDDEN\n"
		"config DISK_DEBUG\n\tbool \"debug\"\n",
		-1, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(Strings) settings = strings_new();
		bool can_be_had = symbols_add_with_dependencies(settings, cases[i][0], tree,
								CONFIG);
		g_autofree char *text = strings_join(settings, " ");

		g_assert_cmpstr(text, ==, cases[i][1]);
		g_assert_cmpint(can_be_had, ==, !!*text);
	}
	remove_tree(tree);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/symbols/files", test_files);
	g_test_add_func("/symbols/lines", test_lines);
	g_test_add_func("/symbols/dependencies", test_dependencies);
	return g_test_run();
}
