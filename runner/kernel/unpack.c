// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner/kernel/unpack.h"

#include "lib/file.h"
#include "lib/interrupt.h"
#include "lib/process.h"
#include "lib/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)

#define EXTRACT_FLAGS (ARCHIVE_EXTRACT_SECURE_NODOTDOT | ARCHIVE_EXTRACT_SECURE_SYMLINKS)
#define ENTRIES_PER_STATUS 1000
#define MAKEFILE_HEAD_BYTES 4096

static Archive *open_tarball(const char *path, GError **error)
{
	g_autoptr(Archive) archive = archive_read_new();

	archive_read_support_filter_all(archive);
	archive_read_support_format_tar(archive);
	if (archive_read_open_filename(archive, path, 1 << 16) == ARCHIVE_OK)
		return g_steal_pointer(&archive);
	fail_input(error, "%s: cannot be read as a tarball: %s", path,
		   archive_error_string(archive));
	return NULL;
}

bool unpack_check(const char *tarball, GError **error)
{
	g_autoptr(Archive) archive = open_tarball(tarball, error);

	return archive;
}

char *unpack_makefile_head(const char *tarball)
{
	g_autoptr(Archive) archive = open_tarball(tarball, NULL);
	struct archive_entry *entry;
	char head[MAKEFILE_HEAD_BYTES];

	while (archive && !interrupt_signal()) {
		int status = archive_read_next_header(archive, &entry);
		la_ssize_t length;

		if (status == ARCHIVE_EOF || status < ARCHIVE_WARN)
			break;
		if (!matches("(\\./)?([^/]+/)?Makefile", archive_entry_pathname(entry)))
			continue;
		length = archive_read_data(archive, head, sizeof(head));
		if (length > 0 && g_strstr_len(head, length, "PATCHLEVEL"))
			return g_strndup(head, length);
	}
	return NULL;
}

static bool extract_entry(Archive *archive, struct archive_entry *entry, const char *dir,
			  GError **error)
{
	g_autofree char *path = path_join(dir, archive_entry_pathname(entry));
	g_autofree char *link = archive_entry_hardlink(entry) ?
					path_join(dir, archive_entry_hardlink(entry)) :
					NULL;
	mode_t type = archive_entry_filetype(entry);

	if (!link && type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK)
		return true;
	archive_entry_copy_pathname(entry, path);
	if (link)
		archive_entry_copy_hardlink(entry, link);
	archive_entry_set_perm(entry, archive_entry_perm(entry) | S_IWUSR);
	return archive_read_extract(archive, entry, EXTRACT_FLAGS) == ARCHIVE_OK ||
	       fail_broken(error, "%s: %s", path, archive_error_string(archive));
}

static bool extract_all(const char *tarball, const char *dir, const GRegex *only,
			struct progress *progress, GError **error)
{
	g_autoptr(Archive) archive = open_tarball(tarball, error);
	gint64 start = g_get_monotonic_time();
	struct archive_entry *entry;
	struct stat file = { 0 };

	stat(tarball, &file);
	for (int count = 1; archive; count++) {
		int status = archive_read_next_header(archive, &entry);
		double done = (double)archive_filter_bytes(archive, -1) / (double)file.st_size;

		if (status == ARCHIVE_EOF)
			return true;
		if (status < ARCHIVE_WARN)
			return fail_input(error, "%s", archive_error_string(archive));
		if (interrupt_signal())
			return fail_with(error, PB_ERROR_INTERRUPTED, "interrupted");
		if ((!only || g_regex_match(only, archive_entry_pathname(entry), 0, NULL)) &&
		    !extract_entry(archive, entry, dir, error))
			return false;
		if (count % ENTRIES_PER_STATUS == 0)
			progress_status(progress, forecast_at_even_pace(start, done), "unpacking");
	}
	return false;
}

static char *find_top(const char *dir)
{
	g_autoptr(Strings) names = list_dir(dir);

	strings_add(names, "%s", "");
	FOR_EACH(char, name, names) {
		g_autofree char *top = path_join(dir, name);
		g_autofree char *kconfig = path_join(top, "Kconfig");

		if (file_exists(kconfig) && !g_file_test(top, G_FILE_TEST_IS_SYMLINK))
			return g_steal_pointer(&top);
	}
	return NULL;
}

static bool unpack_through(const char *tarball, const char *scratch, const char *tree,
			   const GRegex *only, struct progress *progress, GError **error)
{
	/* The guard against symbolic links looks at the whole path, ours too. */
	g_autofree char *real = realpath(scratch, NULL);
	g_autofree char *top = NULL;

	if (!extract_all(tarball, real ?: scratch, only, progress, error))
		return fail_within(error, "unpacking %s: ", tarball);
	top = find_top(scratch);
	if (!top)
		return fail_input(
			error,
			"%s: there is no kernel source in it; give --kernel a tarball of Linux",
			tarball);
	/* Kbuild refuses a separate object tree if the source has been built in. */
	for (const char *const *built = ARGV(".config", "include/config", "include/generated",
					     "arch/x86/include/generated");
	     *built; built++) {
		g_autofree char *path = path_join(top, *built);

		remove_tree(path);
	}
	remove_tree(tree);
	return move_file(top, tree, error);
}

bool unpack_kernel(const char *tarball, const char *tree, const GRegex *only,
		   struct progress *progress, GError **error)
{
	g_autofree char *scratch = g_strconcat(tree, ".unpacking", NULL);
	bool ok;

	remove_tree(scratch);
	ok = make_dirs(scratch, error) &&
	     unpack_through(tarball, scratch, tree, only, progress, error);
	remove_tree(scratch);
	return ok;
}
