// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/file.h"

#include "lib/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_bounded(int fd, const char *path, size_t limit, GString *content, GError **error)
{
	struct stat status;
	char buffer[65536];
	bool too_large = !fstat(fd, &status) && (size_t)status.st_size > limit;

	while (!too_large) {
		ssize_t length = read(fd, buffer, sizeof(buffer));

		if (length < 0)
			return fail_input(error, "%s: cannot read: %s", path, g_strerror(errno));
		if (!length)
			return true;
		g_string_append_len(content, buffer, length);
		too_large = content->len > limit;
	}
	return fail_input(error, "%s: larger than the limit of %zu MiB", path, limit >> 20);
}

GString *read_input(const char *path, size_t limit, GError **error)
{
	g_autoptr(GString) content = g_string_new(NULL);
	int fd = streq(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	bool ok;

	if (fd < 0) {
		fail_input(error, "%s: cannot read: %s", path, g_strerror(errno));
		return NULL;
	}
	ok = read_bounded(fd, path, limit, content, error);
	close(fd);
	return ok ? g_steal_pointer(&content) : NULL;
}

static bool gunzip(const GString *packed, const char *path, size_t limit, GString *content,
		   GError **error)
{
	struct archive *archive = archive_read_new();
	struct archive_entry *entry;
	char buffer[65536];
	la_ssize_t length = -1;

	archive_read_support_filter_gzip(archive);
	archive_read_support_format_raw(archive);
	if (!archive_read_open_memory(archive, packed->str, packed->len) &&
	    !archive_read_next_header(archive, &entry))
		while (content->len <= limit &&
		       (length = archive_read_data(archive, buffer, sizeof(buffer))) > 0)
			g_string_append_len(content, buffer, length);
	archive_read_free(archive);
	if (content->len > limit)
		return fail_input(error, "%s: unpacked, it is larger than the limit of %zu MiB",
				  path, limit >> 20);
	return !length ||
	       fail_input(error,
			  "%s: the gzip file is empty, damaged or cut off; fetch or pack it again",
			  path);
}

GString *read_unpacked_input(const char *path, size_t limit, GError **error)
{
	g_autoptr(GString) raw = read_input(path, limit, error);
	g_autoptr(GString) content = NULL;

	if (!raw || !g_str_has_prefix(raw->str, "\x1f\x8b"))
		return g_steal_pointer(&raw);
	content = g_string_new(NULL);
	return gunzip(raw, path, limit, content, error) ? g_steal_pointer(&content) : NULL;
}

static char *decode(const GString *raw)
{
	gssize length = (gssize)raw->len;

	if (g_str_has_prefix(raw->str, "\xff\xfe") || g_str_has_prefix(raw->str, "\xfe\xff"))
		return g_convert(raw->str, length, "UTF-8", "UTF-16", NULL, NULL, NULL);
	if (strlen(raw->str) != raw->len)
		return NULL;
	if (g_utf8_validate(raw->str, length, NULL))
		return g_strdup(raw->str + (g_str_has_prefix(raw->str, "\xef\xbb\xbf") ? 3 : 0));
	return g_convert(raw->str, length, "UTF-8", "WINDOWS-1252", NULL, NULL, NULL);
}

char *text_from_bytes(const GString *raw, const char *path, GError **error)
{
	char *text = decode(raw), *to;

	if (!text) {
		fail_input(error, "%s: not a text file; save it as UTF-8 text", path);
		return NULL;
	}
	to = text;
	for (const char *from = text; *from; from++) {
		if (*from != '\r')
			*to++ = *from;
		else if (from[1] != '\n')
			*to++ = '\n';
	}
	*to = '\0';
	return text;
}

char *read_text_input(const char *path, size_t limit, GError **error)
{
	g_autoptr(GString) raw = read_unpacked_input(path, limit, error);

	return raw ? text_from_bytes(raw, path, error) : NULL;
}

char *read_file_or_null(const char *path)
{
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

bool make_dirs(const char *path, GError **error)
{
	return !g_mkdir_with_parents(path, 0777) ||
	       fail_broken(error, "cannot make the folder %s: %s", path, g_strerror(errno));
}

char *make_scratch_dir(GError **error)
{
	g_autoptr(GError) cause = NULL;
	char *dir = g_dir_make_tmp("patchbench-XXXXXX", &cause);

	if (!dir)
		fail_broken(error, "%s; set TMPDIR to a folder that you can write", cause->message);
	return dir;
}

static bool write_with_mode(const char *path, const char *bytes, gssize length, int mode,
			    GError **error)
{
	g_autofree char *dir = g_path_get_dirname(path);
	g_autoptr(GError) cause = NULL;

	if (!make_dirs(dir, error))
		return false;
	return g_file_set_contents_full(path, bytes, length, G_FILE_SET_CONTENTS_CONSISTENT, mode,
					&cause) ||
	       fail_broken(error, "%s", cause->message);
}

bool write_file(const char *path, const char *bytes, gssize length, GError **error)
{
	return write_with_mode(path, bytes, length, 0666, error);
}

bool rewrite_users_file(const char *path, const char *bytes, gssize length, GError **error)
{
	g_autofree char *real = realpath(path, NULL);
	g_autoptr(GError) cause = NULL;
	struct stat status;

	if (!real || stat(real, &status))
		return write_file(path, bytes, length, error);
	if (!S_ISREG(status.st_mode) || !(status.st_mode & 0222) || access(real, W_OK))
		return fail_input(
			error,
			"%s: it is read-only, or no plain file; name one that may be written",
			path);
	/* A new file in its place would lose its other names, or its owner. */
	if (status.st_nlink > 1 || status.st_uid != geteuid() || status.st_gid != getegid())
		return g_file_set_contents_full(real, bytes, length, G_FILE_SET_CONTENTS_NONE, 0,
						&cause) ||
		       fail_broken(error, "%s", cause->message);
	return write_with_mode(real, bytes, length, 0600, error) &&
	       (!chmod(real, status.st_mode & 0777) ||
		fail_broken(error, "%s: %s", path, g_strerror(errno)));
}

static la_ssize_t append_bytes(struct archive *archive, void *packed, const void *bytes,
			       size_t length)
{
	g_string_append_len(packed, bytes, (gssize)length);
	return (la_ssize_t)length;
}

bool write_gzipped(const char *path, const char *text, GError **error)
{
	g_autoptr(GString) packed = g_string_new(NULL);
	struct archive *archive = archive_write_new();
	struct archive_entry *entry = archive_entry_new();
	bool is_packed;

	archive_write_add_filter_gzip(archive);
	archive_write_set_format_raw(archive);
	archive_write_set_bytes_in_last_block(archive, 1);
	archive_entry_set_filetype(entry, AE_IFREG);
	is_packed = !archive_write_open(archive, packed, NULL, append_bytes, NULL) &&
		    !archive_write_header(archive, entry) &&
		    archive_write_data(archive, text, strlen(text)) >= 0 &&
		    !archive_write_close(archive);
	if (!is_packed)
		fail_broken(error, "cannot compress %s: %s", path, archive_error_string(archive));
	archive_entry_free(entry);
	archive_write_free(archive);
	return is_packed && rewrite_users_file(path, packed->str, (gssize)packed->len, error);
}

bool copy_file(const char *from, const char *to, GError **error)
{
	g_autoptr(GError) cause = NULL;
	g_autofree char *bytes = NULL;
	gsize length;

	if (!g_file_get_contents(from, &bytes, &length, &cause))
		return fail_broken(error, "%s", cause->message);
	return write_with_mode(to, bytes, (gssize)length, access(from, X_OK) ? 0666 : 0777, error);
}

bool move_file(const char *from, const char *to, GError **error)
{
	return !rename(from, to) ||
	       fail_broken(error, "cannot move %s to %s: %s", from, to, g_strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	remove(path);
	return 0;
}

void remove_tree(const char *path)
{
	nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool file_exists(const char *path)
{
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool is_dir(const char *path)
{
	return g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool same_file(const char *a, const char *b)
{
	g_autoptr(GMappedFile) first = g_mapped_file_new(a, FALSE, NULL);
	g_autoptr(GMappedFile) second = g_mapped_file_new(b, FALSE, NULL);
	g_autoptr(GBytes) first_bytes = first ? g_mapped_file_get_bytes(first) : NULL;
	g_autoptr(GBytes) second_bytes = second ? g_mapped_file_get_bytes(second) : NULL;

	return first && second && g_bytes_equal(first_bytes, second_bytes) &&
	       access(a, X_OK) == access(b, X_OK);
}

Strings *list_dir(const char *path)
{
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
	Strings *names = strings_new();
	const char *name;

	while (dir && (name = g_dir_read_name(dir)))
		if (*name != '.')
			strings_add(names, "%s", name);
	strings_sort(names);
	return names;
}

char *file_fingerprint(const char *path)
{
	struct stat status = { 0 };

	stat(path, &status);
	return g_strdup_printf("%s %ju %jd %jd.%ld %jd.%ld", path, (uintmax_t)status.st_ino,
			       (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
			       status.st_mtim.tv_nsec, (intmax_t)status.st_ctim.tv_sec,
			       status.st_ctim.tv_nsec);
}
