/* SPDX-License-Identifier: GPL-2.0-or-later */
#pragma once

#include "lib/error.h"
#include "lib/list.h"

#define MIB (1024LL * 1024)

/* Reads a file that the user named ("-" is standard input); past @limit bytes it is refused. */
GString *read_input(const char *path, size_t limit, GError **error);
/* The same, unpacked if it is gzipped. */
GString *read_unpacked_input(const char *path, size_t limit, GError **error);
/* Text as editors save it: a BOM, UTF-16, Windows-1252 or CR line ends give UTF-8 and LF. */
char *text_from_bytes(const GString *raw, const char *path, GError **error);
/* Both of those. */
char *read_text_input(const char *path, size_t limit, GError **error);

/* These work on files of ours, so a failure is PB_ERROR_BROKEN. */
char *read_file_or_null(const char *path);
/* Whole or not at all, making the folders on the way. A @length of -1 means a string. */
bool write_file(const char *path, const char *bytes, gssize length, GError **error);
/* The same for a file that the user named: a link stays a link, and the file keeps its mode. */
bool rewrite_users_file(const char *path, const char *bytes, gssize length, GError **error);
bool write_gzipped(const char *path, const char *text, GError **error);
bool copy_file(const char *from, const char *to, GError **error);
bool move_file(const char *from, const char *to, GError **error);
bool make_dirs(const char *path, GError **error);
/* A new folder in $TMPDIR, which the caller removes. */
char *make_scratch_dir(GError **error);
void remove_tree(const char *path);

bool file_exists(const char *path);
bool is_dir(const char *path);
/* In content, and in being executable. False if either is absent. */
bool same_file(const char *a, const char *b);
/* The names in a folder that do not start with a dot, sorted; none if it is absent. */
Strings *list_dir(const char *path);
/* Changes whenever the file does, and costs no reading. */
char *file_fingerprint(const char *path);

#define path_join(...) g_build_filename(__VA_ARGS__, NULL)
