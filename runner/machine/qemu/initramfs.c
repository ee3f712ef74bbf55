// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/machine/qemu/initramfs.h"

#include "lib/file.h"
#include "model/cache.h"
#include "model/paths.h"
#include "lib/process.h"
#include "lib/text.h"
#include "runner/agent/protocol.h"
#include "runner/machine/qemu/lean_fio.h"

#include <archive.h>
#include <archive_entry.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_FILE_BYTES (512 * MIB)

/* A fio with --dynamic-libengines, as Fedora's is, opens this one by its path. */
#define FIO_ENGINES "/usr/{,local/}lib{,64}/fio/fio-libaio.so"
/* Libraries for newer CPUs than the guest's are passed over. */
#define PLAIN_LIBRARIES "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-AVX512F"

static Strings *matching_files(const char *pattern)
{
	Strings *files = strings_new();
	glob_t found;

	if (!glob(pattern, GLOB_BRACE, NULL, &found))
		strings_add_all(files, (const char *const *)found.gl_pathv);
	globfree(&found);
	return files;
}

static bool is_script(const char *path)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);

	return file && g_mapped_file_get_length(file) > 2 &&
	       !strncmp(g_mapped_file_get_contents(file), "#!", 2);
}

char *initramfs_find_program(const char *name)
{
	g_autofree char *path = find_program(name);
	g_autoptr(Strings) behind = NULL;

	if (!path || !streq(name, "perf") || !is_script(path))
		return g_steal_pointer(&path);
	behind = matching_files(PERF_BEHIND_WRAPPER);
	return behind->len ? g_strdup(behind->pdata[behind->len - 1]) : NULL;
}

/* @files has pairs: a file on this host, then its path in the guest. */
static bool add_with_libraries(Strings *files, const char *path, const char *path_in_guest,
			       GError **error)
{
	g_auto(Process) ldd = { .argv = ARGV("ldd", path),
				.env = ARGV("LD_PRELOAD", "LD_LIBRARY_PATH", PLAIN_LIBRARIES) };
	g_auto(GStrv) lines = NULL;

	strings_add_all(files, ARGV(path, path_in_guest));
	/* ldd fails on a static program, which needs nothing more. */
	if (!process_run(&ldd, error))
		return false;
	lines = split_lines(ldd.output->str);
	for (char **line = lines; *line; line++) {
		g_autofree char *library = first_match("(/.*) \\(0x", *line);
		g_autofree char *base = NULL;
		g_autofree char *inside = NULL;
		guint index;

		if (!library)
			continue;
		base = g_path_get_basename(library);
		/* With no ld.so.cache in the guest, libraries go where LD_LIBRARY_PATH points. */
		inside = strstr(*line, "=>") ? path_join("/lib", base) : g_strdup(library);
		if (!(g_ptr_array_find_with_equal_func(files, library, g_str_equal, &index) &&
		      streq(files->pdata[index + 1], inside)))
			strings_add_all(files, ARGV(library, inside));
	}
	return true;
}

static bool add_fio(Strings *files, const char *path, const char *path_in_guest, GError **error)
{
	g_autoptr(Strings) engines = matching_files(FIO_ENGINES);
	g_autofree char *lean = NULL;

	FOR_EACH(char, engine, engines)
		if (!add_with_libraries(files, engine, engine, error))
			return false;
	lean = lean_fio(path, error);
	return lean && add_with_libraries(files, lean, path_in_guest, error);
}

static bool add_program(Strings *files, const char *name, GError **error)
{
	g_autofree char *path = initramfs_find_program(name);
	g_autofree char *path_in_guest = g_strconcat(*name == '/' ? "" : "/bin/", name, NULL);

	if (!path)
		return fail_broken(
			error, "%s is not installed; \"patchbench doctor\" says what to install",
			name);
	return (streq(name, "fio") ? add_fio : add_with_libraries)(files, path, path_in_guest,
								   error);
}

static bool write_entry(struct archive *archive, const char *path, const GString *content,
			GError **error)
{
	struct archive_entry *entry = archive_entry_new();
	bool ok;

	archive_entry_set_pathname(entry, path + 1);
	archive_entry_set_mode(entry, (content ? AE_IFREG : AE_IFDIR) | 0755);
	archive_entry_set_nlink(entry, 1);
	archive_entry_set_size(entry, content ? (la_int64_t)content->len : 0);
	ok = archive_write_header(archive, entry) == ARCHIVE_OK &&
	     (!content || archive_write_data(archive, content->str, content->len) >= 0);
	archive_entry_free(entry);
	return ok || fail_broken(error, "%s", archive_error_string(archive));
}

static bool write_files(struct archive *archive, const Strings *files, GError **error)
{
	g_autoptr(Strings) dirs = strings_new();

	for (guint i = 0; i < files->len; i += 2) {
		g_autoptr(GString) content = read_input(files->pdata[i], MAX_FILE_BYTES, error);
		const char *path = files->pdata[i + 1];

		for (const char *slash = strchr(path + 1, '/'); content && slash;
		     slash = strchr(slash + 1, '/')) {
			g_autofree char *dir = g_strndup(path, slash - path);

			if (!strings_have(dirs, dir) && !write_entry(archive, dir, NULL, error))
				return false;
			strings_add_once(dirs, dir);
		}
		if (!content || !write_entry(archive, path, content, error))
			return false;
	}
	return true;
}

/* Not compressed: an emulated CPU takes longer to inflate it than to boot. */
static bool write_archive(const char *path, const Strings *files, GError **error)
{
	g_autofree char *scratch = g_strdup_printf("%s.%08x", path, g_random_int());
	struct archive *archive = archive_write_new();
	bool ok;

	archive_write_set_format_cpio_newc(archive);
	ok = (archive_write_open_filename(archive, scratch) == ARCHIVE_OK ||
	      fail_broken(error, "%s", archive_error_string(archive))) &&
	     write_files(archive, files, error) &&
	     (archive_write_close(archive) == ARCHIVE_OK ||
	      fail_broken(error, "%s", archive_error_string(archive))) &&
	     move_file(scratch, path, error);
	archive_write_free(archive);
	unlink(scratch);
	return ok || fail_within(error, "writing %s: ", path);
}

/* By content, since a CI job installs the same programs afresh each time. */
static bool hash_files(GChecksum *hash, const Strings *files, GError **error)
{
	for (guint i = 0; i < files->len; i += 2) {
		g_autofree char *content = cached_file_hash(files->pdata[i], error);

		if (!content)
			return false;
		hash_add(hash, content);
		hash_add(hash, files->pdata[i + 1]);
	}
	return true;
}

char *initramfs_program_hash(const char *name)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autoptr(Strings) files = strings_new();

	return add_program(files, name, NULL) && hash_files(hash, files, NULL) ? hash_finish(hash) :
										 NULL;
}

char *initramfs_get(const char *const *programs, GError **error)
{
	g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *dir = path_join(cache_dir(), "initramfs");
	g_autoptr(Strings) files = strings_new();
	g_autofree char *agent = agent_path();
	g_autofree char *identity = NULL;
	g_autofree char *path = NULL;

	if (!add_with_libraries(files, agent, "/init", error))
		return NULL;
	for (; *programs; programs++)
		if (!add_program(files, *programs, error))
			return NULL;
	if (!hash_files(hash, files, error))
		return NULL;
	identity = hash_finish(hash);
	path = path_join(dir, identity);
	cache_touch(path);
	if (!file_exists(path) && !(make_dirs(dir, error) && write_archive(path, files, error)))
		return NULL;

	return g_steal_pointer(&path);
}
